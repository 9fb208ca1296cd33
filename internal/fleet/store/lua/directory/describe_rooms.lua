-- Describes the rooms in args.ids, or else a page of an index.
local ids = or_empty(args.ids)
if args.index then
  for i, member in ipairs(call('ZRANGEBYLEX', P .. args.index, args.after, args.before, 'LIMIT', 0, args.limit)) do
    ids[i] = string.match(member, ':(.*)$')
  end
end

-- A result outlasts its room's tombstone, which an outage may have kept a gateway from reading.
local function result_of(id)
  local at = call('GET', P .. 'result:' .. id)
  local entry = at and call('XRANGE', P .. 'results', at, at)[1]
  for i = 1, entry and #entry[2] or 0, 2 do
    if entry[2][i] == 'result' then return entry[2][i + 1] end
  end
  return ''
end

local rooms = {}
for i, id in ipairs(ids) do
  local room = load_room(id)
  local sleeper = not room and load_sleeper(id)
  if room then
    rooms[i] = { ID = id, Ended = '', Result = '', Record = {
      ID = id, Game = room.game, Seats = room.seats, Options = call('HGET', room.key, 'options'), Created = room.created,
      Players = count_taken(room), Spectators = call('ZCOUNT', room.key .. ':spectators', int(now), '+inf'),
      Access = room.access, Region = room.region, Owner = describe_owner(room),
      Locked = players_locked(room), SpectatorsLocked = spectators_locked(room),
      Listing = room.listing, Key = call('HGET', room.key, 'key') or '', Asleep = false,
    }, Sleeper = false }
  elseif sleeper then
    rooms[i] = { ID = id, Ended = '', Result = '', Record = false, Sleeper = cjson.encode(sleeper) }
  else
    local ended = call('GET', P .. 'ended:' .. id)
    rooms[i] = { ID = id, Ended = ended or '', Result = ended and '' or result_of(id), Record = false, Sleeper = false }
  end
end
return reply(rooms)
