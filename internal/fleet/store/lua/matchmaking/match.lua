-- Seats groups of tickets, each in a new room or in a running one, whole or not at
-- all. Replies with a row for each group, and the sessions to tell.
local spec, reserve_ms, spare_share = read_spec(), num(), num()

local function fits(room, tickets)
  if shut(room) then return false end
  local counts, total = team_counts(room), call('HLEN', room.key .. ':seats')
  for _, t in ipairs(tickets) do
    local team = math.max(tonumber(t.team), 1)
    counts[team], total = counts[team] + #t.sessions, total + #t.sessions
    if counts[team] > team_size(room) or total > room.seats then return false end
  end
  return true
end

local function seat_ticket(room, t, reply)
  for _, session in ipairs(t.sessions) do
    local held, seat = seat_of(session)
    if held and held.id ~= room.id then
      free_seat(held, session)
      reindex(held)
      reply[#reply + 1] = { session, held.id, held.worker, int(seat.issued) }
    end
    if not held or held.id ~= room.id then
      write_seat(room, session, {
        issued = math.max(seat and seat.issued + 1 or 0, now), seen = 0, deadline = now + reserve_ms,
        team = tonumber(t.team), profile = call('HGET', t.key, 'profile:' .. session),
      })
    end
    call('HSET', room.key .. ':matched', session, t.team)
  end
  t.room = room.id
  close_ticket(t, 'matched')
end

local function seat_group()
  local id, new, tickets, stale = arg(), arg() == '1', {}, false
  spec.rating = arg()
  for i = 1, num() do
    local t, team = load_ticket(arg()), arg()
    if t and t.state == 'waiting' then t.team, tickets[i] = team, t else stale = true end
  end
  if stale then return { 'stale' } end
  local room
  if new then room = place(id, spec, spare_share) else room = load_room(id) end
  if new and not room then return { 'fleet_full' } end
  if not new and not (room and fits(room, tickets)) then return { 'stale' } end
  local reply = { 'ok', room.worker, int(room.epoch), int(room.token) }
  for _, t in ipairs(tickets) do seat_ticket(room, t, reply) end
  reindex(room)
  return reply
end

local replies = {}
while more() do replies[#replies + 1] = seat_group() end
return { replies, stirred }
