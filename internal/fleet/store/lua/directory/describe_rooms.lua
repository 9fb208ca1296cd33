-- Describes the rooms in args.ids, or else a page of an index.
local ids = or_empty(args.ids)
if args.index then
  for i, member in ipairs(call('ZRANGEBYLEX', P .. args.index, args.after, args.before, 'LIMIT', 0, args.limit)) do
    ids[i] = string.match(member, ':(.*)$')
  end
end

local rooms = {}
for i, id in ipairs(ids) do
  local room = load_room(id)
  local sleeper = not room and load_sleeper(id)
  if room then
    rooms[i] = { ID = id, Ended = '', Record = {
      ID = id, Game = room.game, Seats = room.seats, Options = call('HGET', room.key, 'options'), Created = room.created,
      Players = count_taken(room), Spectators = call('ZCOUNT', room.key .. ':spectators', int(now), '+inf'),
      Access = room.access, Region = room.region, Owner = describe_owner(room),
      Locked = players_locked(room), SpectatorsLocked = spectators_locked(room),
      Listing = room.listing, Key = call('HGET', room.key, 'key') or '', Asleep = false,
    }, Sleeper = false }
  elseif sleeper then
    rooms[i] = { ID = id, Ended = '', Record = false, Sleeper = cjson.encode(sleeper) }
  else
    rooms[i] = { ID = id, Ended = call('GET', P .. 'ended:' .. id) or '', Record = false, Sleeper = false }
  end
end
return reply(rooms)
