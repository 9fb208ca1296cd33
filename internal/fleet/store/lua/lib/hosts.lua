-- The workers that may take a room: alive and not draining. Loaded once a script.
local fleet
local function hosts_of(game)
  if not fleet then
    fleet = {}
    for _, id in ipairs(call('ZRANGEBYSCORE', P .. 'workers', int(now), '+inf')) do
      local f = call('HMGET', P .. 'worker:' .. id, 'slots', 'started', 'draining', 'games', 'region')
      if f[1] and f[3] == '0' then
        local rooms = call('SCARD', P .. 'worker:' .. id .. ':rooms')
        fleet[#fleet + 1] = { id = id, slots = tonumber(f[1]), started = tonumber(f[2]), games = f[4], region = f[5], rooms = rooms }
      end
    end
  end
  local hosts = {}
  for _, w in ipairs(fleet) do
    if string.find(',' .. w.games .. ',', ',' .. game .. ',', 1, true) then hosts[#hosts + 1] = w end
  end
  return hosts
end

-- Whether to take w instead of best: one in the room's region wins, and else the better.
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
