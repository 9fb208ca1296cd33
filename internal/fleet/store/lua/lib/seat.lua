-- A seat is stored as "issued:seen:deadline:team:profile". Issued is the newest generation
-- that a matchmaker granted, which may arrive until the deadline. Seen is the newest that
-- the worker has had, and 0 for a reservation. The team is 0 in a room without teams.
local function parse_seat(text)
  local issued, seen, deadline, team, profile = string.match(text, '^(%d+):(%d+):(%d+):(%d+):(.*)$')
  return { issued = tonumber(issued), seen = tonumber(seen), deadline = tonumber(deadline), team = tonumber(team), profile = profile }
end

local function read_seat(room, session)
  local text = call('HGET', room.key .. ':seats', session)
  return text and parse_seat(text)
end

local function write_seat(room, session, seat)
  call('HSET', room.key .. ':seats', session,
    table.concat({ int(seat.issued), int(seat.seen), int(seat.deadline), int(seat.team), seat.profile }, ':'))
  call('HDEL', room.key .. ':kept', session)
  unsettle(room)
end

-- Writes a seat, and makes it the one in which the session sits.
local function take_seat(room, session, seat)
  write_seat(room, session, seat)
  call('HSET', P .. 'session:' .. session, 'room', room.id)
  call('DEL', P .. 'ended:via:' .. session)
end

local function free_seat(room, session)
  call('HDEL', room.key .. ':seats', session)
  unsettle(room)
  if call('HGET', P .. 'session:' .. session, 'room') == room.id then call('DEL', P .. 'session:' .. session) end
end

-- Returns the room in which a session sits, and its seat.
local function seat_of(session)
  local id = call('HGET', P .. 'session:' .. session, 'room')
  local room = id and load_room(id)
  local seat = room and read_seat(room, session)
  if seat then return room, seat end
end

-- A seated session that joins its room again may have left it, unknown to Redis. Unlike a resume, that join outlasts the old seat.
local function note_rejoin(session, generation, profile)
  call('HSET', P .. 'session:' .. session, 'rejoined', int(generation), 'profile', profile)
end

-- Returns the generation and the profile of the last such join, or 0.
local function last_rejoin(id, session)
  local sits = read_fields(P .. 'session:' .. session, 'room', 'rejoined', 'profile')
  return sits.room == id and tonumber(sits.rejoined or 0) or 0, sits.profile
end

-- Generations follow the clock, so that they still rise after Redis has lost its data.
-- While the clock is behind where it has been, they count up from there instead.
local function next_generation(seat)
  local highest = tonumber(call('GET', P .. 'generation') or 0)
  highest = now >= highest and now or highest + 1
  call('SET', P .. 'generation', int(highest))
  return math.max(seat and seat.issued + 1 or 0, highest)
end

-- Makes later generations exceed one that a worker remembers. Redis may have lost its data and stepped its clock back too.
local function raise_generations(known)
  if known > tonumber(call('GET', P .. 'generation') or 0) then call('SET', P .. 'generation', int(known)) end
end

-- Reserves a seat for a party's member, who keeps any other until it comes for this one.
-- A member who is playing is asked first, and gets three times as long.
local function hold_seat(room, session, team, profile)
  if read_seat(room, session) or kept_team(room, session) then return end
  local wait = args.reserve_ms * (seat_of(session) and 3 or 1)
  write_seat(room, session, { issued = next_generation(), seen = 0, deadline = now + wait, team = team, profile = profile })
end
