package simredis

import (
	"crypto/sha1"
	"fmt"
	"strconv"
	"strings"

	luajson "github.com/alicebob/miniredis/v2/gopher-json"
	"github.com/alicebob/miniredis/v2/server"
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
)

// compiled holds every script that any server has been sent. Simulations run one at a time.
var compiled = map[string]*lua.FunctionProto{}

// interpreter runs scripts in one Lua state. miniredis makes a new state for each,
// which would be most of a simulation's time.
type interpreter struct {
	state *lua.LState
	// loaded is the scripts that this server knows, by hash.
	loaded map[string]*lua.LFunction
	// Of the script that is running. slot starts its declared keys, up to the end of their hash tag.
	data *database
	slot string
}

func newInterpreter() *interpreter {
	l := lua.NewState()
	in := &interpreter{state: l, loaded: map[string]*lua.LFunction{}}
	l.SetGlobal("redis", l.SetFuncs(l.NewTable(), map[string]lua.LGFunction{"call": in.call}))
	luajson.Preload(l)
	if err := l.DoString(`cjson = require('json')
		function redis.error_reply(text) return { err = text } end
		local function refuse(_, name) error('a script used the global ' .. name) end
		setmetatable(_G, { __index = refuse, __newindex = refuse })`); err != nil {
		panic(err)
	}
	return in
}

// run takes the arguments of EVAL or EVALSHA.
func (in *interpreter) run(data *database, peer *server.Peer, byHash bool, args []string) {
	hash := args[0]
	if !byHash {
		hash = in.load(args[0])
	}
	script, l := in.loaded[hash], in.state
	if script == nil {
		peer.WriteError("NOSCRIPT No matching script. Please use EVAL.")
		return
	}
	keys, _ := strconv.Atoi(args[1])
	l.G.Global.RawSetString("KEYS", table(l, args[2:2+keys]))
	l.G.Global.RawSetString("ARGV", table(l, args[2+keys:]))
	in.data, in.slot = data, ""
	if keys > 0 {
		in.slot, _, _ = strings.Cut(args[2], "}")
	}
	l.Push(script)
	if err := l.PCall(0, 1, nil); err != nil {
		text, _, _ := strings.Cut(err.Error(), "\n")
		peer.WriteError(text)
		return
	}
	writeReply(peer, l.Get(-1))
	l.Pop(1)
}

func (in *interpreter) load(source string) (hash string) {
	hash = fmt.Sprintf("%x", sha1.Sum([]byte(source)))
	if compiled[hash] == nil {
		chunk, err := parse.Parse(strings.NewReader(source), "script")
		if err == nil {
			compiled[hash], err = lua.Compile(chunk, "script")
		}
		if err != nil {
			panic(err)
		}
	}
	in.loaded[hash] = in.state.NewFunctionFromProto(compiled[hash])
	return hash
}

// call is redis.call.
func (in *interpreter) call(l *lua.LState) int {
	args := make([]string, l.GetTop())
	for i := range args {
		args[i] = l.CheckString(i + 1)
	}
	if len(args) > 1 && !strings.HasPrefix(args[1], in.slot) {
		panic("simredis: a script of the slot " + in.slot + "} used " + args[1])
	}
	reply, err := in.data.call(args)
	if err != nil {
		l.Error(lua.LString(err.Error()), 0)
	}
	l.Push(toLua(l, reply))
	return 1
}

func table[T any](l *lua.LState, items []T) *lua.LTable {
	t := l.CreateTable(len(items), 0)
	for _, item := range items {
		t.Append(toLua(l, item))
	}
	return t
}

func toLua(l *lua.LState, reply any) lua.LValue {
	switch r := reply.(type) {
	case string:
		return lua.LString(r)
	case int:
		return lua.LNumber(r)
	case []any:
		return table(l, r)
	case server.Simple:
		status := l.CreateTable(0, 1)
		status.RawSetString("ok", lua.LString(r))
		return status
	}
	return lua.LFalse
}

func writeReply(peer *server.Peer, value lua.LValue) {
	switch v := value.(type) {
	case lua.LString:
		peer.WriteBulk(string(v))
	case lua.LNumber:
		peer.WriteInt(int(v))
	case *lua.LTable:
		if text, failed := v.RawGetString("err").(lua.LString); failed {
			peer.WriteError(string(text))
			return
		}
		length := 0
		for v.RawGetInt(length+1) != lua.LNil {
			length++
		}
		peer.WriteLen(length)
		for i := range length {
			writeReply(peer, v.RawGetInt(i+1))
		}
	default:
		if value == lua.LTrue {
			peer.WriteInt(1)
		} else {
			peer.WriteNull()
		}
	}
}
