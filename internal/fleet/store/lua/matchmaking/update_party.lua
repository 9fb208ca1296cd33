-- Creates, joins, reads or leaves a session's party. Any change of members cancels its ticket.
local action, session, profile, rating = arg(), arg(), arg(), arg()
local code, guesser, new_id = arg(), arg(), arg()
local largest, absent_ms, keep_ms, ticket_ms = num(), num(), num(), num()

local function changed(party)
  party.members = call('ZRANGE', party.key .. ':members', 0, -1)
  call('HINCRBY', party.key, 'version', 1)
  for _, who in ipairs(party.members) do
    cancel_ticket(ticket_of(who))
    stirred[#stirred + 1] = who
  end
end

local function remove(party, who)
  call('ZREM', party.key .. ':members', who)
  call('HDEL', party.key, 'profile:' .. who, 'rating:' .. who, 'seen:' .. who)
  call('DEL', P .. 'member:' .. who)
  cancel_ticket(ticket_of(who))
  changed(party)
  if #party.members == 0 then call('DEL', P .. 'code:' .. call('HGET', party.key, 'code'), party.key) end
end

local function enter(id)
  local key = P .. 'party:' .. id
  call('ZADD', key .. ':members', call('HINCRBY', key, 'version', 1), session)
  call('SET', P .. 'member:' .. session, id)
  local party = party_of(session)
  changed(party)
  return party
end

local party = party_of(session)
if action == 'leave' then
  if party then remove(party, session) end
  return { 'ok', {}, stirred }
elseif action ~= 'read' and call('EXISTS', P .. 'ban:' .. session) == 1 then
  return { 'banned' }
elseif action == 'create' and not party then
  if not call('SET', P .. 'code:' .. code, 'party:' .. new_id, 'NX') then return { 'code_taken' } end
  call('HSET', P .. 'party:' .. new_id, 'v', 1, 'code', code)
  party = enter(new_id)
elseif action == 'join' and not (party and call('HGET', party.key, 'code') == code) then
  local target, refusal = resolve_code(code, guesser)
  if not target then return refusal end
  local id = string.match(target, '^party:(.*)$')
  if not id or call('EXISTS', P .. target) == 0 then return { 'unknown_code' } end
  if call('ZCARD', P .. target .. ':members') >= largest then return { 'party_full', 'a party has at most ' .. largest .. ' players' } end
  if party then remove(party, session) end
  party = enter(id)
elseif not party then
  return { 'not_found', 'this session is in no party' }
end

call('HSET', party.key, 'profile:' .. session, profile, 'rating:' .. session, rating, 'seen:' .. session, int(now))
-- A member who is playing has no reason to ask after the party.
for _, who in ipairs(party.members) do
  if call('EXISTS', P .. 'session:' .. who) == 1 then
    call('HSET', party.key, 'seen:' .. who, int(now))
  elseif now - tonumber(call('HGET', party.key, 'seen:' .. who)) > absent_ms then
    remove(party, who)
  end
end

local t = ticket_of(session)
if t and t.party ~= party.id then t = nil end
if t and t.state == 'waiting' then renew_ticket(t, ticket_ms) end

local f = call('HMGET', party.key, 'code', 'version')
local described = { f[1], f[2], describe_ticket(t) }
for _, key in ipairs({ party.key, party.key .. ':members', P .. 'code:' .. f[1] }) do call('PEXPIRE', key, keep_ms) end
for _, who in ipairs(party.members) do
  call('PEXPIRE', P .. 'member:' .. who, keep_ms)
  described[#described + 1] = call('HGET', party.key, 'profile:' .. who)
end
return { 'ok', described, stirred }
