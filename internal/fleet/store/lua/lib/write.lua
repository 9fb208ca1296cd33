-- One room's fenced write. Writes follow args in ARGV, by position, because journals and
-- checkpoints are binary and most writes need nothing that is worth decoding.
local FIRST_WRITE, WRITE_SIZE = 3, 8

local function read_write(at)
  local id, epoch, nonce, seq, stable, journal, checkpoint, details = unpack(ARGV, at, at + WRITE_SIZE - 1)
  details = details ~= '' and cjson.decode(details) or {}
  return {
    id = id, epoch = tonumber(epoch), nonce = tonumber(nonce), seq = tonumber(seq), stable = stable == '1',
    journal = journal, checkpoint = checkpoint, spec = details.spec, created = details.created, roster = details.roster,
    release = details.release, trial = details.trial, seats_only = details.seats_only,
  }
end

-- Whether a room's last transfer of a session, if Redis has one, took it from an earlier seat than this player's.
local function came_back(room, player)
  local sent = call('HGET', transfer_key(room.id, player.session), 'player')
  return sent and sent ~= int(player.id)
end

-- Returns the generation that a pending transfer to a room has offered a session, if there is one.
local function offered_in(room, session)
  local sits = read_fields(P .. 'session:' .. session, 'next', 'offered')
  return sits.next == room.id and tonumber(sits.offered or 0)
end

-- Whether a player on the roster has left that seat, unknown to the worker, and a transfer is now to bring the session back.
local function awaits_return(room, player) return player.generation < (offered_in(room, player.session) or 0) end

-- Gives a player on the roster a seat, and reports whether it did. A seat in another room stands,
-- unless it is older than this one: Redis has then lost the writes that brought the player here.
local function reseat(room, player, seat)
  local session = player.session
  local from, other, other_seat = cjson.decode(player.profile).from, seat_of(session)
  if other and other.id ~= room.id then
    local sent_on = came_from(session, room.id) and call('HGET', transfer_key(room.id, session), 'player') == int(player.id)
    -- A resume of the seat that the player was sent from does not make that seat newer, even once its worker has let it go.
    local seen = other_seat.seen > 0 and other_seat.seen or tonumber(call('HGET', P .. 'session:' .. session, 'resumed') or '')
    local taken_at = other.id == from and seen or other_seat.issued
    local on_its_way = other.id == from and player.generation >= (offered_in(room, session) or math.huge)
    if sent_on or taken_at >= player.generation and not on_its_way then return false end
    if other.id == from then
      local t = read_fields(transfer_key(other.id, session), 'state', 'generation')
      if t.state == 'failed' and t.generation == int(player.generation) then return false end
      complete_transfer(room, session, seat)
      return true
    end
    leave_room(other, session, 0)
  end
  take_seat(room, session, seat)
  if from and not came_from(session, from) then note_sent_on(session, from, seat) end
  return true
end

-- Turns a seat whose payload was delivered into a plain reservation, if its player has joined again since leaving. Reports whether it did.
local function renew_reservation(room, session, seat, left)
  local rejoined, profile = last_rejoin(room.id, session)
  if rejoined <= left then return false end
  free_seat(room, session)
  seat.seen, seat.profile = 0, profile
  take_seat(room, session, seat)
  return true
end

-- Stores what the room's rules and its release say of its life. Most games have none of that.
local function note_life(room, roster)
  local life, listing = roster.life, roster.listing
  if life.keep > 0 or life.closes or room.keep > 0 or room.closes then
    call('HSET', room.key, 'keep', int(life.keep), 'closes', life.closes and 1 or 0, 'keeps_seats', life.keeps_seats and 1 or 0, 'slept', int(roster.slept))
    room.keep, room.closes = life.keep, life.closes
  end
  if listing ~= room.listing then
    unlist(room)
    room.listing = listing
    call('HSET', room.key, 'listing', listing)
    enlist(room)
  end
end

local UNKNOWN_GENERATION = 1 -- what a new owner gives a player whose seat has gone on in a transfer

-- A player whose seat Redis does not remember granting shows that it has lost writes. A sweep sees that for itself,
-- unless no matchmaker ran just then.
local function note_unswept_loss()
  if clock.last and unswept_since(tonumber(clock.last)) or now - tonumber(clock.unswept or 0) < REPAIR_MS then call('HSET', P .. 'clock', 'rewound', int(now)) end
end

