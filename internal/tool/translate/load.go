package translate

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// program is a game's packages. Each is checked from source only once a rule reaches
// it, against the compiled form of its imports. So one Go object may have two
// types.Objects, and is known by name.
type program struct {
	dir      string
	files    *token.FileSet
	packages map[string]*goPackage
	root     *goPackage
	compiled types.Importer
}

// goPackage is a package as `go list` describes it, and once it is checked, its syntax.
type goPackage struct {
	ImportPath, Name, Dir, Export string
	GoFiles                       []string
	Standard                      bool

	types *types.Package
	info  *types.Info
	// declarations has each package-level name's *ast.FuncDecl, *ast.ValueSpec or *ast.TypeSpec.
	declarations map[string]ast.Node
	docs         map[string]*ast.CommentGroup
	comments     []*ast.CommentGroup
}

// runGo runs the go command in dir and returns what it prints.
func runGo(ctx context.Context, dir string, args ...string) ([]byte, error) {
	var problems bytes.Buffer
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir, command.Stderr = dir, &problems
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w\n%s", args[0], err, bytes.TrimSpace(problems.Bytes()))
	}
	return out, nil
}

func load(ctx context.Context, dir, pattern string) (*program, error) {
	out, err := runGo(ctx, dir, "list", "-export", "-deps", "-json=ImportPath,Name,Dir,Export,GoFiles,Standard", pattern)
	if err != nil {
		return nil, err
	}
	p := &program{dir: dir, files: token.NewFileSet(), packages: map[string]*goPackage{}}
	for list := json.NewDecoder(bytes.NewReader(out)); list.More(); {
		p.root = new(goPackage) // which comes after all that it imports
		if err := list.Decode(p.root); err != nil {
			return nil, fmt.Errorf("read go list: %w", err)
		}
		p.packages[p.root.ImportPath] = p.root
	}
	p.compiled = importer.ForCompiler(p.files, "gc", func(path string) (io.ReadCloser, error) {
		if p.packages[path] == nil {
			return nil, os.ErrNotExist
		}
		return os.Open(p.packages[path].Export)
	})
	return p, p.check(p.root)
}

// source returns the package that declares an object, with its syntax. It is nil for
// the standard library and package game, whose few usable functions are built in.
func (p *program) source(object types.Object) (*goPackage, error) {
	if object.Pkg() == nil || object.Pkg().Path() == gamePath {
		return nil, nil
	}
	pkg := p.packages[object.Pkg().Path()]
	if pkg == nil || pkg.Standard {
		return nil, nil
	}
	return pkg, p.check(pkg)
}

// changedSince returns a file that has been read and is newer than a time that is not zero, or "".
func (p *program) changedSince(built time.Time) string {
	for _, pkg := range p.packages {
		if pkg.types == nil || built.IsZero() {
			continue
		}
		for _, name := range pkg.GoFiles {
			if info, err := os.Stat(filepath.Join(pkg.Dir, name)); err == nil && info.ModTime().After(built) {
				return name
			}
		}
	}
	return ""
}

func (p *program) check(pkg *goPackage) error {
	if pkg.types != nil {
		return nil
	}
	var files []*ast.File
	for _, name := range pkg.GoFiles {
		file, err := parser.ParseFile(p.files, filepath.Join(pkg.Dir, name), nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	pkg.info = &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
	// The output must not depend on the machine that makes it.
	config := types.Config{Importer: p.compiled, Sizes: types.SizesFor("gc", "amd64")}
	checked, err := config.Check(pkg.ImportPath, p.files, files, pkg.info)
	if err != nil {
		return err
	}
	pkg.types, pkg.declarations, pkg.docs = checked, map[string]ast.Node{}, map[string]*ast.CommentGroup{}
	for _, file := range files {
		pkg.comments = append(pkg.comments, file.Comments...)
		for _, declaration := range file.Decls {
			pkg.index(declaration)
		}
	}
	return nil
}

func (pkg *goPackage) index(declaration ast.Decl) {
	add := func(name *ast.Ident, node ast.Node, doc *ast.CommentGroup) {
		if object := pkg.info.Defs[name]; object != nil {
			pkg.declarations[keyOf(object)], pkg.docs[keyOf(object)] = node, doc
		}
	}
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		add(d.Name, d, d.Doc)
	case *ast.GenDecl:
		var doc *ast.CommentGroup
		if len(d.Specs) == 1 {
			doc = d.Doc
		}
		for _, spec := range d.Specs {
			switch s := spec.(type) {
			case *ast.TypeSpec:
				add(s.Name, s, cmp.Or(s.Doc, doc, s.Comment))
			case *ast.ValueSpec:
				for _, name := range s.Names {
					add(name, s, cmp.Or(s.Doc, doc, s.Comment))
				}
			}
		}
	}
}

// keyOf names a method or a package-level object.
func keyOf(object types.Object) string {
	if f, ok := object.(*types.Func); ok {
		return f.Origin().FullName()
	}
	return object.Pkg().Path() + "." + object.Name()
}

// isGlobal reports whether an object is declared outside every function.
func isGlobal(object types.Object) bool {
	return object.Pkg() != nil && object.Pkg().Scope().Lookup(object.Name()) == object
}

// objectOf returns what a name such as x or pkg.X refers to, or nil for any other expression.
func objectOf(info *types.Info, e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return info.ObjectOf(e)
	case *ast.SelectorExpr:
		if info.Selections[e] == nil {
			return info.Uses[e.Sel]
		}
	}
	return nil
}

// calleeOf returns the function or method that a call names, and a method's selector.
func calleeOf(info *types.Info, call *ast.CallExpr) (*types.Func, *ast.SelectorExpr) {
	fun := ast.Unparen(call.Fun)
	switch instance := fun.(type) {
	case *ast.IndexExpr:
		fun = instance.X
	case *ast.IndexListExpr:
		fun = instance.X
	}
	if selector, ok := fun.(*ast.SelectorExpr); ok && info.Selections[selector] != nil {
		if s := info.Selections[selector]; s.Kind() == types.MethodVal {
			return s.Obj().(*types.Func), selector
		}
		return nil, nil
	}
	f, _ := objectOf(info, fun).(*types.Func)
	return f, nil
}

// builtinOf returns the name of the built-in function that a call names, or "".
func builtinOf(info *types.Info, call *ast.CallExpr) string {
	if builtin, ok := objectOf(info, call.Fun).(*types.Builtin); ok {
		return builtin.Name()
	}
	return ""
}
