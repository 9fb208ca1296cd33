-- Returns the first ids of a sorted set whose time has come, and puts them off so that no other caller takes them meanwhile.
allow_when_full()
local key = P .. args.queue
local ids = call('ZRANGEBYSCORE', key, '-inf', int(now), 'LIMIT', 0, args.limit)
for _, id in ipairs(ids) do call('ZADD', key, int(now + args.retry_ms), id) end
return reply({ IDs = ids, Now = int(now) })
