-- An ended room leaves a tombstone. It tells an owner that the record is gone on
-- purpose, and gives the reason to a gateway that missed the broadcast.
local TOMBSTONE_MS = 2 * 60000

local function remove_room(id, room, reason)
  call('SET', P .. 'ended:' .. id, reason, 'PX', TOMBSTONE_MS)
  call('ZREM', P .. 'empty', id)
  if not room then return end
  for _, session in ipairs(call('HKEYS', room.key .. ':seats')) do
    local sits = read_fields(P .. 'session:' .. session, 'room', 'via')
    if sits.room == id and sits.via then call('SET', P .. 'ended:via:' .. session, sits.via .. id, 'PX', TOMBSTONE_MS) end
    free_seat(room, session)
  end
  unassign(room)
  for _, index in ipairs(listings(room)) do call('ZREM', P .. index, room.created .. ':' .. id) end
  if call('GET', P .. 'code:' .. room.code) == 'room:' .. id then call('DEL', P .. 'code:' .. room.code) end
  if call('GET', P .. 'alias:' .. room.alias) == id then call('DEL', P .. 'alias:' .. room.alias) end
  call('HDEL', P .. 'backfill:' .. room.pool, id)
  call('ZREM', P .. 'busy:' .. room.game, id)
  call('ZREM', P .. 'open:' .. room.pool, id)
  local k = room.key
  call('DEL', k, k .. ':matched', k .. ':spectators', k .. ':checkpoint', k .. ':checkpoint:previous', k .. ':journal', k .. ':journal:previous')
end

-- The worker's rooms keep their fences, so a worker that was only slow gets back those that
-- have found no new owner.
local function remove_worker(id)
  local key = P .. 'worker:' .. id
  for _, room_id in ipairs(call('SMEMBERS', key .. ':rooms')) do
    local room = load_room(room_id)
    if room and room.worker == id then assign(room, '', room.epoch, room.nonce) end
  end
  call('DEL', key, key .. ':rooms')
  call('ZREM', P .. 'workers', id)
end
