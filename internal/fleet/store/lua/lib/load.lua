-- How busy workers are. Each reports its load as a share of its cores, and how many rooms that covers.

-- Loads in one band count as equal, so that noise does not decide between workers.
local LOAD_BAND = 0.1

-- The embedded Redis cannot read a number that has an exponent.
local function decimal(n) return string.format('%.6f', n) end

local function read_load(f)
  local cores = tonumber(f.cores or 0)
  return { share = tonumber(f.load or 0), cores = cores > 0 and cores or math.huge, limit = tonumber(f.limit or 0), measured = tonumber(f.measured or 0) }
end

-- Keeps the cores that a game's mean room has lately needed. A report counts for more the more rooms it covers.
local function note_room_cost(game, load)
  local HALF_WEIGHT_ROOMS = 8
  local key, cost = P .. 'cost:' .. game, load.cores / load.rooms
  local before = call('GET', key) or cost
  call('SET', key, decimal(before + (cost - before) * load.rooms / (load.rooms + HALF_WEIGHT_ROOMS)), 'PX', 10000)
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

-- Release 6278f7a reports no load. While it has a worker, slots decide, or that worker would seem the idlest.
local loads_compare = true
local function load_band(w, game) return loads_compare and math.floor(expected_load(w, game) / LOAD_BAND) or 0 end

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
