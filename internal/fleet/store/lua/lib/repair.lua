-- Whether Redis has just lost writes, which workers may yet put back. The caller's stamp shows that before any sweep does.
local function being_repaired()
  return now - tonumber(clock.rewound or 0) < 5000 or tonumber(call('GET', P .. 'sweeper:' .. (args.sweeper or '')) or 0) < (args.stamp or 0)
end

-- Whether there has lately been a time in which no matchmaker could have noticed a loss.
local function unswept_within(ms) return after_unswept_time() or now - tonumber(clock.unswept or 0) < ms end

-- Whether a seat or a room that Redis lacks may yet be written back, so that a resume should wait.
local function may_lack_seats() return being_repaired() or unswept_within(5000) end

-- Where no matchmaker could have noticed a loss, workers get this long to show one.
local SHOW_LOSS_MS = 1500

-- Whether Redis may have forgotten that a waiting ticket was matched, and where its players are now.
local function may_lack_matches() return being_repaired() or unswept_within(SHOW_LOSS_MS) end

-- Whether a room may be running that Redis lacks, or takes to be asleep. A fleet that has just started may have lost all.
local function may_lack_rooms() return may_lack_matches() or now - tonumber(call('GET', P .. 'born') or 0) < SHOW_LOSS_MS end
