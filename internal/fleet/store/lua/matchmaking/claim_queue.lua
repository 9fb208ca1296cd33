-- Drops the expired tickets of the queue that has been due the longest, and claims it for a
-- lease. A claim only saves work, since match.lua checks every ticket again.
local expired = 0
for _, pool in ipairs(call('ZRANGEBYSCORE', P .. 'queues', '-inf', int(now), 'LIMIT', 0, 100)) do
  expired = expired + call('ZREMRANGEBYSCORE', P .. 'queue:' .. pool, '-inf', '(' .. int(now))
  if call('EXISTS', P .. 'queue:' .. pool) == 1 then
    call('ZADD', P .. 'queues', int(now + args.lease_ms), pool)
    return reply({ Expired = expired, Queue = { Spec = call('HGET', P .. 'queues:specs', pool), Claimed = int(now) } })
  end
  call('ZREM', P .. 'queues', pool)
  call('HDEL', P .. 'queues:specs', pool)
end
return reply({ Expired = expired, Queue = false })
