package translate

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/roomtide/roomtide/internal/tool/translate/dump"
)

//go:embed dump/dump.go
var dumpSource string

// statics are the package variables that the rules read. The code that builds them is
// not translated: Go runs it, and the page gets the result.
type statics struct {
	*shapes
	list []static
}

type static struct {
	variable *types.Var
	// called says that it is a sync.OnceValue, which stands for its result.
	called bool
	typ    types.Type
	at     ast.Node
}

// use translates a read of a package variable, or a call of one, whose type is t.
func (s *statics) use(at ast.Expr, v *types.Var, t types.Type) value {
	_, called := at.(*ast.CallExpr)
	pkg, _ := s.source(v)
	switch {
	case pkg == nil:
		s.refuse(at, "a rule cannot read %s.%s: copy it to a variable of your own package", v.Pkg().Name(), v.Name())
		return invalid(t)
	case called && !isOnceValue(pkg, v):
		s.refuse(at, "a rule cannot call the variable %s: declare a function, or make it a sync.OnceValue if it builds data", v.Name())
		return invalid(t)
	}
	if !slices.ContainsFunc(s.list, func(known static) bool { return keyOf(known.variable) == keyOf(v) }) {
		s.list = append(s.list, static{v, called, t, at})
	}
	s.typeOf(at, t, enum{})
	return value{code: atom(s.nameOf(v)), typ: t, sharing: frozen}
}

func isOnceValue(pkg *goPackage, v *types.Var) bool {
	spec := pkg.declarations[keyOf(v)].(*ast.ValueSpec)
	i := slices.IndexFunc(spec.Names, func(name *ast.Ident) bool { return name.Name == v.Name() })
	if i >= len(spec.Values) {
		return false
	}
	call, ok := spec.Values[i].(*ast.CallExpr)
	if !ok {
		return false
	}
	callee, _ := calleeOf(pkg.info, call)
	return callee != nil && callee.FullName() == "sync.OnceValue"
}

// evaluate builds the game's package with a few files laid over it, which print the
// variables once every init function has run. Nothing is written among the game's own files.
func (s *statics) evaluate(ctx context.Context) (graph dump.Graph, err error) {
	folder, err := os.MkdirTemp("", "roomtide-static")
	if err != nil {
		return graph, err
	}
	defer os.RemoveAll(folder)
	files, target := s.overlay()
	replace := map[string]string{}
	for path, text := range files {
		replace[path] = filepath.Join(folder, fmt.Sprint(len(replace), ".go"))
		if err := os.WriteFile(replace[path], []byte(text), 0o600); err != nil {
			return graph, err
		}
	}
	overlay, result := filepath.Join(folder, "overlay.json"), filepath.Join(folder, "result.json")
	text, _ := json.Marshal(map[string]any{"Replace": replace}) // strings always can be
	if err := os.WriteFile(overlay, text, 0o600); err != nil {
		return graph, err
	}
	if _, err := runGo(ctx, s.dir, "run", "-overlay", overlay, target, result); err != nil {
		return graph, err
	}
	if text, err = os.ReadFile(result); err != nil {
		return graph, err
	}
	return graph, json.Unmarshal(text, &graph)
}

// overlay returns the files that evaluate adds, by path, and the main package to run.
func (s *statics) overlay() (files map[string]string, target string) {
	const file, folder = "zz_roomtide_static.go", "roomtide_static"
	root := s.root
	getters, imports, roots := map[*goPackage]string{}, "", ""
	for i, v := range s.list {
		pkg, pointer := s.packages[v.variable.Pkg().Path()], "return &"+v.variable.Name()
		if v.called {
			pointer = fmt.Sprintf("roomtideValue := %s(); return &roomtideValue", v.variable.Name())
		}
		getters[pkg] += fmt.Sprintf("func RoomtideStatic%d() interface{} { %s }\n", i, pointer)
		if roots += ", "; pkg != root {
			imports += fmt.Sprintf("import roomtide%d %q\n", i, pkg.ImportPath)
			roots += fmt.Sprintf("roomtide%d.", i)
		}
		roots += fmt.Sprintf("RoomtideStatic%d()", i)
	}
	fields := map[string]bool{}
	for _, keys := range []map[string]bool{s.used, s.sent} {
		for key := range keys {
			fields[key[strings.LastIndex(key, ".")+1:]] = true
		}
	}
	getters[root] = fmt.Sprintf("import roomtideDump %q\n%s%sfunc init() { roomtideDump.Exit(%#v%s) }\n",
		root.ImportPath+"/"+folder, imports, getters[root], slices.Sorted(maps.Keys(fields)), roots)

	files = map[string]string{filepath.Join(root.Dir, folder, "dump.go"): dumpSource}
	for pkg, text := range getters {
		files[filepath.Join(pkg.Dir, file)] = "package " + pkg.Name + "\n" + text
	}
	if root.Name == "main" {
		return files, root.ImportPath
	}
	files[filepath.Join(root.Dir, folder, "main", "main.go")] = fmt.Sprintf("package main\nimport _ %q\nfunc main() {}\n", root.ImportPath)
	return files, root.ImportPath + "/" + folder + "/main"
}
