-- Ends a room that has no worker, for an operator. If its rules must hear of that, it only starts to close.
allow_when_full()
local room, sleeper = load_room(args.room), load_sleeper(args.room)
if not room and not sleeper then return refuse_missing(args.room) end
if room and (room.worker ~= '' or args.delete) then return refuse('unavailable', 'the room is awake') end
if args.delete or not (room and room.closes or sleeper and hears_of_its_end(sleeper)) then
  remove_room(args.room, room, args.reason)
elseif room then
  start_closing(room, args.closing)
else
  sleeper.record.closing = sleeper.record.closing or args.closing
  write_sleeper(args.room, sleeper)
  call('ZADD', P .. 'due', 0, args.room)
end
return reply(true)
