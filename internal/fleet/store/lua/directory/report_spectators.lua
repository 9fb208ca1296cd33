-- Renews or removes some of a gateway's spectators.
allow_when_full()
local exists = {}
for _, spectator in ipairs(args.spectators) do
  local key = P .. 'room:' .. spectator.room
  if exists[key] == nil then exists[key] = call('EXISTS', key) == 1 end
  if args.present and exists[key] then
    call('ZADD', key .. ':spectators', int(now + args.spectator_ms), spectator.member)
  else
    call('ZREM', key .. ':spectators', spectator.member)
  end
end
return 0
