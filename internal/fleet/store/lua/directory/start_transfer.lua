-- Reserves a seat in a session's next room, while the session keeps the seat that it has.
local session, from, to, spec = args.session, args.request.from, args.request.to, args.spec
local t = load_transfer(session, args.request)
if t.state and t.state ~= 'pending' then return refuse('seat_lost', 'the transfer is over') end

local current, current_seat = seat_of(session)
local room, seat
if t.state then
  allow_when_full()
  room = load_room(t.room)
  if not room then return refuse_missing(t.room, true) end
  seat = read_seat(room, session)
  if not seat or seat.issued ~= tonumber(t.generation) then
    -- The reservation has gone, but the room must still be asked whether it took the player in.
    return reply_place(room, { issued = tonumber(t.generation), team = tonumber(t.team), profile = args.profile })
  end
else
  if current and current.id ~= from and came_from(session, from) then return refuse('seat_lost') end
  -- Its worker has yet to write the seat, or the next room to write that the player has arrived already.
  if not current or being_repaired() then return refuse('unavailable') end
  if current.id ~= from then return refuse('seat_lost') end
  room = load_room(call('HGET', P .. 'session:' .. session, 'next') or '')
  seat = room and read_seat(room, session)
end
if not seat then
  local refusal
  if to ~= '' then
    room = load_room(to)
    if not room then return refuse_missing(to, true) end
  elseif spec.alias ~= '' then
    room, refusal = find_alias(spec)
    if refusal then return refusal end
    if not room and call('EXISTS', P .. 'code:' .. spec.code) == 1 then return refuse('code_taken') end
  else
    room = fullest_open_room(spec, 1, { from })
  end
  if not room then room, refusal = place_new_room(args.new_room, spec, args.spare_share, { playing = true }) end
  if not room then return refusal end
  if room.id == from then return refuse('bad_request', 'the player is in that room already') end
  refusal = refuse_newcomer(room)
  if refusal then return refusal end
  seat = { issued = next_generation(current_seat), seen = 0, team = pick_team(room), profile = args.profile }
end
seat.deadline = now + args.reserve_ms
write_seat(room, session, seat)
reindex(room)
if not t.state then
  call('HSET', P .. 'session:' .. session, 'next', room.id, 'offered', int(seat.issued))
  write_transfer(t.key, 'state', 'pending', 'player', args.request.player, 'tick', args.request.tick,
    'room', room.id, 'generation', int(seat.issued), 'team', seat.team)
end
return reply_place(room, seat)
