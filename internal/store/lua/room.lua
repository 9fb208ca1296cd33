-- Keeps a room's record and the indexes that name it in step.

local function reindex(room)
  local players = call('HLEN', room.key .. ':seats')
  call('ZADD', P .. 'busy:' .. room.game, players, room.id)
  if players < room.seats and room.worker ~= '' then
    call('ZADD', P .. 'open:' .. room.pool, players, room.id)
  else
    call('ZREM', P .. 'open:' .. room.pool, room.id)
  end
  if players == 0 then
    call('ZADD', P .. 'empty', 'NX', int(now), room.id)
  else
    call('ZREM', P .. 'empty', room.id)
  end
end

local function unbind(room)
  if room.worker ~= '' then call('SREM', P .. 'worker:' .. room.worker .. ':rooms', room.id) end
  call('ZREM', P .. 'orphans:' .. room.game, room.id)
end

-- Names the room's owner. An empty worker leaves it waiting for one.
local function bind(room, worker, epoch, token)
  unbind(room)
  room.worker, room.epoch, room.token = worker, epoch, token
  call('HSET', room.key, 'worker', worker, 'epoch', int(epoch), 'token', int(token))
  if worker == '' then
    call('ZADD', P .. 'orphans:' .. room.game, int(now), room.id)
  else
    call('SADD', P .. 'worker:' .. worker .. ':rooms', room.id)
  end
  reindex(room)
end

local function create_room(id, game, pool, seats, options, created)
  call('HSET', P .. 'room:' .. id, 'v', 1, 'game', game, 'pool', pool, 'seats', seats, 'options', options,
    'created', created, 'worker', '', 'epoch', 0, 'token', 0, 'seq', 0)
  call('ZADD', P .. 'rooms', 0, created .. ':' .. id)
  call('ZADD', P .. 'rooms:' .. game, 0, created .. ':' .. id)
  return load_room(id)
end

local function free_seat(room, session)
  call('HDEL', room.key .. ':seats', session)
  if call('HGET', P .. 'session:' .. session, 'room') == room.id then call('DEL', P .. 'session:' .. session) end
end

-- A seat is "issued:taken:until:profile": the newest generation that a matchmaker
-- issued, the newest that the worker has seen (0 for a reservation), and the time
-- until which the issued one may still arrive.
local function parse_seat(text)
  local issued, seen, deadline, profile = string.match(text, '^(%d+):(%d+):(%d+):(.*)$')
  return { issued = tonumber(issued), seen = tonumber(seen), deadline = tonumber(deadline), profile = profile }
end

local function write_seat(room, session, seat)
  call('HSET', room.key .. ':seats', session,
    int(seat.issued) .. ':' .. int(seat.seen) .. ':' .. int(seat.deadline) .. ':' .. seat.profile)
  call('HSET', P .. 'session:' .. session, 'room', room.id)
end
