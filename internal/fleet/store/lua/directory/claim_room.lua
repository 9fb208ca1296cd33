-- Starts a new epoch for the worker to which a room is assigned.
local id, worker, token, take_suspect = arg(), arg(), num(), arg() == '1'
local room = load_room(id)
if not room or room.worker ~= worker then return { 'lost' } end

local f = call('HMGET', room.key, 'options', 'handed', 'claimed', 'strikes')
local handed, strikes = f[2], tonumber(f[4] or 0)
if room.token ~= token then
  if handed == 'open' then
    handed = int(token) -- only this claim continues the timeline
  elseif f[3] then
    if strikes > 0 and not take_suspect then return { 'suspect' } end
    strikes = strikes + 1
  end
  room.epoch = next_epoch(room)
  call('HSET', room.key, 'epoch', int(room.epoch), 'token', int(token), 'seq', 0,
    'claimed', 1, 'handed', handed or '', 'strikes', strikes)
end
return {
  'ok', room.game, int(room.seats), f[1], room.created, int(room.epoch),
  handed == int(token) and '1' or '0', int(strikes),
  room.access, room.code, room.alias, room.region, int(room.teams), int(room.watchers), room.rating,
}
