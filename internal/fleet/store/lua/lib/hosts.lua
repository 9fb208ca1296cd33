-- Returns the workers that may take a room of a game: they host it, are alive and are not
-- draining. A script reads the fleet once, and adds to w.rooms as it assigns rooms.
local fleet
local function hosts_of(game)
  if not fleet then
    fleet = {}
    for _, id in ipairs(call('ZRANGEBYSCORE', P .. 'workers', int(now), '+inf')) do
      local f = read_fields(P .. 'worker:' .. id, 'slots', 'started', 'draining', 'games', 'region')
      if f.draining == '0' then
        local rooms = call('SCARD', P .. 'worker:' .. id .. ':rooms')
        table.insert(fleet, { id = id, slots = tonumber(f.slots), started = tonumber(f.started), games = f.games, region = f.region, rooms = rooms })
      end
    end
  end
  local hosts = {}
  for _, w in ipairs(fleet) do
    if string.find(',' .. w.games .. ',', ',' .. game .. ',', 1, true) then table.insert(hosts, w) end
  end
  return hosts
end

-- Whether to take w instead of best. A worker in the room's region wins, and otherwise better decides.
local function prefer(w, best, region, better)
  if best and region ~= '' and (w.region == region) ~= (best.region == region) then return w.region == region end
  return not best or better
end

-- Moves prefer the newest worker, so that a rollout moves each room once.
local function newest_host(game, except, region)
  local best
  for _, w in ipairs(hosts_of(game)) do
    if w.id ~= except and w.rooms < w.slots and prefer(w, best, region, best and w.started > best.started) then best = w end
  end
  return best
end
