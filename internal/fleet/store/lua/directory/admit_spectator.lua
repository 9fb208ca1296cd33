-- Admits a spectator to a room, or to the fullest of a game's that can be watched.
local session, member, ask, game, cap, ttl_ms = arg(), arg(), read_ask(), arg(), num(), num()

if call('EXISTS', P .. 'ban:' .. session) == 1 then return { 'banned' } end
if ask.room == '' and ask.code == '' then
  ask.room = call('ZREVRANGE', P .. 'busy:' .. game, 0, 0)[1]
  if not ask.room then return { 'unknown_room' } end
end
local room, refusal = find_room(ask)
if not room then return refusal end
if hidden(room) then return { 'spectators_locked' } end

local key = room.key .. ':spectators'
if room.watchers > 0 then cap = math.min(cap, room.watchers) end
call('ZREMRANGEBYSCORE', key, '-inf', int(now))
if call('ZCARD', key) >= cap and not call('ZSCORE', key, member) then return { 'spectators_full' } end
call('ZADD', key, int(now + ttl_ms), member)
return admitted(room)
