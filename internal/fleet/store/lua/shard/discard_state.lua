-- Removes the state of a room that has ended. The mark stops a write that the directory had confirmed just before.
local MARK_MS = 2 * 60000
delete_state(key)
call('HSET', key, 'ended', 1)
call('PEXPIRE', key, MARK_MS)
return 'stored'
