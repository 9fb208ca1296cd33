-- One room's fenced write. Writes follow args in ARGV, by position, because journals and
-- checkpoints are binary and most writes need nothing that is worth decoding.
local FIRST_WRITE, WRITE_SIZE = 3, 8

local function read_write(at)
  local id, epoch, nonce, seq, stable, journal, checkpoint, details = unpack(ARGV, at, at + WRITE_SIZE - 1)
  details = details ~= '' and cjson.decode(details) or {}
  return {
    id = id, epoch = tonumber(epoch), nonce = tonumber(nonce), seq = tonumber(seq), stable = stable == '1',
    journal = journal, checkpoint = checkpoint, spec = details.spec, created = details.created, roster = details.roster,
  }
end

-- Makes Redis's seats match the worker's roster, except for reservations and for players
-- who are on their way back. Returns the roster's sessions that now sit in another room.
local function repair_seats(room, roster)
  local players, departed, elsewhere = {}, or_empty(roster.departed), {}
  for _, player in ipairs(roster.players) do players[player.session] = player end

  local stored = call('HGETALL', room.key .. ':seats')
  for i = 1, #stored, 2 do
    local session, seat = stored[i], parse_seat(stored[i + 1])
    local player = players[session]
    local seen = player and player.generation or 0
    players[session] = nil
    if player and seat.seen == 0 then note_arrival(room, player) end
    local left = departed[session] or 0
    -- A player who left and is coming back keeps a reservation, but not one with a payload that was delivered.
    local delivered = seat.seen > 0 and left >= seat.seen and cjson.decode(seat.profile).from
    if not player and (seat.deadline < now or left >= seat.issued or delivered) then
      free_seat(room, session)
    elseif seat.seen ~= seen then
      seat.seen = seen
      seat.issued = math.max(seat.issued, seen)
      if seen == seat.issued then seat.deadline = 0 end
      local sits = player and read_fields(P .. 'session:' .. session, 'room', 'next')
      if not player then
        write_seat(room, session, seat)
      elseif sits.next == room.id then
        complete_transfer(room, session, seat)
      elseif sits.room and sits.room ~= room.id then
        free_seat(room, session)
        table.insert(elsewhere, session)
      else
        take_seat(room, session, seat)
      end
    end
  end

  -- Those who are left in players have no seat in Redis.
  for _, player in ipairs(roster.players) do
    local session, generation = player.session, player.generation
    if players[session] then
      note_arrival(room, player)
      if (call('HGET', P .. 'session:' .. session, 'room') or room.id) ~= room.id or ended_after(session, room.id) then
        table.insert(elsewhere, session)
      elseif count_players(room) < room.seats then
        take_seat(room, session, { issued = generation, seen = generation, deadline = 0, team = player.team, profile = player.profile })
        if room.access == 'match' then call('HSET', room.key .. ':matched', session, player.team) end
      end
    end
  end
  if room.locks ~= roster.locks then call('HSET', room.key, 'locks', roster.locks) end
  room.locks = roster.locks
  reindex(room)
  table.sort(elsewhere)
  return elsewhere
end

local function rotate(key)
  if call('EXISTS', key) == 1 then call('RENAME', key, key .. ':previous') else call('DEL', key .. ':previous') end
end

local function outcome(status, elsewhere) return { Lost = status == 'lost', Behind = status == 'behind', Elsewhere = elsewhere or {} } end

-- Returns the outcome, and the room if Redis now has the write.
local function write_room(worker, lease_ms, w)
  local room = load_room(w.id)
  if not room and call('EXISTS', P .. 'ended:' .. w.id) == 1 then return outcome('lost') end
  if room and deposes(room, w) then return outcome('lost') end

  local ours = room and room.worker == worker and room.epoch == w.epoch and room.nonce == w.nonce
  if ours and w.seq <= room.seq then return outcome('stored'), room end
  local in_order = ours and w.seq == room.seq + 1
  if not in_order and (w.checkpoint == '' or not w.roster) then return outcome('behind') end

  if not ours then
    -- Redis lost the room or its newest owner, or gave this worker up for dead.
    room = room or create_room(w.id, w.spec, w.created)
    call('HSET', room.key, 'claimed', 1, 'handed', '')
    call('ZADD', P .. 'workers', 'NX', int(now + lease_ms), worker)
    assign(room, worker, w.epoch, w.nonce)
  end
  -- With a checkpoint, the journal is the part that leads up to it.
  if in_order and w.journal ~= '' then call('RPUSH', room.key .. ':journal', w.journal) end
  if w.checkpoint ~= '' then
    rotate(room.key .. ':checkpoint')
    rotate(room.key .. ':journal')
    call('SET', room.key .. ':checkpoint', w.checkpoint)
  end
  if w.stable then call('HSET', room.key, 'seq', int(w.seq), 'strikes', 0) else call('HSET', room.key, 'seq', int(w.seq)) end
  return outcome('stored', w.roster and repair_seats(room, w.roster)), room
end
