-- Finds or makes a room and reserves a seat in it.
local session, profile, wanted, resume = arg(), arg(), arg(), arg() == '1'
local game, pool, options, seats = arg(), arg(), arg(), num()
local new_id, reserve_ms, spare_share = arg(), num(), num()

if call('EXISTS', P .. 'ban:' .. session) == 1 then return { 'banned' } end

local held = call('HGET', P .. 'session:' .. session, 'room')
held = held and load_room(held)
local seat = held and call('HGET', held.key .. ':seats', session)
if seat then seat = parse_seat(seat) else held = nil end

-- A new room goes to the least loaded worker, and leaves the spare share and a
-- slot for each room that is waiting for one.
local function place()
  local best, slots, free = nil, 0, 0
  for _, w in ipairs(hosts_of(game)) do
    slots, free = slots + w.slots, free + math.max(w.slots - w.rooms, 0)
    if w.rooms < w.slots and (not best or w.rooms * best.slots < best.rooms * w.slots) then best = w end
  end
  if not best then return nil end
  for name in string.gmatch(best.games, '[^,]+') do free = free - call('ZCARD', P .. 'orphans:' .. name) end
  if free <= math.floor(slots * spare_share + 1e-9) then return nil end
  local room = create_room(new_id, game, pool, seats, options, int(now))
  bind(room, best.id, now, 0)
  return room
end

local room
if held and (held.id == wanted or wanted == '' and held.pool == pool) then
  room, held = held, nil
elseif wanted ~= '' then
  room = load_room(wanted)
  if not room then return missing(wanted, resume) end
  if resume then return { 'seat_lost' } end
  if call('HLEN', room.key .. ':seats') >= room.seats then return { 'room_full' } end
  if room.worker == '' then return { 'unavailable' } end
else
  local fullest = call('ZREVRANGE', P .. 'open:' .. pool, 0, 0)[1]
  room = fullest and load_room(fullest) or place()
  if not room then return { 'fleet_full' } end
end

local generation = math.max(seat and seat.issued + 1 or 0, now)
if held then
  free_seat(held, session)
  reindex(held)
  seat = nil
end
write_seat(room, session, { issued = generation, seen = seat and seat.seen or 0, deadline = now + reserve_ms, profile = profile })
reindex(room)

local reply = admitted(room, generation)
if held then reply[8], reply[9] = held.id, held.worker end
return reply
