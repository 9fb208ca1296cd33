-- Removes dead workers, assigns orphans to live ones, and ends rooms that are empty or
-- that no worker came for. Replies with a list of the changes.
local BATCH = 200
local FORGET_GAME_MS = 10 * 60000 -- how long a game stays listed after its last worker has gone

local changes = {}
local function note(kind, id, worker, epoch, reason)
  table.insert(changes, { Kind = kind, Room = id, Owner = { Worker = worker, Epoch = int(epoch), Nonce = 0 }, Reason = reason or false })
end

if args.enforce_timeouts then
  for _, worker in ipairs(call('ZRANGEBYSCORE', P .. 'workers', '-inf', '(' .. int(now), 'LIMIT', 0, BATCH)) do
    note('died', '', worker, 0)
    remove_worker(worker)
  end
  for _, id in ipairs(call('ZRANGEBYSCORE', P .. 'empty', '-inf', int(now - args.empty_ms), 'LIMIT', 0, BATCH)) do
    local room = load_room(id)
    note('emptied', id, room and room.worker or '', 0, args.emptied)
    remove_room(id, room, args.emptied)
  end
end

local games = call('ZRANGE', P .. 'games:seen', 0, -1, 'WITHSCORES')
for i = 1, #games, 2 do
  local game, last_hosted = games[i], tonumber(games[i + 1])
  local orphans = call('ZRANGE', P .. 'orphans:' .. game, 0, BATCH - 1, 'WITHSCORES')
  for j = 1, #orphans, 2 do
    local id, orphaned = orphans[j], tonumber(orphans[j + 1])
    local room = load_room(id)
    local target = newest_host(game, '', room and room.region or '')
    if not target and not (args.enforce_timeouts and now - orphaned > args.wait_ms) then break end
    if not room then
      call('ZREM', P .. 'orphans:' .. game, id)
    elseif target then
      target.rooms = target.rooms + 1
      assign(room, target.id, next_epoch(room), 0)
      note('placed', id, target.id, room.epoch)
    else
      note('abandoned', id, '', 0, args.abandoned)
      remove_room(id, room, args.abandoned)
    end
  end
  if args.enforce_timeouts and #orphans == 0 and now - last_hosted > FORGET_GAME_MS then
    call('HDEL', P .. 'games', game)
    call('ZREM', P .. 'games:seen', game)
  end
end
return reply(changes)
