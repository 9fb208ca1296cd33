-- Finding the room that a viewer asks for, and describing its place there.

-- Whether the caller's archive may have rooms that Redis does not know of.
local function archive_unread() return args.archive and call('EXISTS', P .. 'archive:indexed') == 0 end
local UNREAD = 'the list of sleeping rooms is being read from the archive'
local UNSURE = 'Redis has just started, and may not know of every room yet'

-- A session, and its address, may make or wake only so many rooms in a minute.
local function quotas_of(session, request)
  local own = { key = P .. 'made:' .. session, most = args.rooms_per_session }
  return { own, request.address ~= '' and { key = P .. 'made:@' .. request.address, most = request.rooms_per_address } or nil }
end

local function refuse_over_quota(session, request)
  for _, quota in ipairs(quotas_of(session, request)) do
    if tonumber(call('GET', quota.key) or 0) >= quota.most then return refuse('rate_limited', 'too many new rooms: wait a minute') end
  end
end

local function charge_quota(session, request)
  for _, quota in ipairs(quotas_of(session, request)) do
    if call('INCR', quota.key) == 1 then call('PEXPIRE', quota.key, 60000) end
  end
end

local function refuse_missing(id, may_return)
  local reason = call('GET', P .. 'ended:' .. id)
  if reason then return refuse('ended', reason) end
  if call('EXISTS', P .. 'sleep:' .. id) == 1 then return refuse('asleep', id) end
  if archive_unread() then return refuse('unavailable', UNREAD) end
  -- For 5 s after Redis starts empty, the room's worker may yet write the room back.
  if may_return and (may_lack_seats() or now - tonumber(call('GET', P .. 'born') or now) < REPAIR_MS) then return refuse('unavailable') end
  return refuse('unknown_room')
end

local function unless_closing(room)
  if room.closing then return nil, refuse('ended', cjson.encode(cjson.decode(room.closing).reason)) end
  return room
end

-- Returns the room that has a spec's alias, or else nil and perhaps a refusal. Without one, the caller may make it.
-- A game's own key gets no second room while the first is closing, or may be one that Redis has lost.
local function find_alias(spec)
  local id = spec.alias ~= '' and call('GET', P .. 'alias:' .. spec.alias)
  local room = id and load_room(id)
  if room and room.closing then return nil, refuse('unavailable', 'the last room with that key is still closing') end
  if room or spec.alias == '' then return room end
  if id and call('EXISTS', P .. 'sleep:' .. id) == 1 then return nil, refuse('asleep', id) end
  if spec.key ~= '' and archive_unread() then return nil, refuse('unavailable', UNREAD) end
  if spec.key ~= '' and may_lack_rooms() then return nil, refuse('unavailable', UNSURE) end
end

-- Returns the room that a request names by id or by code, or else nil and a refusal.
-- Without its code, a private room does not exist.
local function find_room(request)
  local room = request.room ~= '' and load_room(request.room)
  if room and (room.access ~= 'private' or request.inside) then return unless_closing(room) end
  local sleeper = request.room ~= '' and not room and load_sleeper(request.room)
  if sleeper and sleeper.record.access == 'private' and request.code == '' then return nil, refuse('unknown_room') end
  if request.room ~= '' and not room then return nil, refuse_missing(request.room, request.resume) end
  if request.code == '' then return nil, refuse('unknown_room') end
  local target, refusal = resolve_code(request.code, request.guesser)
  if not target then return nil, refusal end
  local id = string.match(target, '^room:(.*)$') or ''
  room = room or load_room(id)
  if room and room.code == request.code then return unless_closing(room) end
  if not room and call('EXISTS', P .. 'sleep:' .. id) == 1 then return nil, refuse('asleep', id) end
  return nil, refuse('unknown_code')
end

-- A spectator has no seat. Left describes a seat that was given up for this one, if any.
-- Followers are the members of a party whose leader this is.
local function reply_place(room, seat, left, followers)
  seat = seat or { issued = 0, team = 0, profile = '{}' }
  return reply({
    Room = room.id, Game = room.game, Code = room.code, Owner = describe_owner(room), Created = room.id == args.new_room,
    Generation = int(seat.issued), Team = seat.team, Profile = seat.profile, Left = left or false, Changed = followers or {},
  })
end
