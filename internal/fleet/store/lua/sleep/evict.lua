-- Notes that the archive has a sleeping room's state, and removes that from Redis. Replies false if the room has woken since.
allow_when_full()
local sleeper = load_sleeper(args.room)
if not sleeper or sleeper.record.epoch ~= args.epoch then
  if not sleeper then call('ZREM', P .. 'unarchived', args.room) end
  -- It may have ended before the upload did, and its removal from the archive then came too soon.
  if call('EXISTS', P .. 'ended:' .. args.room) == 1 then call('ZADD', P .. 'archive:ended', int(now), args.room) end
  return reply(false)
end
sleeper.archived = true
write_sleeper(args.room, sleeper)
if not SHARDED then delete_state(P .. 'room:' .. args.room) end
-- On a Cluster it stays in the queue until its shard has let go too.
if not SHARDED or args.emptied then call('ZREM', P .. 'unarchived', args.room) end
return reply(true)
