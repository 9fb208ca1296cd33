-- On a Cluster, stands in for a worker's saves, which do not come here. Replies with how many
-- beats there have been, from which the worker can tell that the directory has lost writes.
allow_when_full()
local key = P .. 'beats:' .. args.worker
note_saved(args.worker)
local beats = call('INCR', key)
call('PEXPIRE', key, 3600000)
return reply(beats)
