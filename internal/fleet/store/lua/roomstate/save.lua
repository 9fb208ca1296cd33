-- Writes several rooms of one worker.
local worker, lease_ms = arg(), num()

-- Nearly every write is the owner's next piece of journal and nothing else. This
-- takes such a write as write_room would, without loading the room or making numbers.
local function append_journal()
  local id, epoch, token, seq, proven, journal, checkpoint, seated = unpack(ARGV, taken + 1, taken + 8)
  if checkpoint ~= '' or seated ~= '-1' or journal == '' or proven ~= '1' then return false end
  local key = P .. 'room:' .. id
  local f = call('HMGET', key, 'worker', 'epoch', 'token', 'seq', 'strikes')
  if f[1] ~= worker or f[2] ~= epoch or f[3] ~= token or f[4] + 1 ~= seq + 0 or f[5] ~= '0' then return false end
  call('RPUSH', key .. ':journal', journal)
  call('HSET', key, 'seq', seq)
  taken = taken + 8
  return true
end

local replies = {}
while more() do replies[#replies + 1] = append_journal() and 1 or (write_room(worker, lease_ms, read_write())) end
return replies
