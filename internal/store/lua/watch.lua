-- Admits a spectator to a room, or to a game's fullest.
local session, member, wanted, resume, game, cap, ttl_ms = arg(), arg(), arg(), arg() == '1', arg(), num(), num()

if call('EXISTS', P .. 'ban:' .. session) == 1 then return { 'banned' } end
if wanted == '' then wanted = call('ZREVRANGE', P .. 'busy:' .. game, 0, 0)[1] end
if not wanted then return { 'unknown_room' } end
local room = load_room(wanted)
if not room then return missing(wanted, resume) end

local key = room.key .. ':spectators'
call('ZREMRANGEBYSCORE', key, '-inf', int(now))
if call('ZCARD', key) >= cap and not call('ZSCORE', key, member) then return { 'spectators_full' } end
call('ZADD', key, int(now + ttl_ms), member)
return admitted(room, 0)
