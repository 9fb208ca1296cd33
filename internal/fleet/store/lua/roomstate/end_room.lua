-- Ends a room for its owner, and stores its result once. Replies with the reason that stands.
-- A lasting room that has failed sleeps instead, with the last state that was saved.
allow_when_full()
local id, result_ms = args.room, args.result_ms
local ended = call('GET', P .. 'ended:' .. id)
if ended then return reply(ended) end
local room = load_room(id)
if room and deposes(room, args.fence) then return refuse('lost') end
local sleeper = not room and load_sleeper(id)
if sleeper and tonumber(sleeper.record.epoch) >= args.fence.epoch then return args.sleeps and reply(args.reason) or refuse('lost') end
if args.sleeps and not (room and room.closing) and (not args.stateless or has_archive()) then
  if not room then return refuse('lost') end -- Redis has lost it, and what the archive has stands
  if room.keep > 0 then
    call('HSET', room.key, 'handed', '')
    fall_asleep(room, 0)
    return reply(args.reason)
  end
end

if args.result ~= '' and call('EXISTS', P .. 'result:' .. id) == 0 then
  local entry = call('XADD', P .. 'results', 'MINID', int(now - result_ms), '*',
    'v', 1, 'room', id, 'game', args.game, 'expires', int(now + result_ms), 'result', args.result)
  call('SET', P .. 'result:' .. id, entry, 'PX', int(result_ms))
  call('PEXPIRE', P .. 'results', int(result_ms))
end
-- If Redis takes one of the last players to have been sent on from here, it has lost the writes of that player's return.
-- A seat that is older than the transfer is no return, but a join that came late.
for _, player in ipairs(or_empty(args.seated)) do
  local session, key = player.session, P .. 'session:' .. player.session
  if ended_after(session, id) then call('DEL', P .. 'ended:via:' .. session) end
  if came_from(session, id) and player.generation > tonumber(call('HGET', key, 'arrived')) then call('HDEL', key, 'via') end
end
remove_room(id, room, args.reason)
return reply(args.reason)
