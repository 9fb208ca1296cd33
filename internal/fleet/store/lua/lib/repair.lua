-- Whether Redis has just lost writes, which workers may yet put back. The caller's stamp shows that before any sweep does.
local function being_repaired()
  return now - tonumber(clock.rewound or 0) < 5000 or tonumber(call('GET', P .. 'sweeper:' .. (args.sweeper or '')) or 0) < (args.stamp or 0)
end
