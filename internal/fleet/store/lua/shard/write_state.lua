-- Stores one room's journal and checkpoint. A write that does not follow on needs a checkpoint, and the
-- directory must just have taken its roster: a shard that has lost writes cannot tell who owns the room.
local w = { journal = ARGV[3], checkpoint = ARGV[4], trial = args.trial }
local stored = load_fence()
if stored.ended or deposes(stored, args.fence) then return 'lost' end
local ours = same_fence(stored, args.fence)
if ours and args.seq <= stored.seq then return 'stored' end
local in_order = ours and args.seq == stored.seq + 1
if not in_order and (w.checkpoint == '' or not args.confirmed) then return 'behind' end

store_state(key, w, in_order)
if w.checkpoint == '' then
  call('HSET', key, 'seq', int(args.seq))
  call('PEXPIRE', key .. ':journal', STATE_MS, 'NX')
else
  store_fence(args.fence, args.seq)
  for _, suffix in ipairs(STATE_KEYS) do call('PEXPIRE', key .. suffix, STATE_MS) end
end
return 'stored'
