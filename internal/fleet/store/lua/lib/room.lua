-- A room's record. Three fields are stored under other names, which every release must
-- share: the fence's nonce is "token", max_spectators "watchers", and crashes "strikes".
local function load_room(id)
  local key = P .. 'room:' .. id
  local f = read_fields(key, 'game', 'pool', 'seats', 'created', 'worker', 'epoch', 'token', 'seq',
    'access', 'code', 'alias', 'region', 'teams', 'watchers', 'rating', 'locks', 'listing', 'keep', 'closes', 'closing', 'track', 'share', 'occupied')
  if not f.game then return nil end
  return {
    id = id, key = key, game = f.game, pool = f.pool, seats = tonumber(f.seats), created = f.created,
    worker = f.worker, epoch = tonumber(f.epoch), nonce = tonumber(f.token), seq = tonumber(f.seq),
    access = f.access, code = f.code, alias = f.alias, region = f.region, teams = tonumber(f.teams),
    max_spectators = tonumber(f.watchers), rating = f.rating, locks = tonumber(f.locks),
    listing = f.listing or '', keep = tonumber(f.keep or 0), closes = f.closes == '1', closing = f.closing,
    track = f.track or STABLE, share = tonumber(f.share or ''), occupied = f.occupied == '1',
  }
end

-- The two bits of wire.Locks.
local function players_locked(room) return room.locks % 2 == 1 end
local function spectators_locked(room) return room.locks >= 2 end

local function has_bots(game) return cjson.decode(call('HGET', P .. 'games', game) or '{}').bots end

local function count_players(room) return call('HLEN', room.key .. ':seats') end
-- A game may keep a seat for a player who is away, and who may sit elsewhere meanwhile. That hash gives its team.
local function count_taken(room) return count_players(room) + call('HLEN', room.key .. ':kept') end
local function kept_team(room, session) return tonumber(call('HGET', room.key .. ':kept', session) or '') end

-- What a room's record keeps through a sleep. Redis has the values alone, so only add to the end.
local function lasting_fields()
  return {
    'game', 'pool', 'seats', 'options', 'access', 'code', 'alias', 'key', 'region', 'teams', 'watchers', 'rating', 'locks', 'created',
    'epoch', 'listing', 'keep', 'closes', 'keeps_seats', 'slept', 'release', 'proven', 'failed', 'trial', 'returned', 'handed', 'closing',
    'track', 'share',
  }
end

-- A sleeping room has no record but one string, which is smaller: see sleep.lua. This returns a store.Sleeper, without empty fields.
local function load_sleeper(id)
  local text = call('GET', P .. 'sleep:' .. id)
  if not text then return nil end
  local sleeper, record = cjson.decode(text), {}
  for i, name in ipairs(lasting_fields()) do record[name] = sleeper.record[i] ~= '' and sleeper.record[i] or nil end
  sleeper.record = record
  return sleeper
end

-- Without a room, it describes nobody.
local function describe_owner(room)
  if not room then return { Worker = '', Epoch = 0, Nonce = 0 } end
  return { Worker = room.worker, Epoch = int(room.epoch), Nonce = room.nonce }
end

-- On a Cluster, a worker sends a roster that has not changed only for the rooms that are marked so.
local function unsettle(room)
  if SHARDED and room.worker ~= '' then call('SADD', P .. 'worker:' .. room.worker .. ':unsettled', room.id) end
end

local function settle(room)
  if SHARDED then call('SREM', P .. 'worker:' .. room.worker .. ':unsettled', room.id) end
end

-- Time bounds an epoch from below, so that it still rises when Redis loses writes.
local function next_epoch(room) return math.max(room.epoch + 1, now) end
