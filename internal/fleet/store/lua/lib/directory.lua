-- Starts every script of the directory, after base.lua.

-- On a Cluster these scripts cannot reach a room's state, which those in lua/shard look after.
local SHARDED = KEYS[1] ~= nil

-- The time in ms. It follows Redis's clock, except that it does not step back: see advance_clock.
local time, clock = call('TIME'), read_fields(P .. 'clock', 'last', 'ahead', 'rewound', 'unswept', 'crowded')
local redis_now = time[1] * 1000 + math.floor(time[2] / 1000)
local now = math.max(redis_now + (clock.ahead or 0), tonumber(clock.last or 0))

local UNSWEPT_MS = 1000 -- longer than a running matchmaker leaves between two sweeps
local REPAIR_MS = 5000 -- how long workers have to write back what Redis has lost

-- Whether nobody has swept since a time, for too long or for a time that a step back of the clock hides.
local function unswept_since(last) return now - last > UNSWEPT_MS or redis_now + (clock.ahead or 0) < last end

-- Whether the caller is a new matchmaker, and no other has swept lately. Nobody would then have noticed a loss of writes.
local function after_unswept_time()
  return args.sweeper ~= '' and args.stamp == 0 and unswept_since(tonumber(clock.last or call('GET', P .. 'born') or now))
end

-- Whether a new room has just been refused for want of a slot. Rooms that only wait for someone then give way.
local function crowded() return now - tonumber(clock.crowded or 0) < 30000 end

-- The track of workers that name none, and of rooms that have not run on another.
local STABLE = 'stable'

-- Returns a refusal while the operator allows no new room.
local function refuse_in_maintenance()
  local words = call('GET', P .. 'maintenance')
  return words and refuse('maintenance', words) or nil
end

local function banned(session) return call('EXISTS', P .. 'ban:' .. session) == 1 end

-- On a Cluster, notes the number of a worker's write. If the last one that was stored is gone,
-- it takes the worker's last beat away too, so that the next one finds a gap.
local function note_write(worker, stored, number)
  local key = P .. 'writes:' .. worker
  local last = tonumber(call('GET', key) or 0)
  if last < stored then call('DEL', P .. 'beats:' .. worker) end
  if last < number then call('SET', key, int(number), 'PX', 3600000) else call('PEXPIRE', key, 3600000) end
end

local function note_saved(worker)
  if call('EXISTS', P .. 'worker:' .. worker) == 1 then call('HSET', P .. 'worker:' .. worker, 'saved', int(now)) end
end
