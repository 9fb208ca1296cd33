-- Starts a new epoch for the worker to which a room is assigned. After a planned move the
-- field "handed" is "open", and then the nonce of the one claim that continues the timeline.
local room = load_room(args.room)
if not room or room.worker ~= args.worker then return refuse('lost') end

local f = read_fields(room.key, 'options', 'handed', 'claimed', 'strikes')
local nonce, handed, crashes = int(args.nonce), f.handed or '', tonumber(f.strikes or 0)
if room.nonce ~= args.nonce then
  if handed == 'open' then
    handed = nonce
  elseif f.claimed then
    if crashes > 0 and not args.take_suspect then return refuse('suspect') end
    crashes = crashes + 1
  end
  room.epoch = next_epoch(room)
  call('HSET', room.key, 'epoch', int(room.epoch), 'token', nonce, 'seq', 0, 'claimed', 1, 'handed', handed, 'strikes', crashes)
end
return reply({
  Game = room.game, Seats = room.seats, Options = f.options, Region = room.region, Teams = room.teams, MinPlayers = 0,
  MaxSpectators = int(room.max_spectators), Access = room.access, Code = room.code, Alias = room.alias, Rating = room.rating,
  Created = room.created, Fence = { Epoch = int(room.epoch), Nonce = nonce }, Moved = handed == nonce, Crashes = crashes,
})
