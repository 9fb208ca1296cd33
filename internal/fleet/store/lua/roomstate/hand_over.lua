-- Stores a stopped room's last checkpoint, and assigns the room to another worker or to
-- none. Either way the epoch rises, so a second run answers "lost".
local _, room = write_room(args.worker, args.lease_ms, read_write(FIRST_WRITE))
if not room then return refuse('lost') end
local target = newest_host(room.game, args.worker, room.region)
assign(room, target and target.id or '', next_epoch(room), 0)
call('HSET', room.key, 'handed', 'open')
return reply(describe_owner(room))
