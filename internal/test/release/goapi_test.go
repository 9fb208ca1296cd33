// Package release holds only tests, which keep the promises of every release.
package release

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"../../.."
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	module = "github.com/roomtide/roomtide/"
	root   = "../../.."
	golden = "testdata/api.txt"
)

func TestThePublicAPIChangesOnlyOnPurpose(t *testing.T) {
	var got []string
	for _, pkg := range publicPackages(t) {
		got = append(got, describe(pkg)...)
	}
	if os.Getenv("ROOMTIDE_UPDATE") != "" {
		if err := os.WriteFile(golden, []byte(strings.Join(got, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(golden)
	if err != nil {
		t.Fatal(err)
	}
	want := strings.Split(strings.TrimSpace(string(text)), "\n")
	for _, line := range want {
		if !slices.Contains(got, line) {
			t.Errorf("a promise is broken: %s", line)
		}
	}
	for _, line := range got {
		if !slices.Contains(want, line) {
			t.Errorf("a promise is new: %s", line)
		}
	}
	if t.Failed() {
		t.Log("if that is meant, run ROOMTIDE_UPDATE=1 go test ./internal/test/release")
	}
}

// publicPackages loads the module's importable packages from the compiler's export data.
func publicPackages(t *testing.T) (public []*types.Package) {
	// go test keeps a result until a folder that the test read changes, and cannot see what go list reads.
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && (entry.Name() == "node_modules" || entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	paths := slices.DeleteFunc(list(t, `-f={{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./..."), isInternal)
	exports := map[string]string{}
	for _, line := range list(t, append([]string{"-export", "-deps", "-f={{.ImportPath}} {{.Export}}"}, paths...)...) {
		path, file, _ := strings.Cut(line, " ")
		exports[path] = file
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	for _, path := range paths {
		pkg, err := loader.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		public = append(public, pkg)
	}
	return public
}

func list(t *testing.T, args ...string) []string {
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	cmd.Dir, cmd.Stderr = root, t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func isInternal(path string) bool { return strings.Contains(path+"/", "/internal/") }

// describe returns a line for each exported name, field and method of a package.
func describe(pkg *types.Package) (lines []string) {
	qualify := func(other *types.Package) string {
		switch {
		case other == pkg:
			return ""
		case isInternal(other.Path()):
			return strings.TrimPrefix(other.Path(), module)
		}
		return other.Name()
	}
	add := func(format string, args ...any) {
		lines = append(lines, strings.TrimPrefix(pkg.Path(), module)+": "+strings.TrimSpace(fmt.Sprintf(format, args...)))
	}
	for _, name := range pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch object := pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			add("%s = %s", types.ObjectString(object, qualify), object.Val().ExactString())
		case *types.TypeName:
			describeType(object, qualify, add)
		default:
			add("%s", types.ObjectString(object, qualify))
		}
	}
	return lines
}

func describeType(object *types.TypeName, qualify types.Qualifier, add func(string, ...any)) {
	name, typ := object.Name(), types.Unalias(object.Type())
	structure, isStruct := typ.Underlying().(*types.Struct)
	if isStruct && !object.IsAlias() {
		add("type %s struct", types.TypeString(typ, qualify))
	} else {
		add("%s", types.ObjectString(object, qualify))
	}
	// An alias promises the members of its type. Those of a public type are listed with it.
	if named, ok := typ.(*types.Named); ok && object.IsAlias() && named.Obj().Pkg() != nil && !isInternal(named.Obj().Pkg().Path()) {
		return
	}
	if isStruct {
		describeFields(name, structure, qualify, add)
	}
	onValues := types.NewMethodSet(typ)
	for method := range types.NewMethodSet(types.NewPointer(typ)).Methods() {
		if m := method.Obj(); m.Exported() {
			receiver := name
			if onValues.Lookup(m.Pkg(), m.Name()) == nil {
				receiver = "*" + name
			}
			add("func (%s) %s%s", receiver, m.Name(), strings.TrimPrefix(types.TypeString(method.Type(), qualify), "func"))
		}
	}
}

// describeFields includes the fields that a hidden embedded struct promotes.
func describeFields(name string, s *types.Struct, qualify types.Qualifier, add func(string, ...any)) {
	for i := range s.NumFields() {
		field := s.Field(i)
		inner, isStruct := field.Type().Underlying().(*types.Struct)
		switch {
		case field.Exported() && field.Embedded():
			add("field %s embeds %s", name, types.TypeString(field.Type(), qualify))
		case field.Exported():
			add("field %s.%s %s %s", name, field.Name(), types.TypeString(field.Type(), qualify), s.Tag(i))
		case field.Embedded() && isStruct:
			describeFields(name, inner, qualify, add)
		}
	}
}
