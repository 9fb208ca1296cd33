-- Registers a worker or renews its lease, and lists the rooms assigned to it.
local id, lease_ms, slots, started, draining, host, region = arg(), num(), arg(), arg(), arg(), arg(), arg()
local key = P .. 'worker:' .. id
local known = call('EXISTS', key) == 1

local names, builds = {}, {}
while more() do
  local name, build, info = arg(), arg(), arg()
  names[#names + 1], builds[#builds + 1] = name, build
  -- The newest worker describes a game; any worker restores a lost description.
  call(known and 'HSETNX' or 'HSET', P .. 'games', name, info)
  call('ZADD', P .. 'games:seen', int(now), name)
end
call('SETNX', P .. 'born', int(now))
call('HSET', key, 'v', 1, 'slots', slots, 'started', started, 'draining', draining, 'host', host, 'region', region,
  'games', table.concat(names, ','), 'builds', table.concat(builds, ','))
call('ZADD', P .. 'workers', int(now + lease_ms), id)
return call('SMEMBERS', key .. ':rooms')
