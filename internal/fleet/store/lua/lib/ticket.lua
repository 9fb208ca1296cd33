-- A waiting ticket is a member of its queue, scored by when it expires. It stays there
-- until the script that matches or cancels it, so no crash can lose one.
local TICKET_MS = 30000 -- how long it waits after one of its players last asked about it
local KEEP_TICKET_MS = 2 * 60000 -- how long its record stays after that, to say how it ended

local function load_ticket(id)
  local key = P .. 'ticket:' .. id
  local t = read_fields(key, 'state', 'game', 'pool', 'entry', 'sessions', 'created', 'ended', 'room', 'team', 'party', 'needs')
  if not t.state then return nil end
  t.id = id
  t.key = key
  t.sessions = split(t.sessions)
  if t.state == 'waiting' then
    local expires = tonumber(call('ZSCORE', P .. 'queue:' .. t.pool, t.entry) or '')
    if not expires or expires < now then
      t.state = 'expired'
      t.ended = expires or now
    end
  end
  return t
end

local function ticket_of(session) return load_ticket(call('GET', P .. 'queued:' .. session) or '') end

local function renew_ticket(t)
  call('ZADD', P .. 'queue:' .. t.pool, int(now + TICKET_MS), t.entry)
  call('PEXPIRE', t.key, TICKET_MS + KEEP_TICKET_MS)
  for _, session in ipairs(t.sessions) do call('SET', P .. 'queued:' .. session, t.id, 'PX', TICKET_MS + KEEP_TICKET_MS) end
end

-- Asking after a party's ticket counts as asking about the party: see is_away.
local function note_asked(t, session)
  local party = P .. 'party:' .. t.party
  if t.party ~= '' and call('ZSCORE', party .. ':members', session) then call('HSET', party, 'asked:' .. session, int(now)) end
end

-- The sessions whose ticket or party this script has changed. The caller tells the gateways.
local changed = {}
local function notify(t)
  for _, session in ipairs(t.sessions) do table.insert(changed, session) end
  local party = P .. 'party:' .. t.party
  if t.party ~= '' and call('EXISTS', party) == 1 then call('HINCRBY', party, 'version', 1) end
end

local function close_ticket(t, state)
  t.state = state
  t.ended = now
  call('ZREM', P .. 'queue:' .. t.pool, t.entry)
  call('HSET', t.key, 'state', state, 'ended', int(now), 'room', t.room, 'team', t.team)
  call('PEXPIRE', t.key, KEEP_TICKET_MS)
  notify(t)
end

local function cancel_ticket(t)
  if t and t.state == 'waiting' then close_ticket(t, 'cancelled') end
end

local function describe_ticket(t)
  local waiting = t.state == 'waiting'
  return {
    ID = t.id, State = t.state, Game = t.game, Players = #t.sessions, Room = t.room, Team = t.team,
    WaitedMs = math.max((waiting and now or t.ended) - t.created, 0),
    Queued = waiting and call('ZCARD', P .. 'queue:' .. t.pool) or 0, Needs = waiting and t.needs or 0,
  }
end

local function reply_ticket(t) return reply({ Ticket = describe_ticket(t), Changed = changed }) end
