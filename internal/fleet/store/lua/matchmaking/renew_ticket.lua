-- Describes a ticket to one of its players, and keeps it alive or cancels it.
local session, t, cancel, ttl_ms = arg(), load_ticket(arg()), arg() == '1', num()
if not t or not call('HGET', t.key, 'profile:' .. session) then return { 'not_found', 'there is no such ticket' } end
if cancel then
  cancel_ticket(t)
elseif t.state == 'waiting' then
  renew_ticket(t, ttl_ms)
end
return { 'ok', describe_ticket(t), stirred }
