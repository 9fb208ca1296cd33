-- Says what a code names.
local target, refusal = resolve_code(arg(), arg())
return refusal or { 'ok', target }
