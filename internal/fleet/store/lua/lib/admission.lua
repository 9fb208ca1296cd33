-- Finding the room that a viewer asks for, and describing its place there.

local function refuse_missing(id, may_return)
  local reason = call('GET', P .. 'ended:' .. id)
  if reason then return refuse('ended', reason) end
  -- For 5 s after Redis starts empty, the room's worker may yet write the room back.
  if may_return and (may_lack_seats() or now - tonumber(call('GET', P .. 'born') or now) < 5000) then return refuse('unavailable') end
  return refuse('unknown_room')
end

-- Returns the room that a request names by id or by code, or else nil and a refusal.
-- Without its code, a private room does not exist.
local function find_room(request)
  local room = request.room ~= '' and load_room(request.room)
  if room and (room.access ~= 'private' or request.inside) then return room end
  if request.room ~= '' and not room then return nil, refuse_missing(request.room, request.resume) end
  if request.code == '' then return nil, refuse('unknown_room') end
  local target, refusal = resolve_code(request.code, request.guesser)
  if not target then return nil, refusal end
  room = room or load_room(string.match(target, '^room:(.*)$') or '')
  if room and room.code == request.code then return room end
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
