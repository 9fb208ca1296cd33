-- Describes every registered worker.
local rows = {}
local leases = call('ZRANGE', P .. 'workers', 0, -1, 'WITHSCORES')
for i = 1, #leases, 2 do
  local key = P .. 'worker:' .. leases[i]
  local f = call('HMGET', key, 'host', 'slots', 'started', 'draining', 'games', 'builds', 'region')
  if f[1] then
    local alive = tonumber(leases[i + 1]) >= now and '1' or '0'
    rows[#rows + 1] = { leases[i], f[1], f[2], f[3], f[4], f[5], f[6], int(call('SCARD', key .. ':rooms')), alive, f[7] }
  end
end
return rows
