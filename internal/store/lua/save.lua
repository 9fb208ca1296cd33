-- Writes several rooms of one worker.
local worker, lease_ms = arg(), num()
local replies = {}
while more() do replies[#replies + 1] = (write_room(worker, lease_ms, read_write())) end
return replies
