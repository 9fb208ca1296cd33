-- Lets one matchmaker at a time read the archive's list of rooms, and notes when it has read all. Of some
-- versions, it replies with those that are newer than what Redis knows. A loss of writes takes the turn away.
allow_when_full()
local turn = P .. 'archive:indexer'
call('SET', P .. 'archive', 1, 'PX', 24 * 3600000)
if args.step == 'start' and call('EXISTS', P .. 'archive:indexed') == 0 then call('SET', turn, args.indexer, 'NX') end
if call('GET', turn) ~= args.indexer then return reply({ Turn = false, Newer = {} }) end
call('PEXPIRE', turn, 30000)

local newer = {}
for _, stored in ipairs(or_empty(args.versions)) do
  local known = load_sleeper(stored.room)
  local has = known and tonumber(known.version) >= tonumber(stored.version) or call('EXISTS', P .. 'room:' .. stored.room) == 1
  if not has then table.insert(newer, stored.room) end
end
if args.step == 'finish' then call('SET', P .. 'archive:indexed', 1) end
if args.step == 'finish' or args.step == 'abandon' then call('DEL', turn) end
return reply({ Turn = true, Newer = newer })
