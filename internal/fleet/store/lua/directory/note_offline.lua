-- Says that a worker is alive, though NATS does not know it just now. It does not renew the lease.
allow_when_full()
local key = P .. 'worker:' .. args.worker
if call('EXISTS', key) == 1 then call('HSET', key, 'offline', int(now)) end
return 0
