-- Choosing and making rooms, for seat, hold and match.

-- A new room goes to the least loaded worker, in its region if one there has a slot.
-- It leaves the spare share, and a slot for each room that is waiting for one.
local function place(id, spec, spare_share)
  local best, slots, free = nil, 0, 0
  for _, w in ipairs(hosts_of(spec.game)) do
    slots, free = slots + w.slots, free + math.max(w.slots - w.rooms, 0)
    if w.rooms < w.slots and prefer(w, best, spec.region, best and w.rooms * best.slots < best.rooms * w.slots) then
      best = w
    end
  end
  if not best then return nil end
  for name in string.gmatch(best.games, '[^,]+') do free = free - call('ZCARD', P .. 'orphans:' .. name) end
  if free <= math.floor(slots * spare_share + 1e-9) then return nil end
  local room = create_room(id, spec, int(now))
  bind(room, best.id, now, 0)
  best.rooms = best.rooms + 1
  return room
end

local function fullest_open(pool, except)
  for _, id in ipairs(call('ZREVRANGE', P .. 'open:' .. pool, 0, 1)) do
    if id ~= except then return load_room(id) end
  end
end

-- Says why a room takes no newcomer, if it does not.
local function shut(room)
  if locked(room) then return { 'room_locked' } end
  if call('HLEN', room.key .. ':seats') >= room.seats then return { 'room_full' } end
  if room.worker == '' then return { 'unavailable' } end
end

local function team_size(room) return math.ceil(room.seats / math.max(room.teams, 1)) end

-- A newcomer gets the team that it wishes for if that has a place, and else the smallest.
local function pick_team(room, wish)
  if room.teams == 0 then return 0 end
  local counts, best = team_counts(room), 1
  if wish and counts[wish] and counts[wish] < team_size(room) then return wish end
  for team = 2, room.teams do
    if counts[team] < counts[best] then best = team end
  end
  return best
end
