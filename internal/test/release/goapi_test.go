package release

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/roomtide/roomtide/"

// noAPI lists the exports whose documentation says that any release may change them. Only their names count.
var noAPI = []string{"gateway.Run", "roomd.Run", "matchmaker.Run", "client/web.Source"}

func TestReleasedGoNamesKeepTheirSignatures(t *testing.T) {
	t.Parallel()
	checkKept(t, "go.txt", withNarrowerUnions(goNames(t, today)))
}

// withNarrowerUnions adds, for a type whose last parameter takes a union, the same type with each
// shorter start of that union. Whatever a release could be given, today's can too.
func withNarrowerUnions(lines []string) []string {
	lastTerm := regexp.MustCompile(`^(.*: type .*) \| [^|,]*(\] struct)$`)
	for i := 0; i < len(lines); i++ {
		if parts := lastTerm.FindStringSubmatch(lines[i]); parts != nil {
			lines = append(lines, parts[1]+parts[2])
		}
	}
	return lines
}

func TestThePublicAPIChangesOnlyOnPurpose(t *testing.T) {
	t.Parallel()
	const golden = "testdata/api.txt"
	got := goNames(t, today)
	if os.Getenv("ROOMTIDE_UPDATE") != "" {
		writeLines(t, golden, got)
	}
	want := readLines(t, golden)
	for _, line := range missing(want, got) {
		t.Errorf("a promise is broken: %s", line)
	}
	for _, line := range missing(got, want) {
		t.Errorf("a promise is new: %s", line)
	}
	if t.Failed() {
		t.Log("if that is meant, run ROOMTIDE_UPDATE=1 go test ./internal/test/release -run " + t.Name())
	}
}

// goNames lists every name that other modules can use. It leaves out what they
// cannot depend on: the names of parameters, and where an internal type lives.
func goNames(t *testing.T, v version) (lines []string) {
	for _, pkg := range publicPackages(t, v.source(t)) {
		lines = append(lines, describe(pkg)...)
	}
	return lines
}

// publicPackages loads a module's importable packages from the compiler's export data.
func publicPackages(t *testing.T, root string) (public []*types.Package) {
	list := func(args ...string) []string {
		return splitLines(run(t, root, "go", append([]string{"list"}, args...)...))
	}
	paths := slices.DeleteFunc(list(`-f={{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./..."), isInternal)
	exports := map[string]string{}
	for _, line := range list(append([]string{"-export", "-deps", "-f={{.ImportPath}} {{.Export}}"}, paths...)...) {
		path, file, _ := strings.Cut(line, " ")
		exports[path] = file
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	for _, path := range paths {
		pkg, err := loader.Import(path)
		must(t, err)
		public = append(public, pkg)
	}
	return public
}

func isInternal(path string) bool { return strings.Contains(path+"/", "/internal/") }

// listing collects the lines of one package.
type listing struct {
	pkg   *types.Package
	lines []string
}

// describe returns a line for each exported name, field and method of a package.
func describe(pkg *types.Package) []string {
	l := &listing{pkg: pkg}
	for _, name := range pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		if slices.Contains(noAPI, l.path()+"."+name) {
			l.add("%s is exported, but no API", name)
			continue
		}
		switch object := pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			l.add("const %s %s = %s", name, l.spell(object.Type()), object.Val().ExactString())
		case *types.TypeName:
			l.addType(object)
		case *types.Func:
			l.add("func %s%s%s", name, l.typeParams(object.Signature().TypeParams()), l.signature(object.Signature()))
		default:
			l.add("var %s %s", name, l.spell(object.Type()))
		}
	}
	return l.lines
}

func (l *listing) path() string { return strings.TrimPrefix(l.pkg.Path(), module) }

func (l *listing) add(format string, args ...any) {
	l.lines = append(l.lines, l.path()+": "+strings.TrimSpace(fmt.Sprintf(format, args...)))
}

// addType lists an alias of an internal type as if that type were declared here.
func (l *listing) addType(object *types.TypeName) {
	name, typ := object.Name(), types.Unalias(object.Type())
	named, isNamed := typ.(*types.Named)
	internal := isNamed && named.Obj().Pkg() != nil && isInternal(named.Obj().Pkg().Path())
	if object.IsAlias() && !internal {
		l.add("type %s = %s", name, l.spell(typ)) // its members are listed with that type
		return
	}
	declared := name + l.typeParams(named.TypeParams())
	switch underlying := typ.Underlying().(type) {
	case *types.Struct:
		l.add("type %s struct", declared)
		l.addFields(name, underlying)
	case *types.Interface:
		l.add("type %s interface{%s}", declared, l.interfaceMethods(underlying))
	default:
		l.add("type %s %s", declared, l.spell(underlying))
	}
	onValues := types.NewMethodSet(typ)
	for method := range types.NewMethodSet(types.NewPointer(typ)).Methods() {
		if m := method.Obj(); m.Exported() {
			receiver := name
			if onValues.Lookup(m.Pkg(), m.Name()) == nil {
				receiver = "*" + name
			}
			l.add("func (%s) %s%s", receiver, m.Name(), l.signature(method.Type().(*types.Signature)))
		}
	}
}

// addFields includes the fields that a hidden embedded struct promotes.
func (l *listing) addFields(name string, s *types.Struct) {
	for i := range s.NumFields() {
		field := s.Field(i)
		inner, isStruct := field.Type().Underlying().(*types.Struct)
		switch {
		case field.Exported() && field.Embedded():
			l.add("field %s embeds %s", name, l.spell(field.Type()))
		case field.Exported():
			l.add("field %s.%s %s %s", name, field.Name(), l.spell(field.Type()), s.Tag(i))
		case field.Embedded() && isStruct:
			l.addFields(name, inner)
		}
	}
}

// interfaceMethods puts them all on one line, because a new method breaks whoever implements the interface.
func (l *listing) interfaceMethods(i *types.Interface) string {
	var methods []string
	for m := range i.Methods() {
		if m.Exported() {
			methods = append(methods, m.Name()+l.signature(m.Signature()))
		} else if !slices.Contains(methods, "unexported methods") {
			methods = append(methods, "unexported methods")
		}
	}
	return strings.Join(methods, "; ")
}

func (l *listing) typeParams(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	var params []string
	for param := range list.TypeParams() {
		params = append(params, param.Obj().Name()+" "+l.spell(param.Constraint()))
	}
	return "[" + strings.Join(params, ", ") + "]"
}

func (l *listing) signature(s *types.Signature) string {
	params, results := l.spellEach(s.Params()), l.spellEach(s.Results())
	if last := len(params) - 1; s.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	returned := strings.Join(results, ", ")
	if len(results) > 1 {
		returned = "(" + returned + ")"
	}
	return strings.TrimSpace("(" + strings.Join(params, ", ") + ") " + returned)
}

func (l *listing) spellEach(tuple *types.Tuple) (spelt []string) {
	for variable := range tuple.Variables() {
		spelt = append(spelt, l.spell(variable.Type()))
	}
	return spelt
}

func (l *listing) spell(typ types.Type) string {
	if signature, ok := typ.(*types.Signature); ok {
		return "func" + l.signature(signature)
	}
	return types.TypeString(typ, func(other *types.Package) string {
		switch {
		case other == l.pkg:
			return ""
		case isInternal(other.Path()):
			return "internal"
		}
		return other.Name()
	})
}
