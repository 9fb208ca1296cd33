-- Ends a transfer from a room: completes it if the next room has taken the player
-- in, and else releases the seat held there. Replies whether the session has moved.
local session, from, accepted = arg(), arg(), arg() == '1'
local key = P .. 'session:' .. session
local f = call('HMGET', key, 'room', 'next')
local room = f[1] == from and load_room(f[2] or '')
local seat = room and read_seat(room, session)
if seat and accepted then
  seat.seen = seat.issued
  arrive(room, session, seat)
elseif f[1] == from then
  call('HDEL', key, 'next')
  if seat then free_seat(room, session) end
end
if room then reindex(room) end
return call('HGET', key, 'room') ~= from and sent_on(session, from) and 1 or 0
