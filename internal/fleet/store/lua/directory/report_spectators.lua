-- Renews or removes some of a gateway's spectators, and returns the banned sessions among those renewed.
allow_when_full()
local exists, banned_sessions = {}, {}
for _, spectator in ipairs(args.spectators) do
  local key = P .. 'room:' .. spectator.room
  if exists[key] == nil then exists[key] = call('EXISTS', key) == 1 end
  if args.present and exists[key] then
    if banned(spectator.session) then table.insert(banned_sessions, spectator.session) end
    call('ZADD', key .. ':spectators', int(now + args.spectator_ms), spectator.member)
  else
    call('ZREM', key .. ':spectators', spectator.member)
  end
end
return reply(banned_sessions)
