-- Whether Redis has just lost writes, which workers may yet put back. The caller's stamp shows that before any sweep does.
local function being_repaired()
  return now - tonumber(clock.rewound or 0) < 5000 or tonumber(call('GET', P .. 'sweeper:' .. (args.sweeper or '')) or 0) < (args.stamp or 0)
end

-- Whether a seat or a room that Redis lacks may yet be written back, so that a resume should wait.
local function may_lack_seats() return being_repaired() or after_unswept_time() or now - tonumber(clock.unswept or 0) < 5000 end

-- Whether a room may be running that Redis lacks, or takes to be asleep. Where no matchmaker could
-- have noticed a loss, as in a fleet that has just started, workers get a shorter time to show theirs.
local function may_lack_rooms()
  local since = math.max(tonumber(clock.unswept or 0), tonumber(call('GET', P .. 'born') or 0))
  return being_repaired() or after_unswept_time() or now - since < 1500
end
