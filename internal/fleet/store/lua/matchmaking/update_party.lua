-- Creates, joins, reads or leaves a session's party. Any change of members cancels its ticket.
local MAX_MEMBERS = 16
local ABSENT_MS = 2 * 60000 -- a member who has no seat and does not ask for this long is dropped
local KEEP_PARTY_MS = 2 * 3600000 -- how long a party lasts when nobody asks about it
local action, session = args.action, args.session

local function members_changed(party)
  party.members = call('ZRANGE', party.key .. ':members', 0, -1)
  call('HINCRBY', party.key, 'version', 1)
  for _, who in ipairs(party.members) do
    cancel_ticket(ticket_of(who))
    table.insert(changed, who)
  end
end

local function remove(party, who)
  call('ZREM', party.key .. ':members', who)
  call('HDEL', party.key, 'profile:' .. who, 'rating:' .. who, 'seen:' .. who, 'asked:' .. who)
  call('DEL', P .. 'member:' .. who)
  cancel_ticket(ticket_of(who))
  members_changed(party)
  if #party.members == 0 then call('DEL', P .. 'code:' .. call('HGET', party.key, 'code'), party.key) end
end

local function enter(id)
  local key = P .. 'party:' .. id
  call('ZADD', key .. ':members', call('HINCRBY', key, 'version', 1), session)
  call('SET', P .. 'member:' .. session, id)
  local party = party_of(session)
  members_changed(party)
  return party
end

-- Describes the room in which the leader plays, or has gone to watch.
local function describe_room(party, leader)
  local FOLLOW_MS = 10000
  local room, f = seat_of(leader), read_fields(party.key, 'room', 'spectator', 'went')
  local _, own = seat_of(session)
  local held = room and read_seat(room, session)
  local expected = held and held.seen == 0 and held.deadline >= now and not (own and own.seen > 0)
  local watching = not room and (f.spectator or ''):sub(1, #leader + 1) == leader .. '/'
  if watching and tonumber(call('ZSCORE', P .. 'room:' .. f.room .. ':spectators', f.spectator) or 0) > now then
    room, expected = load_room(f.room), leader ~= session and not own and now - f.went < FOLLOW_MS
  end
  -- A private room in which a member sat before it came to lead is not the party's to know of.
  if not room or room.code ~= '' and room.id ~= f.room then return false end
  return { ID = room.id, Game = room.game, Code = room.code, Watching = watching, Follow = expected or false }
end

local party = party_of(session)
if action == 'leave' then
  if party then remove(party, session) end
  return reply({ Code = '', Version = 0, Ticket = false, Room = false, Members = {}, Changed = changed })
elseif action ~= 'read' and banned(session) then
  return refuse('banned')
elseif action == 'create' and not party then
  if not call('SET', P .. 'code:' .. args.new_code, 'party:' .. args.new_party, 'NX') then return refuse('code_taken') end
  call('HSET', P .. 'party:' .. args.new_party, 'v', 1, 'code', args.new_code)
  party = enter(args.new_party)
elseif action == 'join' and not (party and call('HGET', party.key, 'code') == args.code) then
  local target, refusal = resolve_code(args.code, args.guesser)
  if not target then return refusal end
  local id = string.match(target, '^party:(.*)$')
  if not id or call('EXISTS', P .. target) == 0 then return refuse('unknown_code') end
  if call('ZCARD', P .. target .. ':members') >= MAX_MEMBERS then return refuse('party_full', 'a party has at most ' .. MAX_MEMBERS .. ' players') end
  if party then remove(party, session) end
  party = enter(id)
elseif not party then
  return refuse('not_found', 'this session is in no party')
end

call('HSET', party.key, 'profile:' .. session, args.profile, 'rating:' .. session, args.rating, 'seen:' .. session, int(now), 'asked:' .. session, int(now))
-- A member who is playing has no reason to ask about the party.
for _, who in ipairs(party.members) do
  if call('EXISTS', P .. 'session:' .. who) == 1 then
    call('HSET', party.key, 'seen:' .. who, int(now))
  elseif now - tonumber(call('HGET', party.key, 'seen:' .. who)) > ABSENT_MS then
    remove(party, who)
  end
end

local t = ticket_of(session)
if t and t.party ~= party.id then t = nil end
if t and t.state == 'waiting' then renew_ticket(t) end

local f = read_fields(party.key, 'code', 'version')
for _, key in ipairs({ party.key, party.key .. ':members', P .. 'code:' .. f.code }) do call('PEXPIRE', key, KEEP_PARTY_MS) end
local leading, members = leader_first(party, session), {}
local passed_over = #party.members - #leading
for i, who in ipairs(party.members) do
  call('PEXPIRE', P .. 'member:' .. who, KEEP_PARTY_MS)
  local _, seat = seat_of(who)
  members[(i - 1 - passed_over) % #party.members + 1] = {
    Profile = call('HGET', party.key, 'profile:' .. who), Away = is_away(party, who), Playing = seat and seat.seen > 0 or false,
  }
end
return reply({
  Code = f.code, Version = f.version, Ticket = t and describe_ticket(t) or false, Room = describe_room(party, leading[1]),
  Members = members, Changed = changed,
})
