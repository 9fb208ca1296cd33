-- Stores a sleeping room's state, unless the room has had a later owner.
local stored = load_fence()
if deposes(stored, args.fence) then return reply(false) end
replace_state(key, 3)
call('HDEL', key, 'ended')
store_fence(args.fence, 0)
for _, suffix in ipairs(STATE_KEYS) do call('PEXPIRE', key .. suffix, STATE_MS) end
return reply(true)
