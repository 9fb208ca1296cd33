-- A room's state: its checkpoints and journals, whose keys all start with one that these functions are given.
local STATE_KEYS = { ':checkpoint', ':checkpoint:previous', ':journal', ':journal:previous' }

-- Whether a stored fence is above a writer's.
local function deposes(stored, fence) return stored.epoch > fence.epoch or stored.epoch == fence.epoch and stored.nonce > fence.nonce end

-- What a room keeps during a trial expires, because release 6278f7a does not remove it with the room.
local KEPT_MS = 24 * 3600000
local function expire_kept(key)
  call('PEXPIRE', key .. ':checkpoint:kept', KEPT_MS)
  call('PEXPIRE', key .. ':journal:kept', KEPT_MS)
end

-- Keeps the checkpoint with which a room comes to its trial, and reports whether there is one.
local function keep_checkpoint(key)
  local state = call('GET', key .. ':checkpoint')
  if state then call('SETNX', key .. ':checkpoint:kept', state) end
  return state ~= false
end

-- During a trial, all journal is kept that follows that checkpoint.
local function keep_journal(key, trial)
  if not trial then
    call('DEL', key .. ':checkpoint:kept', key .. ':journal:kept')
  elseif call('EXISTS', key .. ':checkpoint:kept') == 1 then
    for _, chunk in ipairs(call('LRANGE', key .. ':journal', 0, -1)) do call('RPUSH', key .. ':journal:kept', chunk) end
    expire_kept(key)
  end
end

local function rotate(key)
  if call('EXISTS', key) == 1 then call('RENAME', key, key .. ':previous') else call('DEL', key .. ':previous') end
end

-- With a checkpoint, a write's journal is the part that leads up to it.
local function store_state(key, w, in_order)
  if in_order and w.journal ~= '' then call('RPUSH', key .. ':journal', w.journal) end
  if w.checkpoint == '' then return end
  keep_journal(key, w.trial)
  rotate(key .. ':checkpoint')
  rotate(key .. ':journal')
  call('SET', key .. ':checkpoint', w.checkpoint)
end

local function delete_state(key)
  for _, suffix in ipairs(STATE_KEYS) do call('DEL', key .. suffix) end
  keep_journal(key, false)
end

-- Replaces all of a state by the checkpoint at a place in ARGV, and the journal after it.
local function replace_state(key, at)
  delete_state(key)
  call('SET', key .. ':checkpoint', ARGV[at])
  for i = at + 1, #ARGV do call('RPUSH', key .. ':journal', ARGV[i]) end
end
