-- Gives a sleeping room a worker. One that is only due is left asleep unless its alarm or its expiry has come.
-- Replies with what became of the room. It refuses with "archived" until Redis has the room's state again.
local id = args.room
local function answer(outcome, room)
  return reply({ Outcome = outcome, Owner = room and describe_owner(room) or { Worker = '', Epoch = 0, Nonce = 0 }, Closing = room and room.closing or false })
end

local room, sleeper = load_room(id), load_sleeper(id)
if not sleeper then
  if args.due then call('ZREM', P .. 'due', id) end
  return room and answer('awake', room) or refuse_missing(id, true)
end
if may_lack_rooms() then return refuse('unavailable', UNSURE) end

local record = sleeper.record
local expired = args.due and now >= expiry_of(sleeper)
if args.due and now < due_time(sleeper) then
  call('ZADD', P .. 'due', int(due_time(sleeper)), id)
  return answer('asleep')
elseif expired and record.closes ~= '1' then
  allow_when_full()
  remove_room(id, nil, args.expired)
  return answer('expired')
end

local slot, refusal = find_slot({ game = record.game, region = record.region or '' }, args.spare_share)
if not slot then return refusal end
if sleeper.archived then return refuse('archived') end

record.closing = record.closing or expired and args.close_expired or nil
room = restore_record(id, sleeper)
local target = next_host(room, '', record.handed ~= 'open')
assign(room, target and target.id or '', next_epoch(room), 0)
if room.closing then start_closing(room) end
return answer(expired and 'expiring' or 'woken', room)