-- Makes Redis's seats match the worker's roster, except for reservations and for players
-- who are on their way back. Returns the roster's sessions that now sit in another room.
local function repair_seats(room, roster, in_order)
  local players, departed, elsewhere, expected = {}, or_empty(roster.departed), {}, {}
  for _, player in ipairs(roster.players) do players[player.session] = player end
  raise_generations(roster.generation)
  for _, passage in ipairs(or_empty(roster.passed)) do note_arrival(room, passage) end

  local stored = call('HGETALL', room.key .. ':seats')
  for i = 1, #stored, 2 do
    local session, seat = stored[i], parse_seat(stored[i + 1])
    local player = players[session]
    if player and seat.seen == 0 and awaits_return(room, player) then
      table.insert(elsewhere, session)
      player = nil
    end
    local seen = player and player.generation or 0
    players[session] = nil
    if player and seat.seen == 0 then note_arrival(room, player) end
    if player and room.access == 'match' and seat.team ~= player.team then call('HSET', room.key .. ':matched', session, player.team) end
    -- Out of order, a seat that the roster lacks was given up in a write that Redis does not have.
    local left = math.max(departed[session] or 0, in_order and 0 or seat.seen)
    -- A player who left and is coming back keeps a reservation, but not a payload that was delivered.
    local delivered = seat.seen > 0 and left >= seat.seen and cjson.decode(seat.profile).from
    local gone = not player and (seat.deadline < now or left >= seat.issued or delivered and not renew_reservation(room, session, seat, left))
    if not player and not gone then table.insert(expected, session) end
    if gone then
      free_seat(room, session)
    elseif player and seat.seen == seen and seat.team ~= player.team then
      seat.team = player.team
      write_seat(room, session, seat)
    elseif seat.seen ~= seen then
      seat.team = player and player.team or seat.team
      if seen > seat.issued then note_unswept_loss() end
      if seat.seen > 0 and seen > seat.seen then seat.profile = player.profile end -- this may be a new seat, without the last one's payload
      seat.seen = seen
      seat.issued = math.max(seat.issued, seen)
      if seen == seat.issued then seat.deadline = 0 end
      if not player then
        write_seat(room, session, seat)
      elseif call('HGET', P .. 'session:' .. session, 'next') == room.id then
        complete_transfer(room, session, seat)
      elseif not reseat(room, player, seat) then
        free_seat(room, session)
        table.insert(elsewhere, session)
      end
    end
  end

  -- Those who are left in players have no seat in Redis.
  for _, player in ipairs(roster.players) do
    local session, generation = player.session, player.generation
    if players[session] and count_players(room) - #expected < room.seats then
      note_arrival(room, player)
      local seat = { issued = generation, seen = generation, deadline = 0, team = player.team, profile = player.profile }
      local ended, ended_at = ended_after(session, room.id)
      if ended and generation <= ended_at and not came_back(room, player) or not reseat(room, player, seat) then
        table.insert(elsewhere, session)
      else
        if generation > UNKNOWN_GENERATION then note_unswept_loss() end
        if room.access == 'match' then call('HSET', room.key .. ':matched', session, player.team) end
      end
    end
  end
  call('DEL', room.key .. ':kept')
  for session, team in pairs(or_empty(roster.kept)) do
    if not read_seat(room, session) then call('HSET', room.key .. ':kept', session, team) end
  end
  -- Redis may have promised their seats to others.
  table.sort(expected)
  while #expected > 0 and count_taken(room) > room.seats do free_seat(room, table.remove(expected)) end

  if #expected + #elsewhere == 0 then settle(room) else unsettle(room) end

  if room.locks ~= roster.locks then call('HSET', room.key, 'locks', roster.locks) end
  room.locks = roster.locks
  if room.occupied ~= (#roster.players > 0 or roster.calling) then
    room.occupied = not room.occupied
    call('HSET', room.key, 'occupied', room.occupied and 1 or 0)
  end
  note_life(room, roster)
  reindex(room)
  table.sort(elsewhere)
  return elsewhere
end

local function note_checkpoint(room, w)
  if not w.trial then
    call('HSET', room.key, 'release', w.release, 'proven', w.release, 'trial', 0)
    call('HDEL', room.key, 'keeps', 'woken')
  end
  if SHARDED then call('HSETNX', room.key, 'stored', 'perhaps') else call('HDEL', room.key, 'returned') end
end

-- A Cluster's directory hears of a checkpoint before it is stored. It is sure of an owner's first once the room is stable.
local function note_stable(room)
  if call('HGET', room.key, 'stored') then call('HSET', room.key, 'stored', 'sure') end
  call('HDEL', room.key, 'returned')
end

local function outcome(status, elsewhere) return { Lost = status == 'lost', Behind = status == 'behind', Elsewhere = elsewhere or {} } end

-- Returns the outcome, and the room if Redis now has the write.
local function write_room(worker, lease_ms, w)
  local room = load_room(w.id)
  if not room and call('EXISTS', P .. 'ended:' .. w.id) == 1 then return outcome('lost') end
  if room and deposes(room, w) then return outcome('lost') end
  local sleeper = not room and load_sleeper(w.id)
  if sleeper and tonumber(sleeper.record.epoch) >= w.epoch then return outcome('lost') end

  local ours = room and room.worker == worker and room.epoch == w.epoch and room.nonce == w.nonce
  if ours and w.seq <= room.seq then return outcome('stored'), room end
  local in_order = ours and w.seq == room.seq + 1
  -- A Cluster's directory is sent only the writes that have a roster.
  local follows = in_order or SHARDED and ours
  if not follows and not w.seats_only and (w.checkpoint == '' or not w.roster) then return outcome('behind') end

  if not ours then
    -- Redis lost the room or its newest owner, or gave this worker up for dead.
    if sleeper then drop_sleeper(w.id, sleeper) end
    room = room or create_room(w.id, w.spec, w.created)
    call('HSET', room.key, 'claimed', 1, 'handed', '')
    call('ZADD', P .. 'workers', 'NX', int(now + lease_ms), worker)
    assign(room, worker, w.epoch, w.nonce)
  end
  if SHARDED and w.stable then note_stable(room) end
  if w.checkpoint ~= '' then note_checkpoint(room, w) end
  if not SHARDED then store_state(room.key, w, in_order) end
  if w.stable then call('HSET', room.key, 'seq', int(w.seq), 'strikes', 0) else call('HSET', room.key, 'seq', int(w.seq)) end
  return outcome('stored', w.roster and repair_seats(room, w.roster, in_order)), room
end
