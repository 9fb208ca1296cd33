-- A party goes where its leader goes. Nobody loses a seat to that: one is held until the member comes for it.

-- Returns the party that a session leads and its other members, if there are any who are not away.
local function led_by(session)
  local party, followers = party_of(session), {}
  local members = party and leader_first(party, session) or {}
  for i = 2, members[1] == session and #members or 0 do
    if not is_away(party, members[i]) then table.insert(followers, members[i]) end
  end
  return members[1] == session and party, followers
end

-- Notes that the leader has gone to a room, where spectator is its name if it watches.
local function note_leader_went(party, room, spectator)
  call('HSET', party.key, 'room', room.id, 'spectator', spectator, 'went', int(now))
  call('HINCRBY', party.key, 'version', 1)
end

-- Holds seats beside the leader, as far as they go. In a private room friends play against each other.
local function hold_seats(party, followers, room, team)
  for _, who in ipairs(followers) do
    local may_enter = room.access ~= 'match' or call('HGET', room.key .. ':matched', who)
    if may_enter and not banned(who) and not refuse_newcomer(room) then
      hold_seat(room, who, pick_team(room, room.access ~= 'private' and team), call('HGET', party.key, 'profile:' .. who))
    end
  end
  note_leader_went(party, room, '')
end
