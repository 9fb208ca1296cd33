-- Returns what a code opens, as "room:ID" or "party:ID", or else nil and a refusal.
-- Past the limit of wrong guesses even a right one is refused, or it would be no limit.
local function resolve_code(code, guesser)
  local key = P .. 'guesses:' .. guesser
  if tonumber(call('GET', key) or 0) >= 20 then return nil, refuse('rate_limited') end
  local target = call('GET', P .. 'code:' .. code)
  if target then return target end
  if call('INCR', key) == 1 then call('PEXPIRE', key, 60000) end
  return nil, refuse('unknown_code')
end
