-- Writes several rooms of one worker, and replies with a list that has an outcome for each.

-- Nearly every write is a stable room's next piece of journal and nothing else. This stores
-- such a write as write_room would, but without loading the room. Its outcome is a plain 1.
local function append_journal(at)
  local id, epoch, nonce, seq, stable, journal, _, details = unpack(ARGV, at, at + WRITE_SIZE - 1)
  if details ~= '' or journal == '' or stable ~= '1' then return false end
  local key = P .. 'room:' .. id
  local f = call('HMGET', key, 'worker', 'epoch', 'token', 'seq', 'strikes')
  if f[1] ~= args.worker or f[2] ~= epoch or f[3] ~= nonce or f[4] + 1 ~= seq + 0 or f[5] ~= '0' then return false end
  call('RPUSH', key .. ':journal', journal)
  call('HSET', key, 'seq', seq)
  return 1
end

allow_when_full()
note_saved(args.worker)
if SHARDED then note_write(args.worker, args.stored, args.number) end
local outcomes = {}
for at = FIRST_WRITE, #ARGV, WRITE_SIZE do
  outcomes[#outcomes + 1] = append_journal(at) or reply(write_room(args.worker, args.lease_ms, read_write(at)))
end
return outcomes
