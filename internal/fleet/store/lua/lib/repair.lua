-- Whether Redis has just lost writes, which workers may yet put back. The caller's stamp shows that before any sweep does.
local function being_repaired()
  return now - tonumber(clock.rewound or 0) < 5000 or tonumber(call('GET', P .. 'sweeper:' .. (args.sweeper or '')) or 0) < (args.stamp or 0)
end

-- Whether a seat or a room that Redis lacks may yet be written back, so that a resume should wait.
local function may_lack_seats() return being_repaired() or after_unswept_time() or now - tonumber(clock.unswept or 0) < 5000 end
