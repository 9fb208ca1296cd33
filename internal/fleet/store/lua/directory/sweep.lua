-- Buries dead workers, rehomes orphans and ends rooms that are empty or that no
-- worker came for. Replies with (what, id, worker, epoch) for each change.
local judge, empty_ms, wait_ms, forget_ms = arg() == '1', num(), num(), num()
local empty_reason, abandoned_reason, tombstone_ms = arg(), arg(), arg()
local batch = 200
local changes = {}
local function note(what, id, worker, epoch) changes[#changes + 1] = { what, id, worker, int(epoch) } end

if judge then
  for _, id in ipairs(call('ZRANGEBYSCORE', P .. 'workers', '-inf', '(' .. int(now), 'LIMIT', 0, batch)) do
    note('died', '', id, 0)
    remove_worker(id)
  end
  for _, id in ipairs(call('ZRANGEBYSCORE', P .. 'empty', '-inf', int(now - empty_ms), 'LIMIT', 0, batch)) do
    local room = load_room(id)
    note('emptied', id, room and room.worker or '', 0)
    remove_room(id, room, empty_reason, tombstone_ms)
  end
end

local games = call('ZRANGE', P .. 'games:seen', 0, -1, 'WITHSCORES')
for i = 1, #games, 2 do
  local game, key = games[i], P .. 'orphans:' .. games[i]
  local orphans = call('ZRANGE', key, 0, batch - 1, 'WITHSCORES')
  for j = 1, #orphans, 2 do
    local id, room = orphans[j], load_room(orphans[j])
    local target = newest_host(game, '', room and room.region or '')
    local expired = judge and now - tonumber(orphans[j + 1]) > wait_ms
    if not target and not expired then break end
    if not room then
      call('ZREM', key, id)
    elseif target then
      target.rooms = target.rooms + 1
      bind(room, target.id, next_epoch(room), 0)
      note('placed', id, target.id, room.epoch)
    else
      note('abandoned', id, '', 0)
      remove_room(id, room, abandoned_reason, tombstone_ms)
    end
  end
  if judge and #orphans == 0 and now - tonumber(games[i + 1]) > forget_ms then
    call('HDEL', P .. 'games', game)
    call('ZREM', P .. 'games:seen', game)
  end
end
return changes
