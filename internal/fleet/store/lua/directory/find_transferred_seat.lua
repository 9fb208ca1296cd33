-- Finds the seat to which a game sent a session from a room. The reply has the transfer's
-- generation, so that any connection made since then is newer.
local room, seat = seat_of(args.session)
local ended, ended_at = ended_after(args.session, args.from)
-- With a later generation, the player has come back to the first room in writes that Redis has lost.
if not room and ended and args.generation <= ended_at then return refuse_missing(ended) end
-- A ticket has since taken that seat away, for a new one in the first room.
if room and room.id == args.from and seat.seen == 0 and not came_from(args.session, args.from) and not being_repaired() then return refuse('seat_lost') end
if not room or not came_from(args.session, args.from) then return reply(false) end
seat.issued = tonumber(call('HGET', P .. 'session:' .. args.session, 'arrived'))
return reply_place(room, seat)
