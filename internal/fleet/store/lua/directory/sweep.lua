-- Removes dead workers, assigns orphans to live ones, and ends rooms that are empty or
-- that no worker came for.
local BATCH = 200
local FORGET_GAME_MS = 10 * 60000 -- how long a game stays listed after its last worker has gone

allow_when_full()
advance_clock()
local late, rewound_at = sweep_is_late(), tonumber(clock.rewound or 0)
local trusted = now - rewound_at >= args.write_back_ms
local enforce = args.enforce_timeouts and trusted and not late

local changes, unknown = {}, {}
local function note(kind, id, worker, epoch, reason, evidence)
  table.insert(changes, {
    Kind = kind, Room = id, Owner = { Worker = worker, Epoch = int(epoch), Nonce = 0 }, Reason = reason or false, Evidence = evidence or '',
  })
end

local function declare_dead(worker, evidence)
  note('died', '', worker, 0, nil, evidence)
  remove_worker(worker)
end

for _, ended in ipairs(or_empty(args.ended)) do
  local room = load_room(ended.id)
  if room then
    note('ended_again', room.id, room.worker, 0, ended.reason)
    remove_room(room.id, room, ended.reason)
  end
end

-- A worker that the bus has lost is dead unless Redis still hears from it. It saves ten times a second
-- while its rooms play, and five times a lease it either renews or says that it is offline.
local function still_writes(missing, expires)
  local f = read_fields(P .. 'worker:' .. missing.id, 'offline', 'saved')
  local recently = now - args.lease_ms * 0.28
  if tonumber(f.offline or 0) > recently then return true end
  if missing.gone then return now - (f.saved or 0) < args.saves_within_ms end
  return expires - args.lease_ms > recently
end

for _, missing in ipairs(trusted and not late and or_empty(args.missing) or {}) do
  local expires = call('ZSCORE', P .. 'workers', missing.id)
  if not expires then
    table.insert(unknown, missing.id)
  elseif not still_writes(missing, expires) then
    declare_dead(missing.id, missing.gone and 'gone' or 'silent')
  end
end

-- Spectators keep a room that is private or has bots, for a while. One who has just gone may be
-- reconnecting, or may be a host who is sending the link from another app.
local function kept_by_spectators(room)
  local RETURN_MS = { public = 10000, match = 10000, private = 5 * 60000 }
  if crowded() or room.access ~= 'private' and not has_bots(room.game) then return false end
  if call('ZCOUNT', room.key .. ':spectators', int(now), '+inf') > 0 then call('HSET', room.key, 'watched', int(now)) end
  call('HSETNX', room.key, 'unplayed', int(now - args.empty_ms))
  local f = read_fields(room.key, 'watched', 'unplayed')
  local watched, unplayed = tonumber(f.watched or 0), tonumber(f.unplayed)
  return now - unplayed < args.watched_ms and now - watched < RETURN_MS[room.access] and watched >= unplayed - args.empty_ms
end

if enforce then
  for _, worker in ipairs(call('ZRANGEBYSCORE', P .. 'workers', '-inf', '(' .. int(now), 'LIMIT', 0, BATCH)) do
    declare_dead(worker, 'lease')
  end
  for _, id in ipairs(call('ZRANGEBYSCORE', P .. 'empty', '-inf', int(now - args.empty_ms), 'LIMIT', 0, BATCH)) do
    local room = load_room(id)
    if room and kept_by_spectators(room) then
      call('ZADD', P .. 'empty', int(now), id) -- to be looked at again
    else
      note('emptied', id, room and room.worker or '', 0, args.emptied)
      remove_room(id, room, args.emptied)
    end
  end
end

local games = trusted and call('ZRANGE', P .. 'games:seen', 0, -1, 'WITHSCORES') or {}
for i = 1, #games, 2 do
  local game, last_hosted = games[i], tonumber(games[i + 1])
  local orphans = call('ZRANGE', P .. 'orphans:' .. game, 0, BATCH - 1, 'WITHSCORES')
  for j = 1, #orphans, 2 do
    local id, orphaned = orphans[j], tonumber(orphans[j + 1])
    local room = load_room(id)
    local target = room and next_host(room, '', call('HGET', room.key, 'handed') ~= 'open')
    if not room then
      call('ZREM', P .. 'orphans:' .. game, id)
    elseif target then
      target.rooms = target.rooms + 1
      assign(room, target.id, next_epoch(room), 0)
      note('placed', id, target.id, room.epoch)
    elseif enforce and now - orphaned > args.wait_ms then
      note('abandoned', id, '', 0, args.abandoned)
      remove_room(id, room, args.abandoned)
    elseif not best_host(game, function() return { 0 } end) then
      break
    end
  end
  if enforce and #orphans == 0 and now - last_hosted > FORGET_GAME_MS then
    call('HDEL', P .. 'games', game)
    call('ZREM', P .. 'games:seen', game)
  end
end
return reply({ Changes = changes, Unknown = unknown, Stamp = int(now), Late = late, Rewound = args.stamp > 0 and rewound_at > args.stamp })
