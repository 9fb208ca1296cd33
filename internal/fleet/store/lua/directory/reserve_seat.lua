-- Finds or makes a room and reserves a seat in it.
local session, profile, ask = arg(), arg(), read_ask()
local create, spec = arg() == '1', read_spec()
local new_id, reserve_ms, spare_share = arg(), num(), num()

if call('EXISTS', P .. 'ban:' .. session) == 1 then return { 'banned' } end
local held, seat = seat_of(session)

local function returning()
  if create then -- a repeated request
    return held.pool == spec.pool and held.access == spec.access and seat.seen == 0
      and call('HLEN', held.key .. ':seats') == 1
  end
  if ask.room ~= '' then return held.id == ask.room or sent_on(session, ask.room) end
  if ask.code ~= '' then return held.code == ask.code end
  return held.pool == spec.pool and held.access == 'public'
end

local room, refusal, wish
if held and returning() then
  room, held = held, nil
elseif ask.room ~= '' or ask.code ~= '' then
  if ask.resume and call('EXISTS', P .. 'room:' .. ask.room) == 1 then return { 'seat_lost' } end
  room, refusal = find_room(ask)
  if not room then return refusal end
  if room.access == 'match' then
    wish = tonumber(call('HGET', room.key .. ':matched', session) or '')
    if not wish then return { 'room_locked', 'the seats of this room go to tickets' } end
  end
  refusal = shut(room)
  if refusal then return refusal end
else
  if spec.code ~= '' and call('EXISTS', P .. 'code:' .. spec.code) == 1 then return { 'code_taken' } end
  room = not create and fullest_open(spec.pool) or place(new_id, spec, spare_share)
  if not room then return { 'fleet_full' } end
end

local generation = math.max(seat and seat.issued + 1 or 0, now)
if held then
  free_seat(held, session)
  reindex(held)
  seat = nil
end
seat = seat or { seen = 0, team = pick_team(room, wish), profile = profile }
seat.issued, seat.deadline = generation, now + reserve_ms
write_seat(room, session, seat)
reindex(room)

local reply = admitted(room, seat)
if held then reply[11], reply[12] = held.id, held.worker end
return reply
