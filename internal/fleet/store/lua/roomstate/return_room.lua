-- Takes a room from a release that has failed it during its trial, and assigns it to a worker
-- of another release or to none. A new room has nothing to wait for, and is refused instead.
allow_when_full()
local room = load_room(args.room)
if not room or deposes(room, args.fence) then return refuse('lost') end

-- The last epoch whose checkpoints the release may have spoilt. Redis may have lost a claim that came after this owner's.
local spoilt = int(math.max(next_epoch(room), args.fence.epoch))
local failed = load_releases(room).failed
local repeated, kept = listed(failed, args.release), call('EXISTS', room.key .. ':checkpoint:kept') == 1 or call('HGET', room.key, 'keeps') == '1'
if not repeated then call('HSET', room.key, 'failed', failed .. ',' .. args.release) end
local target = next_host(room, { except = args.worker })
-- A room may wake long after its release has replaced the others, and nobody would roll that back. It sleeps again.
if not target and call('HGET', room.key, 'woken') then
  call('HSET', room.key, 'failed', failed, 'returned', spoilt)
  return refuse('no_other_release')
end
-- A new room's failure says nothing against a release that is being replaced.
local replaced = target and target.release.started > tonumber(call('HGET', P .. 'worker:' .. args.worker, 'started') or 0)
-- Nor is it this release's fault if it cannot take what a canary has left, whether that has died, been removed or been rolled back.
local excused = target and target.rolled_back or call('HGET', room.key, 'left_canary')
if not repeated and (kept or not replaced) and not excused then count_release(args.release, 'failed') end
if not kept then
  if not target then return refuse('no_other_release') end
  call('HSET', room.key, 'proven', target.release.name) -- so that a second failure ends it
end

-- If Redis has lost the claim, it may have lost the move before it too.
local as_moved = args.untouched and room.epoch == args.fence.epoch
assign(room, target and target.id or '', next_epoch(room), 0)
-- It waits longer than other rooms, and behind them.
if not target then call('ZADD', P .. 'orphans:' .. room.game, int(now + args.rollback_ms), room.id) end
call('HSET', room.key, 'strikes', 0, 'handed', as_moved and 'open' or '')
if not args.untouched then call('HSET', room.key, 'returned', spoilt) end
return reply(describe_owner(room))
