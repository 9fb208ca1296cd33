-- Starts a new epoch for the worker to which a room is assigned. After a planned move the
-- field "handed" is "open", and then the nonce of the one claim that continues the timeline.
allow_when_full()
local room = load_room(args.room)
if not room or room.worker ~= args.worker then return refuse('lost') end

local f = read_fields(room.key, 'options', 'handed', 'claimed', 'strikes', 'suspects', 'trial', 'trial_crashes', 'returned', 'stored', 'key', 'payload', 'slept',
  'canary', 'left_canary')
local nonce, handed, crashes, trial = int(args.nonce), f.handed or '', tonumber(f.strikes or 0), f.trial == '1'
local suspects, trial_crashes, releases = tonumber(f.suspects or 1), tonumber(f.trial_crashes or 0), load_releases(room)

local checkpoint = room.key .. ':checkpoint'
local CRASHES_IN_A_TRIAL = 3

-- Release 6278f7a leaves what a trial kept, and plays on. Its checkpoints' headers have no epoch.
local function forget_outdated_trial()
  local kept = call('GET', checkpoint .. ':kept')
  local latest = kept and call('GET', checkpoint)
  if latest and latest ~= kept and not string.find(string.sub(latest, 1, 256), '"epoch":', 1, true) then
    call('DEL', checkpoint .. ':kept', room.key .. ':journal:kept')
    call('HDEL', room.key, 'returned', 'proven')
    f.returned, releases.last, releases.proven, trial = nil, '', '', false
  end
end

-- A room is on trial when it comes to another release, and keeps the state that it came with.
-- So is a new room, while there is another release that it could go to.
local function starts_trial()
  if not f.claimed then
    for _, w in ipairs(some_hosts_of(room.game) or hosts_of(room.game)) do
      if w.release.name ~= args.release and distance(w, room) == HOME then return true end
    end
    return false
  elseif releases.failed ~= '' and args.release == releases.proven then
    return false
  elseif args.release == releases.last then
    return trial
  end
  if not SHARDED then return keep_checkpoint(room.key) end
  if f.stored then call('HSET', room.key, 'keeps', 1) end -- for raise_fence.lua
  return f.stored ~= nil
end

-- "canary" is the track of the room's last claim, if that has a share. "left_canary" says that it came to its release from one.
local function note_canary()
  local function put(field, value)
    if value then call('HSET', room.key, field, value) elseif f[field] then call('HDEL', room.key, field) end
  end
  if args.release ~= releases.last then put('left_canary', f.canary and f.canary ~= room.track and not room.share and 1) end
  put('canary', room.share and room.track)
end

if room.nonce ~= args.nonce then
  if args.release ~= '' and listed(releases.failed, args.release) then -- a matchmaker of release 6278f7a has sent it here
    assign(room, '', next_epoch(room), 0)
    return refuse('lost')
  end
  note_track(room, args.worker)
  forget_outdated_trial()
  -- The worker has had this epoch and given the room up, so Redis has lost what happened since.
  local outdated = room.epoch <= args.last_epoch
  if outdated and not args.take_outdated then return refuse('outdated') end
  if handed == 'open' and not outdated then
    handed = nonce
  elseif f.claimed then
    if crashes > 0 and not args.take_suspect then return refuse('suspect', int(suspects)) end
    handed, crashes = '', crashes + 1
  end
  -- Crashes on trial count against the release, however far apart they are, and never against the next.
  if args.release ~= releases.last then
    trial_crashes, crashes = 0, trial and math.min(crashes, 1) or crashes
  elseif trial and handed ~= nonce then
    trial_crashes = trial_crashes + 1
  end
  note_canary()
  trial = starts_trial()
  if trial then
    count_release(args.release, 'tried')
    expire_kept(room.key)
  end
  room.epoch = math.max(next_epoch(room), args.last_epoch + 1)
  call('HSET', room.key, 'epoch', int(room.epoch), 'token', nonce, 'seq', 0, 'claimed', 1, 'handed', handed, 'strikes', crashes,
    'release', args.release, 'trial', score(trial), 'trial_crashes', trial_crashes)
end
return reply({
  Game = room.game, Seats = room.seats, Options = f.options, Region = room.region, Teams = room.teams, MinPlayers = 0,
  MaxSpectators = int(room.max_spectators), Access = room.access, Code = room.code, Alias = room.alias, Rating = room.rating,
  Key = f.key or '', Payload = f.payload or '', SleptMs = f.slept or 0, Lasting = room.keep > 0,
  Created = room.created, Fence = { Epoch = int(room.epoch), Nonce = nonce }, Moved = handed == nonce, Crashes = crashes,
  Suspects = suspects, Release = args.release, Trial = trial, FailedTrial = trial and trial_crashes >= CRASHES_IN_A_TRIAL,
  HasState = f.stored == 'sure', Keeps = trial and call('HGET', room.key, 'keeps') == '1',
  FailedEpoch = f.returned or 0, Hosts = table.concat({ releases.failed, trial and releases.proven or args.release, room.track, room.share or '' }, ' '),
})
