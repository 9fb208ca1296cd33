-- Finds or makes a room, and reserves a seat in it. The session gives up any other seat,
-- and brings the party that it leads.
local session, request, spec = args.session, args.request, args.spec
if banned(session) then return refuse('banned') end
local current, seat = seat_of(session)
local party, followers = led_by(session)
local avoid = or_empty(request.avoid)

local aliased, alias_refusal = find_alias(spec)
if alias_refusal then return alias_refusal end

-- Whether the request leads to the seat that the session already has.
local function returning()
  if spec.alias ~= '' then return aliased and current.id == aliased.id end
  if request.create then -- only a repeated request does
    local unshared = count_players(current) == 1 or party and call('HGET', party.key, 'room') == current.id and count_players(current) <= 1 + #followers
    return current.pool == spec.pool and current.access == spec.access and seat.seen == 0 and unshared
  end
  if request.room ~= '' then return current.id == request.room or came_from(session, request.room) or request.resume and came_through(session, request.room) end
  if request.code ~= '' then return current.code == request.code end
  local awaits_rollback = current.worker == '' and load_releases(current).failed ~= ''
  return current.pool == spec.pool and current.access == 'public' and not awaits_rollback and not contains(avoid, current.id)
end

-- Whether a room with nobody else in it has turned this quick join away, as a new room would too.
local function refused_by_empty_room()
  for _, id in ipairs(avoid) do
    local room = load_room(id)
    if room and count_players(room) == (read_seat(room, session) and 1 or 0) then return true end
  end
end

-- Returns the seat that is held or kept for the session in a room, if one is. It needs no other that is free.
local function held_in(room)
  local held, kept = read_seat(room, session), kept_team(room, session)
  return kept and { team = kept } or held and held.seen == 0 and not players_locked(room) and held
end

local function refuse_session(room)
  if not held_in(room) then return refuse_newcomer(room) end
  if room.worker == '' then return refuse('unavailable') end
end

-- Returns the room in which a seat is held beside the session's leader, if this quick join may lead there.
local function leaders_room()
  local own = party_of(session)
  local room = own and load_room(call('HGET', own.key, 'room') or '')
  return room and room.pool == spec.pool and room.access == 'public' and not contains(avoid, room.id) and held_in(room) and room.worker ~= '' and room
end

-- Makes a room, unless the session or its address has made too many in this minute.
local function make_room()
  if not args.client_rooms then return nil, refuse('unknown_room', "there is no such room, and only the game's backend makes them") end
  local sleeping = call('ZLEXCOUNT', P .. 'asleep', '(' .. spec.game .. ':', '(' .. spec.game .. ';')
  if sleeping > 0 and sleeping >= args.max_sleeping then return nil, refuse('fleet_full', 'the game has as many sleeping rooms as the fleet keeps') end
  local over = refuse_over_quota(session, request)
  if over then return nil, over end
  local room, refusal = place_new_room(args.new_room, spec, args.spare_share, request)
  if room then charge_quota(session, request) end
  return room, refusal
end

-- Ends a room that was made for a reservation, if its maker has gone elsewhere before anyone came. Returns why.
local function end_if_unused(room)
  if room.access == 'direct' or room.keep > 0 or room.closes then return false end
  if not call('HGET', room.key, 'unused') or seat.seen > 0 or count_players(room) > 0 or room.occupied then return false end
  remove_room(room.id, room, args.unused)
  return args.unused
end

-- Whether the room that a resume names is there, awake or asleep, and keeps no seat for the session.
local function seat_is_gone()
  local room, sleeper = load_room(request.room), load_sleeper(request.room)
  return room and not kept_team(room, session) or sleeper and not or_empty(sleeper.kept)[session]
end

local stays = current and returning()
local room, refusal, matched_team
if stays and request.resume and current.id ~= request.room and being_repaired() then
  return refuse('unavailable') -- the player may have come back to the first room in writes that Redis has lost
elseif stays then
  allow_when_full()
  room = current
elseif current and request.replaces ~= '' and request.replaces ~= int(seat.issued) then
  return refuse('seated', int(seat.issued))
elseif request.resume and not current and being_repaired() and call('EXISTS', P .. 'ended:' .. request.room) == 1 then
  return refuse('unavailable') -- that room may have sent the player on in writes that Redis has lost
elseif request.room ~= '' or request.code ~= '' then
  local ended = request.resume and not current and not being_repaired() and ended_after(session, request.room)
  if ended then return refuse_missing(ended) end
  if request.resume and seat_is_gone() then return refuse(may_lack_seats() and 'unavailable' or 'seat_lost') end
  room, refusal = find_room(request)
  if not room then return refusal end
  if room.access == 'match' then
    matched_team = tonumber(call('HGET', room.key .. ':matched', session) or '')
    if not matched_team then return refuse('room_locked', 'the seats of this room go to tickets') end
  end
  refusal = refuse_session(room)
  if refusal then return refusal end
  if not held_in(room) and not matched_team and not takes_players(room.worker) then return refuse('fleet_full', "the room's worker is overloaded") end
elseif aliased then
  room, refusal = aliased, refuse_session(aliased)
  if refusal then return refusal end
else
  if spec.code ~= '' and call('EXISTS', P .. 'code:' .. spec.code) == 1 then return refuse('code_taken') end
  room = not request.create and spec.alias == '' and not request.only_new and (leaders_room() or fullest_open_room(spec, 1 + #followers, avoid))
  if not room and refused_by_empty_room() then return refuse('room_full') end
  if not room then room, refusal = make_room() end
  if not room then return refusal end
end

local generation, left = next_generation(seat), nil
if not stays then
  if current then
    left = leave_room(current, session, generation - 1)
    left.Ended = end_if_unused(current)
  end
  local held = held_in(room)
  seat = { seen = 0, team = held and held.team or pick_team(room, matched_team), profile = args.profile }
end
if room.id == args.new_room and request.reservation then
  call('HSET', room.key, 'unused', 1)
elseif not (stays and request.reservation) then
  call('HDEL', room.key, 'unused')
end
seat.issued = generation
seat.deadline = now + args.reserve_ms
take_seat(room, session, seat)
if not request.resume then
  call('HDEL', P .. 'session:' .. session, 'resumed')
  if seat.seen > 0 and not players_locked(room) then note_rejoin(session, generation, args.profile) end
elseif seat.seen > 0 then
  call('HSET', P .. 'session:' .. session, 'resumed', int(seat.seen)) -- see reseat in write.lua
end
local brings_party = party and (not stays or request.room == '' and request.code == '')
if brings_party then hold_seats(party, followers, room, seat.team) end
reindex(room)
return reply_place(room, seat, left, brings_party and followers)
