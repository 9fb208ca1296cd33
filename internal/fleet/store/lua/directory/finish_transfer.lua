-- Decides a transfer, unless it is decided already, and replies whether the player has arrived.
-- A pending one takes the next room's answer to the offer of that generation, or that room's end.
allow_when_full()
local session, from = args.session, args.request.from
local key, t = P .. 'session:' .. session, load_transfer(session, args.request)
if t.state and t.state ~= 'pending' then return reply(t.state == 'arrived') end

local sits = read_fields(key, 'room', 'next', 'arrived')
local room = load_room(t.state and t.room or sits.room == from and sits.next or '')
if t.state and room and tonumber(t.generation) ~= args.generation then return refuse('unavailable') end

local seat = room and read_seat(room, session)
if sits.room == from and room and sits.next == room.id and seat and args.accepted then
  seat.seen = seat.issued
  complete_transfer(room, session, seat)
elseif not args.accepted then
  if sits.room == from then call('HDEL', key, 'next') end
  local reserved = seat and seat.seen == 0 and (not t.state or seat.issued == tonumber(t.generation))
  if reserved and sits.room ~= room.id then free_seat(room, session) end
end
if room then reindex(room) end

-- Without a record, a matchmaker of an older release may have moved the session. A move that an earlier
-- transfer's record explains is not this one: a late join has then seated the player here again for a moment.
local explained = args.request.player ~= 0 and t.player ~= '0' and t.generation and t.generation == sits.arrived
local arrived = args.accepted or not t.state and not explained and sits.room ~= from and came_from(session, from)
write_transfer(t.key, 'state', arrived and 'arrived' or 'failed', 'player', args.request.player,
  'tick', t.stale and t.tick or args.request.tick)
return reply(arrived)
