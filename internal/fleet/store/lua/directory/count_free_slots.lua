-- Counts the free slots for a game on all workers but one.
local free = 0
for _, w in ipairs(hosts_of(args.game)) do
  if w.id ~= args.except then free = free + math.max(w.slots - w.rooms, 0) end
end
return reply(free)
