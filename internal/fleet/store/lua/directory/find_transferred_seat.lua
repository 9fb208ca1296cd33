-- Finds the seat to which a game sent a session from a room. Its generation is that
-- of the transfer, so that any connection made since then is newer.
local session, from = arg(), arg()
local room, seat = seat_of(session)
if not room or not sent_on(session, from) then return { 'seat_lost' } end
seat.issued = tonumber(call('HGET', P .. 'session:' .. session, 'arrived'))
return admitted(room, seat)
