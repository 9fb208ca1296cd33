-- On a Cluster, stands in for a worker's saves, which do not come here. Replies with the number
-- of its last beat, from which the worker can tell that the directory has lost writes.
allow_when_full()
local key = P .. 'beats:' .. args.worker
note_write(args.worker, args.stored, args.stored)
local last = call('GET', key)
note_saved(args.worker)
call('SET', key, args.number, 'PX', 3600000)
return reply(last or 0)
