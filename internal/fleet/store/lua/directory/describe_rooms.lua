-- Describes the rooms in args.ids, or else a page of an index.
local ids = or_empty(args.ids)
if args.index then
  for i, member in ipairs(call('ZRANGEBYLEX', P .. args.index, args.after, '+', 'LIMIT', 0, args.limit)) do
    ids[i] = string.match(member, ':(.*)$')
  end
end

local rooms = {}
for i, id in ipairs(ids) do
  local room = load_room(id)
  if room then
    rooms[i] = { ID = id, Ended = '', Record = {
      ID = id, Game = room.game, Seats = room.seats, Options = call('HGET', room.key, 'options'), Created = room.created,
      Players = count_players(room), Spectators = call('ZCOUNT', room.key .. ':spectators', int(now), '+inf'),
      Access = room.access, Region = room.region, Owner = describe_owner(room),
      Locked = players_locked(room), SpectatorsLocked = spectators_locked(room),
    } }
  else
    rooms[i] = { ID = id, Ended = call('GET', P .. 'ended:' .. id) or '', Record = false }
  end
end
return reply(rooms)
