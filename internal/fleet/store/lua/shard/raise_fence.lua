-- Follows a claim in the directory. From here on the state takes no write of an earlier owner.
local stored = load_fence()
if stored.ended then return refuse('discarded') end
if deposes(stored, args.fence) then return refuse('lost') end
if not same_fence(stored, args.fence) then
  store_fence(args.fence, 0)
  if args.keeps and keep_checkpoint(key) then expire_kept(key) end
end
return reply(true)
