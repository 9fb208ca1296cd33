-- A seat is "issued:taken:until:team:profile": the newest generation that a matchmaker
-- issued, the newest that the worker has seen (0 for a reservation), the time until
-- which the issued one may still arrive, and the team (0 without teams).
local function parse_seat(text)
  local issued, seen, deadline, team, profile = string.match(text, '^(%d+):(%d+):(%d+):(%d+):(.*)$')
  return { issued = tonumber(issued), seen = tonumber(seen), deadline = tonumber(deadline), team = tonumber(team), profile = profile }
end

local function read_seat(room, session)
  local text = call('HGET', room.key .. ':seats', session)
  return text and parse_seat(text)
end

-- Returns the room in which a session sits, and its seat.
local function seat_of(session)
  local id = call('HGET', P .. 'session:' .. session, 'room')
  local room = id and load_room(id)
  local seat = room and read_seat(room, session)
  if seat then return room, seat end
end
