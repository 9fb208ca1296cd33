-- Returns a session's party, if it has one. The members are in the order that they joined.
local function party_of(session)
  local id = call('GET', P .. 'member:' .. session)
  local key = id and P .. 'party:' .. id
  if not id or not call('ZSCORE', key .. ':members', session) then return nil end
  return { id = id, key = key, members = call('ZRANGE', key .. ':members', 0, -1) }
end
