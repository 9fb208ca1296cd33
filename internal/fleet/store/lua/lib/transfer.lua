-- During a transfer, a session's record names both its "room" and the "next" one. Afterwards
-- "via" lists the last rooms that sent it on, so that a join to one of them finds its seat.
local function came_from(session, id)
  return string.find(call('HGET', P .. 'session:' .. session, 'via') or '', ',' .. id .. ',', 1, true) ~= nil
end

-- Moves a session into the seat that is reserved for it in its next room.
local function complete_transfer(room, session, seat)
  local key = P .. 'session:' .. session
  local before = read_fields(key, 'room', 'via')
  local from = load_room(before.room)
  if from then
    free_seat(from, session)
    reindex(from)
  end
  take_seat(room, session, seat)
  call('HDEL', key, 'next')
  call('HSET', key, 'arrived', int(seat.issued), 'via', string.sub(before.via or ',', -128) .. before.room .. ',')
end
