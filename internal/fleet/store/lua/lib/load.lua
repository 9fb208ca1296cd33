-- How busy workers are. Each reports its load as a share of its cores, and how many rooms that covers.

-- Loads in one band count as equal, so that noise does not decide between workers.
local LOAD_BAND = 0.1

-- The embedded Redis cannot read a number that has an exponent.
local function decimal(n) return string.format('%.6f', n) end

local function read_load(f)
  local cores = tonumber(f.cores or 0)
  return { share = tonumber(f.load or 0), cores = cores > 0 and cores or math.huge, limit = tonumber(f.limit or 0), measured = tonumber(f.measured or 0) }
end

-- The cores that a game's mean room needs, over the workers that have lately run one.
local function note_room_cost(game, cost)
  local key = P .. 'cost:' .. game
  call('SET', key, decimal((cost + (call('GET', key) or cost)) / 2), 'PX', 10000)
end

local costs = {}
local function room_cost(game)
  if costs[game] == nil then costs[game] = tonumber(call('GET', P .. 'cost:' .. game) or '') or false end
  return costs[game]
end

-- Returns a worker's load with one more room of a game. Rooms that it has yet to measure
-- count as that game's too, or as the guess if the fleet has never measured one.
local function expected_load(w, game, guess)
  local cost = room_cost(game)
  return w.load.share + (math.max(w.rooms - w.load.measured, 0) * (cost or guess or 0) + (cost or 0)) / w.load.cores
end

local function load_band(w, game) return math.floor(expected_load(w, game) / LOAD_BAND) end

-- An empty worker takes any room, since none could do better.
local function within_limit(w, load) return w.load.limit == 0 or w.rooms == 0 or load <= w.load.limit end

-- Running rooms take new players until their worker is halfway from its limit to full.
local taking_players = {}
local function takes_players(worker)
  if taking_players[worker] == nil then
    local load = read_load(read_fields(P .. 'worker:' .. worker, 'load', 'limit'))
    taking_players[worker] = load.limit == 0 or load.share < (load.limit + 1) / 2
  end
  return taking_players[worker]
end
