-- A gateway's report: (room, member, present) for each spectator.
local deadline = int(now + num())
local exists = {}
while more() do
  local key, member, present = P .. 'room:' .. arg(), arg(), arg() == '1'
  if exists[key] == nil then exists[key] = call('EXISTS', key) == 1 end
  if present and exists[key] then
    call('ZADD', key .. ':spectators', deadline, member)
  else
    call('ZREM', key .. ':spectators', member)
  end
end
return 0
