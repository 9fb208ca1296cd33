-- Puts a sleeping room into Redis, from the archive or from an operator. Its checkpoint and journal follow
-- args in ARGV, unless they are to stay in the archive. Without "import", whatever is newer here stands.
local id, sleeper = args.room, args.sleeper
local record, known = sleeper.record, load_sleeper(id)
local code, alias = record.code or '', record.alias or ''
local holder = alias ~= '' and call('GET', P .. 'alias:' .. alias)
local awake = call('EXISTS', P .. 'room:' .. id) == 1
if args.import then
  if awake or known and known.version ~= args.version then return refuse('bad_request', 'the fleet has that room already: delete it first') end
  if holder and holder ~= id then return refuse('bad_request', 'the room ' .. holder .. ' has the same key') end
  if has_archive() and call('EXISTS', P .. 'archive:indexed') == 0 then return refuse('unavailable', UNREAD) end
  call('DEL', P .. 'ended:' .. id, P .. 'result:' .. id)
  call('ZREM', P .. 'archive:ended', id)
  call('ZREM', P .. 'discarded', id)
elseif awake or call('EXISTS', P .. 'ended:' .. id) == 1 or call('ZSCORE', P .. 'archive:ended', id) then
  return reply(false)
elseif known and not (known.archived and args.with_state) and tonumber(known.version) >= tonumber(sleeper.version) then
  return reply(false)
elseif args.with_state and (not known or known.record.epoch ~= args.epoch) then
  return reply(false)
end
if args.check then return reply(true) end

record.closing = record.closing or known and known.record.closing or nil
sleeper.archived = not args.with_state or nil
if args.with_state and not SHARDED then replace_state(P .. 'room:' .. id, 3) end
add_sleeper(id, sleeper)
-- The archive may still have a room that has ended. The key is then of the one that was made later.
local rival = holder and holder ~= id and load_sleeper(holder)
if rival and tonumber(rival.record.created) < tonumber(record.created) then free_names(holder, '', alias) end
take_names(id, code, alias)
if args.with_state and not args.import then call('ZADD', P .. 'unarchived', int(now + args.stay_ms), id) end
return reply(true)
