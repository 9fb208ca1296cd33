package store

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
)

// A library that a script forgot to list would fail only in the branch that uses it.
func TestScriptsUseOnlyTheirLibrariesAndSetNoGlobal(t *testing.T) {
	allowed := strings.Fields("ARGV KEYS redis cjson string table math assert ipairs pairs tonumber type unpack")
	table, err := os.ReadFile("scripts.go")
	if err != nil {
		t.Fatal(err)
	}
	scripts := regexp.MustCompile(`newScript\("(.*)", "(.*)"\)`).FindAllStringSubmatch(string(table), -1)
	if len(scripts) == 0 {
		t.Fatal("scripts.go lists no script")
	}
	for _, s := range scripts {
		var source strings.Builder
		for _, file := range append(strings.Fields("base "+s[2]), "../"+s[1]) {
			text, err := os.ReadFile("lua/lib/" + file + ".lua")
			if err != nil {
				t.Fatal(err)
			}
			source.Write(text)
		}
		chunk, err := parse.Parse(strings.NewReader(source.String()), s[1])
		if err != nil {
			t.Fatal(err)
		}
		main, err := lua.Compile(chunk, s[1])
		if err != nil {
			t.Fatal(err)
		}
		for functions := []*lua.FunctionProto{main}; len(functions) > 0; {
			f := functions[0]
			functions = append(functions[1:], f.FunctionPrototypes...)
			for _, instruction := range f.Code {
				// The top 6 bits are the operation, and the low 18 the constant that names the global.
				if op := int(instruction >> 26); op == lua.OP_GETGLOBAL || op == lua.OP_SETGLOBAL {
					if name := f.Constants[instruction&(1<<18-1)].String(); op == lua.OP_SETGLOBAL || !slices.Contains(allowed, name) {
						t.Errorf("%s uses the global %s", s[1], name)
					}
				}
			}
		}
	}
}
