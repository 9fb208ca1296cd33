-- Starts every script. ARGV[1] is the key prefix; arg() yields the rest in turn.
-- Scripts do not roll back, so each checks first and writes afterwards, and each
-- may be run twice with the same arguments.
local P = ARGV[1]
local call = redis.call
local taken = 1
local function arg()
  taken = taken + 1
  return ARGV[taken]
end
local function num() return tonumber(arg()) end
local function more() return taken < #ARGV end
-- Lua prints numbers with 14 digits, which is too few to rely on.
local function int(n) return string.format('%.0f', n) end

local clock = call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local function load_room(id)
  local key = P .. 'room:' .. id
  local f = call('HMGET', key, 'game', 'pool', 'seats', 'created', 'worker', 'epoch', 'token', 'seq',
    'access', 'code', 'alias', 'region', 'teams', 'watchers', 'rating', 'locks')
  if not f[1] then return nil end
  return {
    id = id, key = key, game = f[1], pool = f[2], seats = tonumber(f[3]), created = f[4],
    worker = f[5], epoch = tonumber(f[6]), token = tonumber(f[7]), seq = tonumber(f[8]),
    access = f[9], code = f[10], alias = f[11], region = f[12], teams = tonumber(f[13]),
    watchers = tonumber(f[14]), rating = f[15], locks = tonumber(f[16]),
  }
end

-- The two bits of wire.Locks.
local function locked(room) return room.locks % 2 == 1 end
local function hidden(room) return room.locks >= 2 end

-- Time bounds an epoch from below, so that it still rises when Redis loses writes.
local function next_epoch(room) return math.max(room.epoch + 1, now) end
