-- Shared by the scripts that let a viewer into a room.

local function read_ask()
  return { room = arg(), code = arg(), guesser = arg(), resume = arg() == '1', inside = arg() == '1' }
end

-- The answer to a request for a room that is not there.
local function missing(id, resuming)
  local reason = call('GET', P .. 'ended:' .. id)
  if reason then return { 'ended', reason } end
  -- Just after Redis has come back empty, the room's worker has yet to write it back.
  if resuming and now - tonumber(call('GET', P .. 'born') or now) < 5000 then return { 'unavailable' } end
  return { 'unknown_room' }
end

-- Returns the room that is asked for by id or by code, or else nil and a refusal.
-- Without its code, a private room does not exist.
local function find_room(ask)
  local room = ask.room ~= '' and load_room(ask.room)
  if room and (room.access ~= 'private' or ask.inside) then return room end
  if ask.room ~= '' and not room then return nil, missing(ask.room, ask.resume) end
  if ask.code == '' then return nil, { 'unknown_room' } end
  local target, refusal = resolve_code(ask.code, ask.guesser)
  if not target then return nil, refusal end
  room = room or load_room(string.match(target, '^room:(.*)$') or '')
  if room and room.code == ask.code then return room end
  return nil, { 'unknown_code' }
end

-- Whether a game sent the session on from a room, on its way to the seat that it holds.
local function sent_on(session, id)
  return string.find(call('HGET', P .. 'session:' .. session, 'via') or '', ',' .. id .. ',', 1, true) ~= nil
end

local function admitted(room, seat)
  seat = seat or { issued = 0, team = 0, profile = '' }
  return {
    'ok', room.id, room.game, room.worker, int(room.epoch), int(room.token),
    int(seat.issued), room.code, int(seat.team), seat.profile,
  }
end
