-- The tombstone tells an owner that its record is gone on purpose, and tells a
-- gateway that missed the broadcast why.
local function remove_room(id, room, reason, tombstone_ms)
  call('SET', P .. 'ended:' .. id, reason, 'PX', tombstone_ms)
  call('ZREM', P .. 'empty', id)
  if not room then return end
  for _, session in ipairs(call('HKEYS', room.key .. ':seats')) do free_seat(room, session) end
  unbind(room)
  for _, index in ipairs(listings(room)) do call('ZREM', P .. index, room.created .. ':' .. id) end
  if call('GET', P .. 'code:' .. room.code) == 'room:' .. id then call('DEL', P .. 'code:' .. room.code) end
  if call('GET', P .. 'alias:' .. room.alias) == id then call('DEL', P .. 'alias:' .. room.alias) end
  call('HDEL', P .. 'backfill:' .. room.pool, id)
  call('ZREM', P .. 'busy:' .. room.game, id)
  call('ZREM', P .. 'open:' .. room.pool, id)
  local k = room.key
  call('DEL', k, k .. ':matched', k .. ':spectators', k .. ':checkpoint', k .. ':checkpoint:previous', k .. ':journal', k .. ':journal:previous')
end

-- Its rooms keep their fence, so a worker that was only slow gets back those that
-- have found no new owner.
local function remove_worker(id)
  local key = P .. 'worker:' .. id
  for _, room_id in ipairs(call('SMEMBERS', key .. ':rooms')) do
    local room = load_room(room_id)
    if room and room.worker == id then bind(room, '', room.epoch, room.token) end
  end
  call('DEL', key, key .. ':rooms')
  call('ZREM', P .. 'workers', id)
end
