-- Admits a spectator to a room, or to the fullest of a game's rooms that can be watched.
local request, cap = args.request, args.max_spectators
if banned(args.session) then return refuse('banned') end
if request.room == '' and request.code == '' then
  request.room = call('ZREVRANGE', P .. 'busy:' .. args.spec.game, 0, 0)[1]
  if not request.room then return refuse('unknown_room') end
end
local room, refusal = find_room(request)
if not room then return refusal end
if spectators_locked(room) then return refuse('spectators_locked') end

local key = room.key .. ':spectators'
if room.max_spectators > 0 then cap = math.min(cap, room.max_spectators) end
call('ZREMRANGEBYSCORE', key, '-inf', int(now))
if call('ZCARD', key) >= cap and not call('ZSCORE', key, request.spectator) then return refuse('spectators_full') end
call('ZADD', key, int(now + args.spectator_ms), request.spectator)
return reply_place(room)
