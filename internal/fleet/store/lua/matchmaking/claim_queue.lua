-- Claims the queue that has been due the longest, until a lease from now, after
-- expiring its tickets. A claim only saves work: match checks every ticket again.
local lease_ms = num()
local expired = 0
for _, pool in ipairs(call('ZRANGEBYSCORE', P .. 'queues', '-inf', int(now), 'LIMIT', 0, 100)) do
  expired = expired + call('ZREMRANGEBYSCORE', P .. 'queue:' .. pool, '-inf', '(' .. int(now))
  if call('EXISTS', P .. 'queue:' .. pool) == 1 then
    call('ZADD', P .. 'queues', int(now + lease_ms), pool)
    return { int(expired), int(now), pool, call('HGET', P .. 'queues:specs', pool) }
  end
  call('ZREM', P .. 'queues', pool)
  call('HDEL', P .. 'queues:specs', pool)
end
return { int(expired) }
