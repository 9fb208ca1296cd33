-- A party goes where its leader goes. Nobody loses a seat to that: a member who has one is only told.

-- Returns the party that a session leads and its other members, if there are any.
local function led_by(session)
  local party = party_of(session)
  local members = party and leader_first(party, session)
  if not party or members[1] ~= session or #members == 1 then return nil, {} end
  return party, { unpack(members, 2) }
end

-- Notes that the leader has gone to a room, where spectator is its name if it watches.
local function note_leader_went(party, room, spectator)
  call('HSET', party.key, 'room', room.id, 'spectator', spectator, 'went', int(now))
  call('HINCRBY', party.key, 'version', 1)
end

-- Reserves seats beside the leader, as far as they go. In a private room friends play against each other.
local function seat_followers(party, followers, room, team)
  for _, who in ipairs(being_repaired() and {} or followers) do
    local may_enter = room.access ~= 'match' or call('HGET', room.key .. ':matched', who)
    if may_enter and not seat_of(who) and not banned(who) and not refuse_newcomer(room) then
      take_seat(room, who, {
        issued = next_generation(), seen = 0, deadline = now + args.reserve_ms,
        team = pick_team(room, room.access ~= 'private' and team), profile = call('HGET', party.key, 'profile:' .. who),
      })
    end
  end
  note_leader_went(party, room, '')
end
