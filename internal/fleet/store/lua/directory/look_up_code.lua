-- Says what a code opens.
local target, refusal = resolve_code(args.code, args.guesser)
return refusal or reply(target)
