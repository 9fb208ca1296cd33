-- Describes a room's seats.
local seats = {}
for i, text in ipairs(call('HVALS', P .. 'room:' .. args.room .. ':seats')) do
  local seat = parse_seat(text)
  seats[i] = { Profile = seat.profile, Team = seat.team, Generation = int(seat.seen), Issued = int(seat.issued), Player = 0 }
end
return reply(seats)
