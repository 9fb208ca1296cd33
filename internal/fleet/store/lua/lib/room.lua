-- A room's record. Three fields are stored under other names, which every release must
-- share: the fence's nonce is "token", max_spectators "watchers", and crashes "strikes".
local function load_room(id)
  local key = P .. 'room:' .. id
  local f = read_fields(key, 'game', 'pool', 'seats', 'created', 'worker', 'epoch', 'token', 'seq',
    'access', 'code', 'alias', 'region', 'teams', 'watchers', 'rating', 'locks')
  if not f.game then return nil end
  return {
    id = id, key = key, game = f.game, pool = f.pool, seats = tonumber(f.seats), created = f.created,
    worker = f.worker, epoch = tonumber(f.epoch), nonce = tonumber(f.token), seq = tonumber(f.seq),
    access = f.access, code = f.code, alias = f.alias, region = f.region, teams = tonumber(f.teams),
    max_spectators = tonumber(f.watchers), rating = f.rating, locks = tonumber(f.locks),
  }
end

-- The two bits of wire.Locks.
local function players_locked(room) return room.locks % 2 == 1 end
local function spectators_locked(room) return room.locks >= 2 end

local function has_bots(game) return cjson.decode(call('HGET', P .. 'games', game) or '{}').bots end

local function count_players(room) return call('HLEN', room.key .. ':seats') end
local function describe_owner(room) return { Worker = room.worker, Epoch = int(room.epoch), Nonce = room.nonce } end

-- Whether the room's fence is above a writer's.
local function deposes(room, fence) return room.epoch > fence.epoch or room.epoch == fence.epoch and room.nonce > fence.nonce end

-- What a room keeps during a trial expires, because release 6278f7a does not remove it with the room.
local function expire_kept(room)
  local KEEP_MS = 24 * 3600000
  call('PEXPIRE', room.key .. ':checkpoint:kept', KEEP_MS)
  call('PEXPIRE', room.key .. ':journal:kept', KEEP_MS)
end

-- Time bounds an epoch from below, so that it still rises when Redis loses writes.
local function next_epoch(room) return math.max(room.epoch + 1, now) end
