-- One room's fenced write, shared by save and handover.

local function read_write()
  local w = { id = arg(), epoch = num(), token = num(), seq = num(), proven = arg() == '1', journal = arg(), checkpoint = arg() }
  if w.checkpoint ~= '' then w.spec, w.created = read_spec(), arg() end
  local seated = num()
  if seated >= 0 then
    w.roster, w.departed, w.locks = {}, {}, num()
    for _ = 1, seated do
      local session = arg()
      w.roster[session] = { generation = num(), team = num(), profile = arg() }
    end
    for _ = 1, num() do
      local session = arg()
      w.departed[session] = num()
    end
  end
  return w
end

-- Makes Redis's seats match the worker's, but for reservations and for players
-- who are on their way back. Appends to reply those who have sat down elsewhere.
local function repair_seats(room, w, reply)
  local stored, count = call('HGETALL', room.key .. ':seats'), 0
  for i = 1, #stored, 2 do
    local session, seat = stored[i], parse_seat(stored[i + 1])
    local live = w.roster[session]
    w.roster[session] = nil
    if not live and (seat.deadline < now or (w.departed[session] or 0) >= seat.issued) then
      free_seat(room, session)
    else
      count = count + 1
      local seen = live and live.generation or 0
      if seat.seen ~= seen then
        seat.seen, seat.issued = seen, math.max(seat.issued, seen)
        if seen == seat.issued then seat.deadline = 0 end
        -- The player of a seat that is only held for a transfer sits elsewhere until it shows up here.
        if live and call('HGET', P .. 'session:' .. session, 'next') == room.id then
          arrive(room, session, seat)
        elseif live and (call('HGET', P .. 'session:' .. session, 'room') or room.id) ~= room.id then
          free_seat(room, session)
          count, reply[#reply + 1] = count - 1, session
        elseif live then
          write_seat(room, session, seat)
        else
          store_seat(room, session, seat)
        end
      end
    end
  end
  for session, live in pairs(w.roster) do
    local seated_in = call('HGET', P .. 'session:' .. session, 'room')
    if seated_in and seated_in ~= room.id then
      reply[#reply + 1] = session
    elseif count < room.seats then
      count = count + 1
      write_seat(room, session, { issued = live.generation, seen = live.generation, deadline = 0, team = live.team, profile = live.profile })
      if room.access == 'match' then call('HSET', room.key .. ':matched', session, live.team) end
    end
  end
  if room.locks ~= w.locks then call('HSET', room.key, 'locks', w.locks) end
  room.locks = w.locks
  reindex(room)
end

local function rotate(key)
  if call('EXISTS', key) == 1 then call('RENAME', key, key .. ':previous') else call('DEL', key .. ':previous') end
end

-- Returns the reply, and the room if the write was applied.
local function write_room(worker, lease_ms, w)
  local room = load_room(w.id)
  if not room and call('EXISTS', P .. 'ended:' .. w.id) == 1 then return { 'lost' } end
  if room and (room.epoch > w.epoch or room.epoch == w.epoch and room.token > w.token) then return { 'lost' } end

  local ours = room and room.worker == worker and room.epoch == w.epoch and room.token == w.token
  if ours and w.seq <= room.seq then return { 'ok' }, room end
  local follows = ours and w.seq == room.seq + 1
  if not follows and (w.checkpoint == '' or not w.roster) then return { 'behind' } end

  if not ours then
    -- Redis lost the room or its newest owner, or gave this worker up for dead.
    room = room or create_room(w.id, w.spec, w.created)
    call('HSET', room.key, 'claimed', 1, 'handed', '')
    call('ZADD', P .. 'workers', 'NX', int(now + lease_ms), worker)
    bind(room, worker, w.epoch, w.token)
  end
  -- With a checkpoint, the journal is the part that leads up to it.
  if follows and w.journal ~= '' then call('RPUSH', room.key .. ':journal', w.journal) end
  if w.checkpoint ~= '' then
    rotate(room.key .. ':checkpoint')
    rotate(room.key .. ':journal')
    call('SET', room.key .. ':checkpoint', w.checkpoint)
  end
  if w.proven then call('HSET', room.key, 'seq', int(w.seq), 'strikes', 0) else call('HSET', room.key, 'seq', int(w.seq)) end
  local reply = { 'ok' }
  if w.roster then repair_seats(room, w, reply) end
  return reply, room
end
