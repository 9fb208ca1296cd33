-- Returns the commands that would fill an empty server with all that this one holds.
local call, commands = redis.call, {}
local function add(...) commands[#commands + 1] = { ... } end

for _, key in ipairs(call('KEYS', '*')) do
  local kind = call('TYPE', key)
  kind = kind.ok or kind
  if kind == 'string' then
    add('SET', key, call('GET', key))
  elseif kind == 'hash' then
    local all = call('HGETALL', key)
    for i = 1, #all, 2 do add('HSET', key, all[i], all[i + 1]) end
  elseif kind == 'list' then
    for _, item in ipairs(call('LRANGE', key, 0, -1)) do add('RPUSH', key, item) end
  elseif kind == 'set' then
    for _, item in ipairs(call('SMEMBERS', key)) do add('SADD', key, item) end
  elseif kind == 'zset' then
    local all = call('ZRANGE', key, 0, -1, 'WITHSCORES')
    for i = 1, #all, 2 do add('ZADD', key, all[i + 1], all[i]) end
  elseif kind == 'stream' then
    for _, entry in ipairs(call('XRANGE', key, '-', '+')) do add('XADD', key, entry[1], unpack(entry[2])) end
  end
  local left = call('PTTL', key)
  if left > 0 then add('PEXPIRE', key, string.format('%.0f', left)) end
end
return commands
