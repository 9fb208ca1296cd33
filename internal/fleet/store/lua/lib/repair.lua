-- Whether there has lately been a time in which no matchmaker could have noticed a loss.
local function unswept_within(ms) return after_unswept_time() or now - tonumber(clock.unswept or 0) < ms end

-- Whether Redis has, or may have, just lost writes, which workers may yet put back. The caller's stamp shows a loss before any
-- sweep does. After unswept time it is for workers to show one, and a quiet room writes only every 2 s.
local function being_repaired()
  return now - tonumber(clock.rewound or 0) < REPAIR_MS or unswept_within(2500) or
    tonumber(call('GET', P .. 'sweeper:' .. (args.sweeper or '')) or 0) < (args.stamp or 0)
end

-- Whether a seat or a room that Redis lacks may yet be written back, so that a resume should wait.
local function may_lack_seats() return being_repaired() or unswept_within(REPAIR_MS) end

-- Whether a room may be running that Redis lacks, or takes to be asleep. In a fleet that
-- has just started, no matchmaker could have noticed a loss, and workers get a shorter time to show theirs.
local function may_lack_rooms() return being_repaired() or now - tonumber(call('GET', P .. 'born') or 0) < 1500 end
