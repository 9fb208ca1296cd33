-- Reserves seats for groups of tickets, each group in a new room or in a running one, and
-- each whole or not at all. Replies with an outcome for each group.

local function fits(room, tickets)
  if refuse_newcomer(room) then return false end
  local counts, total = team_counts(room), count_players(room)
  for _, t in ipairs(tickets) do
    local team = math.max(t.team, 1)
    counts[team] = counts[team] + #t.sessions
    total = total + #t.sessions
    if counts[team] > team_size(room) or total > room.seats then return false end
  end
  return true
end

-- Adds to left the seat that the ticket's first player gives up. The members of its party keep theirs until they come.
local function reserve_seats(room, t, left)
  for i, session in ipairs(t.sessions) do
    local current, seat = seat_of(session)
    if current and i > 1 then
      hold_seat(room, session, t.team, call('HGET', t.key, 'profile:' .. session))
    elseif not current or current.id ~= room.id then
      if current then table.insert(left, leave_room(current, session, seat.issued)) end
      take_seat(room, session, {
        issued = next_generation(seat), seen = 0, deadline = now + args.reserve_ms,
        team = t.team, profile = call('HGET', t.key, 'profile:' .. session),
      })
    end
    call('HSET', room.key .. ':matched', session, t.team)
  end
  t.room = room.id
  close_ticket(t, 'matched')
end

-- Whether Redis may have forgotten that a ticket was matched: one of its players has been granted a seat since it was made.
local function outlived(t)
  -- After a step back, the loss is dated at the last sweep that Redis still has.
  if tonumber(t.created) >= tonumber(clock.rewound or 0) + UNSWEPT_MS then return false end
  for _, session in ipairs(t.sessions) do
    local _, seat = seat_of(session)
    if seat and seat.issued > tonumber(t.created) then return true end
  end
  return false
end

local function match_group(group)
  if being_repaired() then return { Match = false, FleetFull = false } end
  local tickets, left = {}, {}
  for i, assignment in ipairs(group.tickets) do
    tickets[i] = load_ticket(assignment.id)
    if tickets[i] and outlived(tickets[i]) then cancel_ticket(tickets[i]) end
    if not tickets[i] or tickets[i].state ~= 'waiting' then return { Match = false, FleetFull = false } end
    tickets[i].team = assignment.team
  end
  local room
  if group.room == '' then
    args.spec.rating = group.rating
    room = place_new_room(group.new_room, args.spec, args.spare_share)
    if not room then return { Match = false, FleetFull = true } end
  else
    room = load_room(group.room)
    if not room or not fits(room, tickets) then return { Match = false, FleetFull = false } end
  end
  for _, t in ipairs(tickets) do reserve_seats(room, t, left) end
  reindex(room)
  return { Match = { Room = room.id, Owner = describe_owner(room), Left = left }, FleetFull = false }
end

local outcomes = {}
for i, group in ipairs(args.groups) do outcomes[i] = match_group(group) end
return reply({ Outcomes = outcomes, Changed = changed })
