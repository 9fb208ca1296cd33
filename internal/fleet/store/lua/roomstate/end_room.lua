-- Ends a room for its owner, and stores its result once. Replies with the reason that stands.
allow_when_full()
local id, result_ms = args.room, args.result_ms
local ended = call('GET', P .. 'ended:' .. id)
if ended then return reply(ended) end
local room = load_room(id)
if room and deposes(room, args.fence) then return refuse('lost') end

if args.result ~= '' and call('SET', P .. 'result:' .. id, 1, 'NX', 'PX', int(result_ms)) then
  call('XADD', P .. 'results', 'MINID', int(now - result_ms), '*',
    'v', 1, 'room', id, 'game', args.game, 'expires', int(now + result_ms), 'result', args.result)
  call('PEXPIRE', P .. 'results', int(result_ms))
end
remove_room(id, room, args.reason)
return reply(args.reason)
