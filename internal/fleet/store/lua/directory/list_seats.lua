-- Describes a room's seats.
local seats = {}
local stored = call('HGETALL', P .. 'room:' .. args.room .. ':seats')
for i = 1, #stored, 2 do
  local seat = parse_seat(stored[i + 1])
  local rejoined = seat.issued > seat.seen and last_rejoin(args.room, stored[i]) or 0
  table.insert(seats, {
    Profile = seat.profile, Team = seat.team, Generation = int(seat.seen), Issued = int(seat.issued), Rejoined = int(rejoined), Player = 0,
  })
end
return reply(seats)
