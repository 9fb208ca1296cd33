-- Shared by seat and watch: the answer to a request for a room that is not there.
local function missing(id, resuming)
  local reason = call('GET', P .. 'ended:' .. id)
  if reason then return { 'ended', reason } end
  -- Just after Redis has come back empty, the room's worker has yet to write it back.
  if resuming and now - tonumber(call('GET', P .. 'born') or now) < 5000 then return { 'unavailable' } end
  return { 'unknown_room' }
end

local function admitted(room, generation)
  return { 'ok', room.id, room.game, room.worker, int(room.epoch), int(room.token), int(generation) }
end
