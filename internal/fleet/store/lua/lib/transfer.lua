-- A transfer's record holds its outcome for the room that sent the player. It is apart from
-- the session's, because the player may leave or sit down elsewhere before that room has asked.
-- Its state is "pending" from the moment that a seat is reserved, since the next room may then
-- have run Join. Only that room's answer, or its end, makes it "arrived" or "failed".
local KEEP_TRANSFER_MS = 3600000

local function transfer_key(from, session) return P .. 'transfer:' .. from .. ':' .. session end

local function write_transfer(key, ...)
  call('HSET', key, 'v', 1, ...)
  call('PEXPIRE', key, KEEP_TRANSFER_MS)
end

-- Returns the record that answers a request. Its state is nil if the request is a new attempt.
-- A request from an older release has no player or tick, and so can only find a pending one.
local function load_transfer(session, request)
  local key = transfer_key(request.from, session)
  local t = read_fields(key, 'state', 'player', 'tick', 'room', 'generation', 'team')
  local same_seat = tonumber(t.player) == request.player
  t.key, t.stale = key, request.player ~= 0 and request.tick < tonumber(t.tick or 0)
  if t.state == 'failed' and request.tick > tonumber(t.tick) or t.state ~= 'pending' and request.player == 0 or not same_seat then
    t.state = nil
  end
  -- A matchmaker of an older release fails a transfer by removing "next", and leaves the record pending.
  local sits = read_fields(P .. 'session:' .. session, 'room', 'next', 'offered')
  if t.state == 'pending' and sits.offered == t.generation and sits.room == request.from and not sits.next then t.state = nil end
  if t.stale and not t.state then t.state = 'failed' end
  return t
end

-- During a transfer, a session's record names both its "room" and the "next" one. Afterwards
-- "via" names the room that sent it on, so that a join to that room finds its seat.
local function came_from(session, id)
  return string.find(call('HGET', P .. 'session:' .. session, 'via') or '', ',' .. id .. ',', 1, true) ~= nil
end

-- A player who is away may be sent on several times, and then resumes with the first room's id.
local function came_through(session, id)
  return string.find(call('HGET', P .. 'session:' .. session, 'earlier') or '', ',' .. id .. ',', 1, true) ~= nil
end

-- Returns the room to which a session was sent from another, if it has ended with the session in it,
-- and the highest generation that had been granted by then.
local function ended_after(session, from)
  local rooms = call('GET', P .. 'ended:via:' .. session) or ''
  return string.find(rooms, ',' .. from .. ',', 1, true) and string.match(rooms, '[^,]*$'), tonumber(string.match(rooms, '^%d+') or '') or math.huge
end

-- Notes that a room has run Join for a player, which decides the transfer that brought the player.
local function note_arrival(room, player)
  local key = transfer_key(player.from or cjson.decode(player.profile).from or '', player.session)
  local t = read_fields(key, 'state', 'room', 'generation')
  if t.state == 'pending' and t.room == room.id and player.generation >= tonumber(t.generation) then
    write_transfer(key, 'state', 'arrived')
  end
end

local function note_sent_on(session, from, seat)
  local key = P .. 'session:' .. session
  call('HSET', key, 'arrived', int(seat.issued), 'via', string.sub(call('HGET', key, 'via') or ',', -128) .. from .. ',')
end

-- Moves a session into the seat that is reserved for it in its next room.
local function complete_transfer(room, session, seat)
  local key = P .. 'session:' .. session
  local before = read_fields(key, 'room', 'via', 'earlier')
  local from = load_room(before.room)
  if from then
    free_seat(from, session)
    reindex(from)
  end
  take_seat(room, session, seat)
  call('HDEL', key, 'next')
  note_sent_on(session, before.room, seat)
  if before.via then call('HSET', key, 'earlier', string.sub((before.earlier or '') .. before.via, -256)) end
end
