-- Keeps a room's record and the indexes that name it in step.

local function team_counts(room)
  local counts = {}
  for team = 1, math.max(room.teams, 1) do counts[team] = 0 end
  local function count(team)
    team = math.min(math.max(team, 1), #counts)
    counts[team] = counts[team] + 1
  end
  for _, text in ipairs(call('HVALS', room.key .. ':seats')) do count(parse_seat(text).team) end
  for _, team in ipairs(call('HVALS', room.key .. ':kept')) do count(tonumber(team)) end
  return counts
end

local function reindex(room)
  local players = count_players(room)
  local open = count_taken(room) < room.seats and room.worker ~= '' and not players_locked(room) and not room.closing
  if room.access == 'private' or room.access == 'direct' or spectators_locked(room) or room.closing then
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
  -- A room stays occupied until its rules have run the last Leave, and have had time for their backend calls.
  if players == 0 and not room.occupied or room.closing then
    call('ZADD', P .. 'empty', 'NX', int(now), room.id)
  elseif call('ZREM', P .. 'empty', room.id) == 1 then
    call('HDEL', room.key, 'unplayed')
  end
end

-- Frees a seat that its player gives up for another, and describes it for the room's worker.
local function leave_room(room, session, generation)
  free_seat(room, session)
  reindex(room)
  return { Session = session, Room = room.id, Worker = room.worker, Generation = int(generation), Ended = false }
end

local function unassign(room)
  if room.worker ~= '' then call('SREM', P .. 'worker:' .. room.worker .. ':rooms', room.id) end
  call('ZREM', P .. 'orphans:' .. room.game, room.id)
  settle(room)
end

-- A room belongs to the track of its last worker, and remembers the one before.
local function note_track(room, worker)
  local f = read_fields(P .. 'worker:' .. worker, 'slots', 'track', 'share')
  local track, share = f.track or STABLE, tonumber(f.share or '')
  if not f.slots or track == room.track and share == room.share then return end
  if track ~= room.track then call('HSET', room.key, 'track', track, 'last_track', room.track) end
  call('HSET', room.key, 'share', f.share or '')
  room.track, room.share = track, share
end

-- Names the room's owner. An empty worker makes the room an orphan, which waits for one.
local function assign(room, worker, epoch, nonce)
  unassign(room)
  room.worker = worker
  room.epoch = epoch
  room.nonce = nonce
  call('HSET', room.key, 'worker', worker, 'epoch', int(epoch), 'token', int(nonce))
  if worker == '' then
    call('ZADD', P .. 'orphans:' .. room.game, int(now), room.id)
  else
    call('SADD', P .. 'worker:' .. worker .. ':rooms', room.id)
    note_track(room, worker)
  end
  reindex(room)
end

-- A room that is joined directly is listed only while its rules publish a listing.
local function listings(room)
  if room.access == 'private' or room.access == 'direct' and (room.listing or '') == '' then return { 'rooms', 'rooms:' .. room.game } end
  return { 'rooms', 'rooms:' .. room.game, 'listed', 'listed:' .. room.game }
end

local function enlist(room)
  for _, index in ipairs(listings(room)) do call('ZADD', P .. index, 0, room.created .. ':' .. room.id) end
end

local function unlist(room)
  for _, index in ipairs(listings(room)) do call('ZREM', P .. index, room.created .. ':' .. room.id) end
end

-- Takes a room that has no seats out of every index, and deletes its record.
local function delete_record(room)
  unassign(room)
  unlist(room)
  call('ZREM', P .. 'empty', room.id)
  call('HDEL', P .. 'backfill:' .. room.pool, room.id)
  call('ZREM', P .. 'busy:' .. room.game, room.id)
  call('ZREM', P .. 'open:' .. room.pool, room.id)
  call('DEL', room.key, room.key .. ':matched', room.key .. ':kept', room.key .. ':spectators')
end

-- Gives up the code and the alias that lead to a room.
local function free_names(id, code, alias)
  if call('GET', P .. 'code:' .. code) == 'room:' .. id then call('DEL', P .. 'code:' .. code) end
  if call('GET', P .. 'alias:' .. alias) == id then call('DEL', P .. 'alias:' .. alias) end
end

local function take_names(id, code, alias)
  if code ~= '' then call('SETNX', P .. 'code:' .. code, 'room:' .. id) end
  if alias ~= '' then call('SETNX', P .. 'alias:' .. alias, id) end
end

local function create_room(id, spec, created)
  call('HSET', P .. 'room:' .. id, 'v', 1, 'game', spec.game, 'pool', spec.pool, 'seats', spec.seats, 'options', spec.options,
    'access', spec.access, 'code', spec.code, 'alias', spec.alias, 'region', spec.region, 'teams', spec.teams,
    'watchers', int(spec.max_spectators), 'rating', int(spec.rating), 'locks', 0, 'created', int(created),
    'worker', '', 'epoch', 0, 'token', 0, 'seq', 0)
  if spec.key ~= '' then call('HSET', P .. 'room:' .. id, 'key', spec.key) end
  take_names(id, spec.code, spec.alias)
  local room = load_room(id)
  enlist(room)
  return room
end
