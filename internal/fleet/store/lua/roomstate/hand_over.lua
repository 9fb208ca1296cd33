-- Stores a stopped room's last checkpoint and assigns it to another worker, or to
-- none. Either way the epoch rises, so a second run answers 'lost'.
local worker, lease_ms = arg(), num()
local reply, room = write_room(worker, lease_ms, read_write())
if not room then return reply end
local target = newest_host(room.game, worker, room.region)
bind(room, target and target.id or '', next_epoch(room), 0)
call('HSET', room.key, 'handed', 'open')
return { 'ok', room.worker, int(room.epoch) }
