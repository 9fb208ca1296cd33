-- Keeps a room's record and the indexes that name it in step.

local function team_counts(room)
  local counts = {}
  for team = 1, math.max(room.teams, 1) do counts[team] = 0 end
  for _, text in ipairs(call('HVALS', room.key .. ':seats')) do
    local team = math.max(tonumber(string.match(text, '^%d+:%d+:%d+:(%d+)')), 1)
    counts[team] = counts[team] + 1
  end
  return counts
end

local function reindex(room)
  local players = call('HLEN', room.key .. ':seats')
  local open = players < room.seats and room.worker ~= '' and not locked(room)
  if room.access == 'private' or hidden(room) then
    call('ZREM', P .. 'busy:' .. room.game, room.id)
  else
    call('ZADD', P .. 'busy:' .. room.game, players, room.id)
  end
  if room.access == 'match' and open and players > 0 then
    call('HSET', P .. 'backfill:' .. room.pool, room.id, room.rating .. ':' .. table.concat(team_counts(room), ':'))
  elseif room.access == 'match' then
    call('HDEL', P .. 'backfill:' .. room.pool, room.id)
  elseif room.access == 'public' and open then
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

-- Reads what Spec.appendArgs wrote.
local function read_spec()
  return {
    game = arg(), pool = arg(), seats = arg(), options = arg(), access = arg(), code = arg(), alias = arg(),
    region = arg(), teams = arg(), watchers = arg(), rating = arg(),
  }
end

local function listings(room)
  if room.access == 'private' then return { 'rooms', 'rooms:' .. room.game } end
  return { 'rooms', 'rooms:' .. room.game, 'listed', 'listed:' .. room.game }
end

local function create_room(id, s, created)
  call('HSET', P .. 'room:' .. id, 'v', 1, 'game', s.game, 'pool', s.pool, 'seats', s.seats, 'options', s.options,
    'access', s.access, 'code', s.code, 'alias', s.alias, 'region', s.region, 'teams', s.teams, 'watchers', s.watchers,
    'rating', s.rating, 'locks', 0, 'created', created, 'worker', '', 'epoch', 0, 'token', 0, 'seq', 0)
  for _, index in ipairs(listings(s)) do call('ZADD', P .. index, 0, created .. ':' .. id) end
  if s.code ~= '' then call('SETNX', P .. 'code:' .. s.code, 'room:' .. id) end
  if s.alias ~= '' then call('SETNX', P .. 'alias:' .. s.alias, id) end
  return load_room(id)
end

local function free_seat(room, session)
  call('HDEL', room.key .. ':seats', session)
  if call('HGET', P .. 'session:' .. session, 'room') == room.id then call('DEL', P .. 'session:' .. session) end
end

local function store_seat(room, session, seat)
  call('HSET', room.key .. ':seats', session,
    table.concat({ int(seat.issued), int(seat.seen), int(seat.deadline), int(seat.team), seat.profile }, ':'))
end

local function write_seat(room, session, seat)
  store_seat(room, session, seat)
  call('HSET', P .. 'session:' .. session, 'room', room.id)
end

-- Completes a transfer: the session's seat is now the one held for it here. It keeps
-- the last rooms that it came through, so that a join to one of them leads here.
local function arrive(room, session, seat)
  local key = P .. 'session:' .. session
  local f = call('HMGET', key, 'room', 'via')
  local from = load_room(f[1])
  if from then
    free_seat(from, session)
    reindex(from)
  end
  write_seat(room, session, seat)
  call('HDEL', key, 'next')
  call('HSET', key, 'arrived', int(seat.issued), 'via', string.sub(f[2] or ',', -128) .. f[1] .. ',')
end
