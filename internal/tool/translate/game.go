package translate

import (
	"reflect"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/state"
)

// schemaOf returns a game's types, or nil for a game that did not come from game.Define.
func schemaOf(g engine.Game) *state.Schema {
	if typed, ok := g.(interface{ Types() *state.Schema }); ok {
		return typed.Types()
	}
	return nil
}

// HasRules reports whether any of a game's rows has a Predict.
func HasRules(g engine.Game) bool {
	schema := schemaOf(g)
	return schema != nil && slices.ContainsFunc(schema.Tables, func(table *state.TableType) bool {
		method, ok := reflect.PointerTo(table.Type).MethodByName("Predict")
		return ok && method.Type.NumIn() == 3 && method.Type.In(2).PkgPath() == gamePath && method.Type.In(2).Name() == "Step"
	})
}

// SourceOf returns the source of a game of the running program that [HasRules]. The go
// command will run in dir, which must be within the module that the program was built from.
func SourceOf(g engine.Game, dir string) Source {
	world := schemaOf(g).Values.Type
	source := Source{Dir: dir, Package: world.PkgPath(), World: world.Name()}
	if info, ok := debug.ReadBuildInfo(); ok && source.Package == "main" {
		source.Package = strings.TrimSuffix(info.Path, ".test")
	}
	if source.Package == "main" || source.Package == "command-line-arguments" { // as after `go run *.go`
		source.Dir, source.Package = "", "."
	}
	return source
}
