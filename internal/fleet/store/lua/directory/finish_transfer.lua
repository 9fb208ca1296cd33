-- Completes a transfer if the next room has accepted the player, and otherwise frees the
-- seat that was reserved there. Replies whether the session has moved, now or earlier.
local session, from = args.session, args.from
local key = P .. 'session:' .. session
local sits = read_fields(key, 'room', 'next')
local room = sits.room == from and load_room(sits.next or '')
local seat = room and read_seat(room, session)
if seat and args.accepted then
  seat.seen = seat.issued
  complete_transfer(room, session, seat)
elseif sits.room == from then
  call('HDEL', key, 'next')
  if seat then free_seat(room, session) end
end
if room then reindex(room) end
return reply(call('HGET', key, 'room') ~= from and came_from(session, from))
