package translate

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
)

// function is a Go function that a rule reaches, with what its body does to variables and memory.
type function struct {
	object *types.Func
	pkg    *goPackage
	syntax *ast.FuncDecl

	locals map[types.Object]usage
	// writes names the fields that it changes through pointers and slices, and has anyMemory
	// if it changes anything else that way.
	writes  map[string]bool
	callees []*types.Func
}

// usage is what a function does with one of its variables, besides reading it.
type usage struct {
	// reassigned is the variable as a whole, and changed a field or an element of it.
	reassigned, changed bool
	// addressed says that a pointer or a slice may lead to it.
	addressed bool
}

const anyMemory = "*"

// functions finds the source of functions, once for each.
type functions struct {
	*program
	known map[string]*function
}

// find returns nil for a function that has no source to translate.
func (fs *functions) find(object *types.Func) (*function, error) {
	if f, ok := fs.known[keyOf(object)]; ok {
		return f, nil
	}
	pkg, err := fs.source(object)
	if pkg == nil || err != nil {
		return nil, err
	}
	syntax, _ := pkg.declarations[keyOf(object)].(*ast.FuncDecl)
	if syntax == nil || syntax.Body == nil {
		return nil, nil
	}
	f := &function{
		object: pkg.info.Defs[syntax.Name].(*types.Func), pkg: pkg, syntax: syntax,
		locals: map[types.Object]usage{}, writes: map[string]bool{},
	}
	ast.Inspect(syntax.Body, f.survey)
	fs.known[keyOf(object)] = f
	return f, nil
}

// effects returns what a function and all that it calls write, as in function.writes.
func (fs *functions) effects(object *types.Func) map[string]bool {
	all, seen := map[string]bool{}, map[*function]bool{}
	var add func(*types.Func)
	add = func(object *types.Func) {
		if f, _ := fs.find(object); f != nil && !seen[f] { // translating the call reports an error
			seen[f] = true
			maps.Copy(all, f.writes)
			for _, callee := range f.callees {
				add(callee)
			}
		}
	}
	add(object)
	return all
}

func (f *function) survey(node ast.Node) bool {
	info := f.pkg.info
	switch n := node.(type) {
	case *ast.AssignStmt:
		for _, target := range n.Lhs {
			f.write(target)
		}
	case *ast.IncDecStmt:
		f.write(n.X)
	case *ast.RangeStmt:
		f.write(n.Key)
		f.write(n.Value)
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			f.address(n.X)
		}
	case *ast.SliceExpr:
		if is[*types.Array](info.TypeOf(n.X)) {
			f.address(n.X)
		}
	case *ast.CallExpr:
		if name := builtinOf(info, n); name == "append" || name == "copy" || name == "clear" {
			f.writes[anyMemory] = true
		}
		callee, method := calleeOf(info, n)
		if callee != nil {
			f.callees = append(f.callees, callee)
		}
		if method != nil && is[*types.Pointer](callee.Signature().Recv().Type()) && !is[*types.Pointer](info.TypeOf(method.X)) {
			f.address(method.X)
		}
	}
	return true
}

func (f *function) write(target ast.Expr) {
	name, whole := ast.Unparen(target).(*ast.Ident)
	if target == nil || whole && (name.Name == "_" || f.pkg.info.Defs[name] != nil) {
		return
	}
	if local := localOf(f.pkg.info, target); local != nil {
		u := f.locals[local]
		u.reassigned, u.changed = u.reassigned || whole, u.changed || !whole
		f.locals[local] = u
	} else if field, ok := ast.Unparen(target).(*ast.SelectorExpr); ok && !isAggregate(f.pkg.info.TypeOf(field)) {
		f.writes[field.Sel.Name] = true
	} else {
		f.writes[anyMemory] = true
	}
}

func (f *function) address(place ast.Expr) {
	if local := localOf(f.pkg.info, place); local != nil {
		u := f.locals[local]
		u.addressed = true
		f.locals[local] = u
	}
}

// localOf returns the local variable that holds a place, or nil if a pointer or a slice leads to the place.
func localOf(info *types.Info, place ast.Expr) types.Object {
	switch e := ast.Unparen(place).(type) {
	case *ast.Ident:
		if v, ok := info.ObjectOf(e).(*types.Var); ok && !isGlobal(v) {
			return v
		}
	case *ast.SelectorExpr:
		if s := info.Selections[e]; s != nil && !s.Indirect() {
			return localOf(info, e.X)
		}
	case *ast.IndexExpr:
		if t := info.TypeOf(e.X); t != nil && is[*types.Array](t) {
			return localOf(info, e.X)
		}
	}
	return nil
}
