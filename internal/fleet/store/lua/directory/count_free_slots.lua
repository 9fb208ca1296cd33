-- Counts the free slots for a game on workers other than the given one.
local game, except = arg(), arg()
local free = 0
for _, w in ipairs(hosts_of(game)) do
  if w.id ~= except then free = free + math.max(w.slots - w.rooms, 0) end
end
return free
