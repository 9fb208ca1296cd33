-- Describes a page of a room index, or the given rooms if the index is empty.
local index, after, limit = arg(), arg(), num()
local ids = {}
if index ~= '' then
  for i, member in ipairs(call('ZRANGEBYLEX', P .. index, after, '+', 'LIMIT', 0, limit)) do
    ids[i] = string.match(member, ':(.*)$')
  end
end
while more() do ids[#ids + 1] = arg() end

local rows = {}
for i, id in ipairs(ids) do
  local room = load_room(id)
  if room then
    rows[i] = {
      id, room.game, int(room.seats), call('HGET', room.key, 'options'), room.created,
      room.worker, int(room.epoch), int(room.token),
      int(call('HLEN', room.key .. ':seats')), int(call('ZCOUNT', room.key .. ':spectators', int(now), '+inf')),
      room.access, room.region, int(room.locks),
    }
  else
    rows[i] = { id, call('GET', P .. 'ended:' .. id) or '' }
  end
end
return rows
