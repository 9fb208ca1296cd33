-- Ends a room for its owner, and stores its result once.
local id, epoch, token, game, reason, result = arg(), num(), num(), arg(), arg(), arg()
local result_ms, tombstone_ms = num(), arg()

local ended = call('GET', P .. 'ended:' .. id)
if ended then return ended end
local room = load_room(id)
if room and (room.epoch > epoch or room.epoch == epoch and room.token > token) then return '' end

if result ~= '' and call('SET', P .. 'result:' .. id, 1, 'NX', 'PX', int(result_ms)) then
  call('XADD', P .. 'results', 'MINID', int(now - result_ms), '*',
    'v', 1, 'room', id, 'game', game, 'expires', int(now + result_ms), 'result', result)
  call('PEXPIRE', P .. 'results', int(result_ms))
end
remove_room(id, room, reason, tombstone_ms)
return reason
