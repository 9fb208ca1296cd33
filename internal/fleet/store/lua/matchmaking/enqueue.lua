-- Queues a session, with its party if it leads one. A repeated request finds its ticket.
local session, profile, claimed_rating = arg(), arg(), arg()
local id, game, pool, spec, fresh = arg(), arg(), arg(), arg(), arg()
local largest, default_rating, ttl_ms, most = num(), num(), num(), num()

local party = party_of(session)
local sessions = party and party.members or { session }
if call('EXISTS', P .. 'ban:' .. session) == 1 then return { 'banned' } end
if sessions[1] ~= session then return { 'not_leader' } end
if #sessions > largest then return { 'party_full', 'this game takes parties of at most ' .. largest } end

local old = ticket_of(session)
if old and old.pool == pool and table.concat(old.sessions, ',') == table.concat(sessions, ',') then
  local room, seat = seat_of(session)
  local unused = old.state == 'matched' and room and room.id == old.room and seat.seen == 0
  if unused or old.state == 'waiting' then return { 'ok', describe_ticket(old), stirred } end
end
if call('ZCARD', P .. 'queue:' .. pool) >= most then return { 'overloaded' } end

-- A claimed rating is a number, or an object of numbers by game.
local function rating_of(who, claimed)
  local stored = call('HGET', P .. 'ratings:' .. who, game)
  if stored then return tonumber(stored) end
  local value = claimed ~= '' and cjson.decode(claimed)
  if type(value) == 'table' then value = value[game] end
  return type(value) == 'number' and value or default_rating
end

local key, total, rooms = P .. 'ticket:' .. id, 0, {}
for _, who in ipairs(sessions) do
  local f = who == session and { profile, claimed_rating } or call('HMGET', party.key, 'profile:' .. who, 'rating:' .. who)
  cancel_ticket(ticket_of(who))
  call('HSET', key, 'profile:' .. who, f[1])
  total = total + rating_of(who, f[2])
  rooms[#rooms + 1] = call('HGET', P .. 'session:' .. who, 'room') or nil
end
local t = {
  id = id, key = key, state = 'waiting', game = game, pool = pool, sessions = sessions, created = now,
  room = '', team = '0', party = party and party.id or '',
  entry = table.concat({ id, int(now), #sessions, int(total / #sessions), fresh, table.concat(rooms, ',') }, ':'),
}
call('HSET', key, 'v', 1, 'state', t.state, 'game', game, 'pool', pool, 'entry', t.entry,
  'sessions', table.concat(sessions, ','), 'created', int(now), 'room', '', 'team', 0, 'party', t.party)
renew_ticket(t, ttl_ms)
call('ZADD', P .. 'queues', 'NX', int(now), pool)
call('HSET', P .. 'queues:specs', pool, spec)
stir(t)
return { 'ok', describe_ticket(t), stirred }
