-- What a sweep learns from the stamp that it left the last time: whether Redis's clock has
-- stepped, and whether Redis has lost writes.
local KEEP_STAMP_MS = 3600000

-- After a step back, "now" runs ahead of Redis's clock, and a tenth slower until they meet.
local function advance_clock()
  if after_unswept_time() then call('HSET', P .. 'clock', 'unswept', int(now)) end
  local last = math.max(tonumber(clock.last or 0), args.stamp)
  local ahead = tonumber(clock.ahead or 0)
  ahead = math.max(ahead - math.max(math.ceil((redis_now + ahead - last) / 10), 0), last - redis_now, 0)
  now = redis_now + ahead

  local key = P .. 'sweeper:' .. args.sweeper
  if tonumber(call('GET', key) or 0) < args.stamp then
    now = math.max(now, args.stamp + 1)
    clock.rewound = int(now)
    call('DEL', P .. 'archive:indexed', P .. 'archive:indexer')
  end
  call('SET', key, int(now), 'PX', KEEP_STAMP_MS)
  call('HSET', P .. 'clock', 'last', int(now), 'ahead', int(ahead), 'rewound', clock.rewound or 0)
end

-- Whether more time seems to have passed than the sweeper knows of. Redis's clock has
-- then stepped forward, or this script has waited in a stalled Redis.
local function sweep_is_late() return args.stamp > 0 and now - args.stamp > args.since_stamp_ms + args.lease_ms / 4 end
