-- Fails as the other scripts would on a Redis that is restricted, full or read-only, and
-- changes nothing. It runs without base.lua, which an ACL may stop at its first command.
local key = ARGV[1] .. 'probe' -- never exists

-- Every command that rooms need, with its least number of arguments.
local commands = {
  [0] = 'TIME',
  'DEL EXISTS GET HGETALL HKEYS HLEN HVALS INCR SCARD SMEMBERS ZCARD',
  'HDEL HGET HMGET PEXPIRE RENAME RPUSH SADD SET SETNX SREM ZREM ZSCORE',
  'HINCRBY HSET HSETNX LRANGE XRANGE ZADD ZCOUNT ZLEXCOUNT ZRANGE ZRANGEBYLEX ZRANGEBYSCORE ZREMRANGEBYSCORE ZREVRANGE',
  'XADD',
}

if redis.acl_check_cmd then -- miniredis has no ACLs
  local arguments = { key, key, key, key }
  for count = 0, #commands do
    for name in string.gmatch(commands[count], '%u+') do
      if not redis.acl_check_cmd(name, unpack(arguments, 1, count)) then
        -- Only the call gives Redis's own words, and before 7.2 they do not name the command.
        return redis.error_reply(redis.pcall(name, unpack(arguments, 1, count)).err .. ' (' .. name .. ')')
      end
    end
  end
end

-- Redis refuses a write before it looks for the key.
redis.call('SET', key, '', 'XX')
return 1
