-- The first step of a transfer: holds a seat in the next room while the session
-- keeps the one that it has. The second is settle.
local session, profile, from, wanted, spec = arg(), arg(), arg(), arg(), read_spec()
local new_id, reserve_ms, spare_share = arg(), num(), num()

local key = P .. 'session:' .. session
local held = seat_of(session)
if not held then return { 'unavailable' } end -- its worker has yet to write the seat
if held.id ~= from then return { 'seat_lost' } end

local room = load_room(call('HGET', key, 'next') or '')
local seat = room and read_seat(room, session)
if not seat then
  if wanted ~= '' then
    room = load_room(wanted)
    if not room then return missing(wanted, true) end
  elseif spec.alias ~= '' then
    room = load_room(call('GET', P .. 'alias:' .. spec.alias) or '')
    if not room and call('EXISTS', P .. 'code:' .. spec.code) == 1 then return { 'code_taken' } end
  else
    room = fullest_open(spec.pool, from)
  end
  room = room or place(new_id, spec, spare_share)
  if not room then return { 'fleet_full' } end
  if room.id == from then return { 'bad_request', 'the player is in that room already' } end
  local refusal = shut(room)
  if refusal then return refusal end
  seat = { issued = now, seen = 0, team = pick_team(room), profile = profile }
end
seat.deadline = now + reserve_ms
store_seat(room, session, seat)
call('HSET', key, 'next', room.id)
reindex(room)
return admitted(room, seat)
