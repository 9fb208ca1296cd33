-- Removes the state of a sleeping room that the archive has, unless it has been put back since.
local MARK_MS = 2 * 60000
if not deposes(load_fence(), args.fence) then
  delete_state(key)
  store_fence(args.fence, 0)
  call('PEXPIRE', key, MARK_MS)
end
return reply(true)
