-- Registers a worker or renews its lease, and lists the rooms that are assigned to it.
allow_when_full()
local key = P .. 'worker:' .. args.worker
local known = call('EXISTS', key) == 1

local names, builds = {}, {}
for i, game in ipairs(args.games) do
  names[i] = game.name
  builds[i] = game.build
  -- The newest worker describes a game, and any worker restores a lost description.
  call(known and 'HSETNX' or 'HSET', P .. 'games', game.name, game.info)
  call('ZADD', P .. 'games:seen', int(now), game.name)
  if game.load.rooms > 0 then note_room_cost(game.name, game.load) end
end
call('SETNX', P .. 'born', int(now))
call('HSET', key, 'v', 1, 'slots', int(args.slots), 'started', int(args.started), 'draining', args.draining and 1 or 0,
  'host', args.host, 'region', args.region, 'release', args.release,
  'games', table.concat(names, ','), 'builds', table.concat(builds, ','),
  'load', decimal(args.load), 'cores', decimal(args.cores), 'limit', decimal(args.limit), 'measured', args.measured, 'starved', score(args.starved))
if not known then call('HSET', key, 'joined', int(now)) end
call('ZADD', P .. 'workers', int(now + args.lease_ms), args.worker)
keep_release(args.release)
return reply({
  Rooms = args.brief and {} or call('SMEMBERS', key .. ':rooms'),
  Unsettled = SHARDED and not args.brief and call('SMEMBERS', key .. ':unsettled') or {},
  ReleaseFailing = release_failing(args.release), Crowded = crowded(),
})
