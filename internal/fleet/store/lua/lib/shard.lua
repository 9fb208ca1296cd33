-- On a Cluster, a room's state has a slot of its own, with a copy of the room's fence.
allow_when_full()
local key = P .. 'room:' .. args.room

-- State outlives the longest wait for a worker, and the longest sleep. It expires only if the directory has lost the room.
local STATE_MS = int(32 * 24 * 3600000 + (args.keep_ms or 0))

local function load_fence()
  local f = read_fields(key, 'epoch', 'token', 'seq', 'ended')
  return { epoch = tonumber(f.epoch or 0), nonce = tonumber(f.token or 0), seq = tonumber(f.seq or 0), ended = f.ended }
end

local function same_fence(a, b) return a.epoch == b.epoch and a.nonce == b.nonce end

local function store_fence(fence, seq)
  call('HSET', key, 'v', 1, 'epoch', int(fence.epoch), 'token', int(fence.nonce), 'seq', int(seq))
  call('PEXPIRE', key, STATE_MS)
end
