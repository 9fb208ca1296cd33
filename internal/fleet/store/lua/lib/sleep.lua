-- A sleeping room is the string "sleep:ID", which load_sleeper reads. Its code and its alias still lead to
-- it, and its state stays where it was until the archive has that. Three sorted sets name it: "asleep" for lists,
-- "due" for its alarm or its expiry, and "unarchived".

local NEVER_ABSENT = { 'options', 'code', 'alias', 'region' }

local function read_hash(key)
  local list, hash = call('HGETALL', key), nil
  for i = 1, #list, 2 do
    hash = hash or {}
    hash[list[i]] = list[i + 1]
  end
  return hash
end

local function expiry_of(sleeper) return sleeper.record.closing and 0 or sleeper.since + sleeper.record.keep end

local function due_time(sleeper) return math.min(tonumber(sleeper.alarm or expiry_of(sleeper)), expiry_of(sleeper)) end

local function write_sleeper(id, sleeper)
  local record, values = sleeper.record, {}
  for i, name in ipairs(lasting_fields()) do values[i] = record[name] or '' end
  sleeper.record = values
  call('SET', P .. 'sleep:' .. id, cjson.encode(sleeper))
  sleeper.record = record
end

local function add_sleeper(id, sleeper)
  write_sleeper(id, sleeper)
  call('ZADD', P .. 'asleep', 0, sleeper.record.game .. ':' .. id)
  call('ZADD', P .. 'due', int(due_time(sleeper)), id)
  -- The archive takes only the latest state, so one that has failed its trial stays here with what it kept for a rollback.
  local upload_at = sleeper.record.returned and now + KEPT_MS or now
  if sleeper.archived then call('ZREM', P .. 'unarchived', id) else call('ZADD', P .. 'unarchived', int(upload_at), id) end
end

local function drop_sleeper(id, sleeper)
  call('DEL', P .. 'sleep:' .. id)
  call('ZREM', P .. 'asleep', sleeper.record.game .. ':' .. id)
  call('ZREM', P .. 'due', id)
  call('ZREM', P .. 'unarchived', id)
end

-- Its epoch rises, which deposes its last owner. Seats are left only in a room that has failed or found no worker.
local function fall_asleep(room, alarm_ms)
  local record = read_fields(room.key, unpack(lasting_fields()))
  for _, session in ipairs(call('HKEYS', room.key .. ':seats')) do
    local seat = read_seat(room, session)
    free_seat(room, session)
    if record.keeps_seats == '1' and seat.seen > 0 then call('HSET', room.key .. ':kept', session, int(seat.team)) end
  end
  record.epoch = int(next_epoch(room))
  local sleeper = {
    record = record, kept = read_hash(room.key .. ':kept'), matched = read_hash(room.key .. ':matched'),
    version = record.epoch, since = int(now), alarm = alarm_ms > 0 and int(now + alarm_ms) or nil,
  }
  delete_record(room)
  add_sleeper(room.id, sleeper)
end

-- Returns the room with a record again, and no worker yet.
local function restore_record(id, sleeper)
  local key, record = P .. 'room:' .. id, sleeper.record
  drop_sleeper(id, sleeper)
  -- It is sure to have a state, and must never start anew for want of one.
  call('HSET', key, 'v', 1, 'worker', '', 'token', 0, 'seq', 0, 'claimed', 1, 'stored', 'sure', 'woken', 1)
  for _, name in ipairs(NEVER_ABSENT) do call('HSET', key, name, '') end
  for _, name in ipairs(lasting_fields()) do
    if record[name] then call('HSET', key, name, record[name]) end
  end
  call('HSET', key, 'slept', int((record.slept or 0) + math.max(now - sleeper.since, 0)))
  for _, hash in ipairs({ 'kept', 'matched' }) do
    for session, team in pairs(or_empty(sleeper[hash])) do call('HSET', key .. ':' .. hash, session, team) end
  end
  local room = load_room(id)
  enlist(room)
  return room
end

-- Whether the fleet has an archive. Its matchmakers say so every few seconds.
local function has_archive() return call('EXISTS', P .. 'archive') == 1 end

-- Whether a sleeper's rules must hear of its end, in the build that would wake it.
local function hears_of_its_end(sleeper)
  local game = call('HGET', P .. 'games', sleeper.record.game)
  if game then return cjson.decode(game).closes end
  return sleeper.record.closes == '1'
end
