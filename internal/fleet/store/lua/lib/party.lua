-- A party's members are in the order that they joined. The first who is not away leads.
local AWAY_MS = 7000 -- pages ask about their party every 3 s

-- Returns a session's party, if it has one.
local function party_of(session)
  local id = call('GET', P .. 'member:' .. session)
  local key = id and P .. 'party:' .. id
  if not id or not call('ZSCORE', key .. ':members', session) then return nil end
  return { id = id, key = key, members = call('ZRANGE', key .. ':members', 0, -1) }
end

-- A member is away who has stopped asking about the party. A program need not ask while it
-- plays, so a seat counts as presence unless the member has asked from it.
local function is_away(party, who)
  local f = read_fields(party.key, 'asked:' .. who, 'seen:' .. who)
  local asked, seen = tonumber(f['asked:' .. who] or now), tonumber(f['seen:' .. who] or now)
  if now - asked <= AWAY_MS then return false end
  local _, seat = seat_of(who)
  if not seat then return now - seen > AWAY_MS end -- which is all that a gateway of release 6278f7a notes
  return seat.seen > 0 and asked > seat.issued + AWAY_MS
end

-- Returns the leader and the members after it. The session that asks is not away.
local function leader_first(party, session)
  for i, who in ipairs(party.members) do
    if who == session or not is_away(party, who) then return { unpack(party.members, i) } end
  end
end
