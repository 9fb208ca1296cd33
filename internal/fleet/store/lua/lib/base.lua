-- Starts every script. Scripts do not roll back, so each checks first and writes
-- afterwards. Each may be run twice with the same arguments.
local call = redis.call
local P = ARGV[1] -- the prefix of every key
local args = cjson.decode(ARGV[2])

-- Lua and cjson print only 14 digits, so times, epochs and generations go through int.
local function int(n) return string.format('%.0f', n) end

-- A reply's fields have the names of the Go fields that they fill: see reply.go.
local function reply(value) return assert(cjson.encode(value)) end
local function refuse(code, message) return reply({ Refusal = code, Message = message or '' }) end

-- Go sends a nil slice or map as null, which is not a table.
local function or_empty(value) return type(value) == 'table' and value or {} end

-- Reads the named fields of a hash into a table.
local function read_fields(key, ...)
  local names, fields = { ... }, {}
  for i, value in ipairs(call('HMGET', key, ...)) do fields[names[i]] = value or nil end
  return fields
end

-- A full Redis refuses a script whose first write adds data, and lets any other finish. Scripts
-- that keep running rooms alive, or that free memory, start with this. Those that admit more do not.
local function allow_when_full() call('DEL', P .. 'nothing') end

local function split(text)
  local parts = {}
  for part in string.gmatch(text .. ',', '([^,]*),') do table.insert(parts, part) end
  return parts
end
