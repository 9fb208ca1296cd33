-- An ended room leaves a tombstone. It tells an owner that the record is gone on
-- purpose, and gives the reason to a gateway that missed the broadcast.
-- A room that has ever lost a worker leaves a lasting one, since that worker may only be frozen.
local TOMBSTONE_MS, LASTING_TOMBSTONE_MS = 2 * 60000, 30 * 24 * 3600000

local function remove_room(id, room, reason)
  local lost_a_worker = room and call('HGET', room.key, 'suspects')
  call('SET', P .. 'ended:' .. id, reason, 'PX', int(lost_a_worker and LASTING_TOMBSTONE_MS or TOMBSTONE_MS))
  call('ZREM', P .. 'empty', id)
  if SHARDED then call('ZADD', P .. 'discarded', int(now), id) end
  local sleeper = not room and load_sleeper(id)
  local lasted = sleeper or room and (room.keep > 0 or tonumber(call('HGET', room.key, 'slept') or 0) > 0)
  if lasted and has_archive() then call('ZADD', P .. 'archive:ended', int(now), id) end
  if sleeper then
    drop_sleeper(id, sleeper)
    free_names(id, sleeper.record.code or '', sleeper.record.alias or '')
    if not SHARDED then delete_state(P .. 'room:' .. id) end
  end
  if not room then return end
  for _, session in ipairs(call('HKEYS', room.key .. ':seats')) do
    local sits = read_fields(P .. 'session:' .. session, 'room', 'via')
    if sits.room == id and sits.via then
      call('SET', P .. 'ended:via:' .. session, (call('GET', P .. 'generation') or '') .. sits.via .. id, 'PX', TOMBSTONE_MS)
    end
    free_seat(room, session)
  end
  free_names(id, room.code, room.alias)
  delete_record(room)
  if not SHARDED then delete_state(room.key) end
end

-- Keeps newcomers out of a room whose rules must hear of its end, and has the sweep tell its worker.
-- The order is store.Closing as JSON.
local function start_closing(room, order)
  room.closing = room.closing or order
  call('HSET', room.key, 'closing', room.closing)
  reindex(room)
  call('ZADD', P .. 'empty', 0, room.id)
end

-- The worker's rooms keep their fences, so a worker that was only slow gets back those that
-- have found no new owner. Each notes how many had just been recovered: one of those may be the cause.
local function remove_worker(id)
  local key, rooms, suspects = P .. 'worker:' .. id, {}, 0
  for _, room_id in ipairs(call('SMEMBERS', key .. ':rooms')) do
    local room = load_room(room_id)
    if room and room.worker == id then
      assign(room, '', room.epoch, room.nonce)
      if room.nonce ~= 0 then
        table.insert(rooms, room)
        if tonumber(call('HGET', room.key, 'strikes') or 0) > 0 then suspects = suspects + 1 end
      end
    end
  end
  for _, room in ipairs(rooms) do call('HSET', room.key, 'suspects', suspects) end
  call('DEL', key, key .. ':rooms', key .. ':unsettled', P .. 'beats:' .. id, P .. 'writes:' .. id)
  call('ZREM', P .. 'workers', id)
end
