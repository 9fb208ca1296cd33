-- Admits a spectator to a room, or to the fullest of a game's rooms that can be watched.
-- If there is none, a game with bots gets a new one.
local request, cap = args.request, args.max_spectators
if banned(args.session) then return refuse('banned') end
if args.spec.key ~= '' then
  local room, refusal = find_alias(args.spec)
  if not room then return refusal or refuse('unknown_room') end
  request.room = room.id
elseif request.room == '' and request.code == '' then
  request.room = call('ZREVRANGE', P .. 'busy:' .. args.spec.game, 0, 0)[1]
  if not request.room and (cap == 0 or not args.client_rooms or not has_bots(args.spec.game)) then return refuse('unknown_room') end
  if not request.room then
    local made, refusal = place_new_room(args.new_room, args.spec, args.spare_share)
    if not made then return refusal end
  end
  request.room = request.room or args.new_room
end
local room, refusal = find_room(request)
if not room then return refusal end
if spectators_locked(room) then return refuse('spectators_locked') end

local key = room.key .. ':spectators'
if room.max_spectators > 0 then cap = math.min(cap, room.max_spectators) end
call('ZREMRANGEBYSCORE', key, '-inf', int(now))
if call('ZCARD', key) >= cap and not call('ZSCORE', key, request.spectator) then return refuse('spectators_full') end
call('ZADD', key, int(now + args.spectator_ms), request.spectator)
call('HSET', room.key, 'watched', int(now))
call('HDEL', room.key, 'unused')

local party, followers = led_by(args.session)
if not party or request.inside or request.resume then return reply_place(room) end
note_leader_went(party, room, request.spectator)
return reply_place(room, nil, nil, followers)
