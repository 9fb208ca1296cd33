-- Tickets. A waiting one is an entry of its queue, scored by when it expires. It stays
-- there until the script that matches or cancels it, so no crash can lose one.
-- Records outlive their place in the queue, so that players can learn how it ended.
local KEEP_TICKET_MS = 120000

local function load_ticket(id)
  local key = P .. 'ticket:' .. id
  local f = call('HMGET', key, 'state', 'game', 'pool', 'entry', 'sessions', 'created', 'ended', 'room', 'team', 'party')
  if not f[1] then return nil end
  local t = {
    id = id, key = key, state = f[1], game = f[2], pool = f[3], entry = f[4], sessions = {},
    created = tonumber(f[6]), ended = tonumber(f[7]), room = f[8], team = f[9], party = f[10],
  }
  for session in string.gmatch(f[5], '[^,]+') do t.sessions[#t.sessions + 1] = session end
  if t.state == 'waiting' then
    local expires = tonumber(call('ZSCORE', P .. 'queue:' .. t.pool, t.entry) or '')
    if not expires or expires < now then t.state, t.ended = 'expired', expires or now end
  end
  return t
end

local function ticket_of(session) return load_ticket(call('GET', P .. 'queued:' .. session) or '') end

local function renew_ticket(t, ttl_ms)
  call('ZADD', P .. 'queue:' .. t.pool, int(now + ttl_ms), t.entry)
  call('PEXPIRE', t.key, int(ttl_ms + KEEP_TICKET_MS))
  for _, session in ipairs(t.sessions) do call('SET', P .. 'queued:' .. session, t.id, 'PX', int(ttl_ms + KEEP_TICKET_MS)) end
end

-- The sessions that should look again, for the caller to tell the gateways.
local stirred = {}
local function stir(t)
  for _, session in ipairs(t.sessions) do stirred[#stirred + 1] = session end
  local party = P .. 'party:' .. t.party
  if t.party ~= '' and call('EXISTS', party) == 1 then call('HINCRBY', party, 'version', 1) end
end

local function close_ticket(t, state)
  t.state, t.ended = state, now
  call('ZREM', P .. 'queue:' .. t.pool, t.entry)
  call('HSET', t.key, 'state', state, 'ended', int(now), 'room', t.room, 'team', t.team)
  call('PEXPIRE', t.key, KEEP_TICKET_MS)
  stir(t)
end

local function cancel_ticket(t)
  if t and t.state == 'waiting' then close_ticket(t, 'cancelled') end
end

local function describe_ticket(t)
  if not t then return {} end
  local waiting = t.state == 'waiting'
  return {
    t.id, t.state, t.game, int(#t.sessions), int((waiting and now or t.ended) - t.created),
    int(waiting and call('ZCARD', P .. 'queue:' .. t.pool) or 0), t.room, t.team,
  }
end
