package translate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// access refuses writes to what a rule may only read. It follows every pointer and slice
// from where it is made to where it is written through, whatever the order of statements
// and whoever the caller, so it may refuse a write that cannot happen but misses none.
type access struct {
	*output
	functions *functions
	// holders are the variables, results, fields and elements that can hold a pointer.
	holders map[any]*holder
	writes  []write

	world, static, row, input *holder
	// The function that is being read.
	function *function
	info     *types.Info
}

type write struct {
	at     ast.Expr
	routes []route
	typ    types.Type
}

// result is a key of holders.
type result struct {
	function string
	index    int
}

func checkAccess(o *output, fs *functions, rules, reached []*function) {
	source := func(o origin) *holder { return &holder{origins: map[origin]bool{o: true}} }
	a := &access{
		output: o, functions: fs, holders: map[any]*holder{}, row: source(inRow),
		world:  source("the world, which a rule can only read: change it in Apply"),
		static: source("a package variable, which a page has only a copy of: keep what changes in a predict field"),
		input:  source("the input, which a page uses again: change a copy"),
	}
	for _, rule := range rules {
		signature := rule.object.Signature()
		a.flow(a.holder(signature.Recv()), signature.Recv().Type(), []route{{from: a.row}})
		a.flow(nil, signature.Params().At(0).Type(), []route{{from: a.input}})
	}
	for _, f := range reached {
		a.function, a.info = f, f.pkg.info
		ast.Inspect(f.syntax.Body, a.visit)
	}
	for a.spread() {
		continue
	}
	for _, w := range a.writes {
		for _, o := range reach(w.routes) {
			if o = overwrite(o, w.typ); o != "" {
				a.refuse(w.at, "this writes to %s", o)
			}
		}
	}
}

func (a *access) holder(key any) *holder {
	if a.holders[key] == nil {
		a.holders[key] = &holder{origins: map[origin]bool{}}
	}
	return a.holders[key]
}

// elements is the holder of the pointers of type t that lists, maps and other pointers hold.
func (a *access) elements(t types.Type) *holder { return a.holder(typeKey(t.Underlying())) }

// spread carries origins one step further, and reports whether any holder gained one.
func (a *access) spread() (gained bool) {
	for _, h := range a.holders {
		for _, o := range reach(h.sources) {
			gained = gained || !h.origins[o]
			h.origins[o] = true
		}
	}
	return gained
}

// flow notes that a value is stored. For a pointer or a slice, routes are where it
// leads. For a struct or an array they are where it was, which is where its own pointers lead.
func (a *access) flow(to *holder, t types.Type, routes []route) {
	switch {
	case t == nil || len(routes) == 0:
	case isReference(t) && to != nil:
		to.sources = append(to.sources, routes...)
	case is[*types.Array](t):
		a.flow(a.elements(elemOf(t)), elemOf(t), routes)
	case isStruct(t):
		for _, f := range fieldsOf(t) {
			a.flow(a.holder(f.key()), f.Type(), through(routes, f))
		}
	}
}

// spot is an expression's place in memory, and the holder that stands for it if it has a pointer.
type spot struct {
	routes []route
	holder *holder
	typ    types.Type
}

// leads returns the routes that flow takes. A pointer in the row, the world or static data stays within that.
func (s spot) leads() []route {
	if s.holder != nil && isReference(s.typ) {
		return append(slices.Clip(s.routes), route{from: s.holder})
	}
	return s.routes
}

// inside returns the spot of a list's element, or of what a pointer points to.
func (a *access) inside(s spot) spot {
	return spot{s.leads(), a.elements(elemOf(s.typ)), elemOf(s.typ)}
}

func (a *access) follow(s spot, path []field) spot {
	for _, f := range path {
		s = spot{through(s.leads(), f), a.holder(f.key()), f.Type()}
	}
	return s
}

func (a *access) spotOf(e ast.Expr) spot {
	t := a.info.TypeOf(e)
	if v, ok := objectOf(a.info, e).(*types.Var); ok && isGlobal(v) {
		return spot{routes: []route{{from: a.static}}, typ: t}
	} else if ok {
		return spot{holder: a.holder(v), typ: t}
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return a.spotOf(e.X)
	case *ast.SelectorExpr:
		if s := a.info.Selections[e]; s != nil && s.Kind() == types.FieldVal {
			return a.follow(a.spotOf(e.X), pathOf(s))
		}
	case *ast.IndexExpr:
		if list := a.spotOf(e.X); list.typ != nil && (isList(pointee(list.typ)) || is[*types.Map](list.typ)) {
			return a.inside(spot{routes: list.leads(), typ: pointee(list.typ)})
		}
	case *ast.StarExpr:
		return a.inside(a.spotOf(e.X))
	case *ast.SliceExpr:
		return spot{routes: a.spotOf(e.X).leads(), typ: t}
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return a.addressOf(a.spotOf(e.X))
		}
	case *ast.CallExpr:
		return a.resultOf(e, 0, t)
	}
	return spot{typ: t}
}

func (a *access) addressOf(s spot) spot {
	if s.holder != nil && isReference(s.typ) { // a pointer may now be read, or replaced, through another
		a.flow(a.elements(s.typ), s.typ, []route{{from: s.holder}})
		a.flow(s.holder, s.typ, []route{{from: a.elements(s.typ)}})
	}
	return spot{routes: s.routes, typ: types.NewPointer(s.typ)}
}

func (a *access) resultOf(e *ast.CallExpr, i int, t types.Type) spot {
	callee, _ := calleeOf(a.info, e)
	switch {
	case callee != nil && callee.Pkg() != nil && callee.Pkg().Path() == gamePath:
		return spot{routes: []route{{from: a.world}}, typ: t}
	case callee != nil:
		return spot{holder: a.holder(result{keyOf(callee), i}), typ: t}
	case a.info.Types[e.Fun].IsType() || builtinOf(a.info, e) == "append":
		return spot{routes: a.spotOf(e.Args[0]).leads(), typ: t}
	}
	return spot{routes: a.spotOf(e.Fun).routes, typ: t} // a sync.OnceValue is static
}

// spotsOf takes a list of values, which may be one call with several results.
func (a *access) spotsOf(values []ast.Expr) (spots []spot) {
	for _, v := range values {
		call, isCall := ast.Unparen(v).(*ast.CallExpr)
		if results, ok := a.info.TypeOf(v).(*types.Tuple); ok && isCall {
			for i := range results.Len() {
				spots = append(spots, a.resultOf(call, i, results.At(i).Type()))
			}
		} else {
			spots = append(spots, a.spotOf(v))
		}
	}
	return spots
}

func (a *access) store(to *holder, from spot) { a.flow(to, from.typ, from.leads()) }

func (a *access) assign(target ast.Expr, from spot) {
	if target != nil && !isBlank(target) {
		to := a.spotOf(target)
		a.writes = append(a.writes, write{target, to.routes, to.typ})
		a.store(to.holder, from)
	}
}

func (a *access) visit(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.FuncLit:
		return false
	case *ast.AssignStmt:
		for i, from := range a.spotsOf(n.Rhs) {
			a.assign(n.Lhs[i], from)
		}
		if len(n.Lhs) == 2 && len(n.Rhs) == 1 { // whether a map has a key
			a.assign(n.Lhs[1], spot{typ: types.Typ[types.Bool]})
		}
	case *ast.ValueSpec:
		for i, from := range a.spotsOf(n.Values) {
			a.assign(n.Names[i], from)
		}
	case *ast.IncDecStmt:
		a.assign(n.X, a.spotOf(n.X))
	case *ast.RangeStmt:
		list := a.spotOf(n.X)
		a.assign(n.Key, spot{typ: types.Typ[types.Int]})
		if isList(pointee(list.typ)) {
			a.assign(n.Value, a.inside(spot{routes: list.leads(), typ: pointee(list.typ)}))
		} else if n.Value != nil {
			a.assign(n.Value, spot{routes: list.routes, typ: a.info.TypeOf(n.Value)})
		}
	case *ast.ReturnStmt:
		spots := a.spotsOf(n.Results)
		for i := range a.function.object.Signature().Results().Len() {
			if named := a.function.object.Signature().Results().At(i); len(n.Results) == 0 {
				spots = append(spots, spot{holder: a.holder(named), typ: named.Type()})
			}
			a.store(a.holder(result{keyOf(a.function.object), i}), spots[i])
		}
	case *ast.CompositeLit:
		a.visitLiteral(n)
	case *ast.CallExpr:
		a.visitCall(n)
	}
	return true
}

func (a *access) visitLiteral(literal *ast.CompositeLit) {
	t := pointee(a.info.TypeOf(literal))
	for i, element := range literal.Elts {
		if is[*types.Struct](t) {
			f, v := literalField(t, i, element)
			a.store(a.holder(f.key()), a.spotOf(v))
			continue
		}
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			element = pair.Value
		}
		a.store(a.elements(elemOf(t)), a.spotOf(element))
	}
}

func (a *access) visitCall(e *ast.CallExpr) {
	args := a.spotsOf(e.Args)
	// storeRest puts the arguments from first on into a list.
	storeRest := func(list types.Type, first int, spread bool) {
		for _, arg := range args[min(first, len(args)):] {
			if spread && isList(arg.typ) {
				arg = a.inside(arg)
			}
			a.store(a.elements(elemOf(list)), arg)
		}
	}
	if name := builtinOf(a.info, e); (name == "append" || name == "copy" || name == "clear") && is[*types.Slice](args[0].typ) {
		a.writes = append(a.writes, write{e, args[0].leads(), elemOf(args[0].typ)})
		storeRest(args[0].typ, 1, name == "copy" || e.Ellipsis.IsValid())
	}
	callee, method := calleeOf(a.info, e)
	if callee == nil {
		return
	}
	f, _ := a.functions.find(callee) // translating the call has reported an error
	if f == nil {
		return
	}
	signature := f.object.Signature()
	if method != nil {
		receiver := a.follow(a.spotOf(method.X), pathOf(a.info.Selections[method]))
		if wanted, given := is[*types.Pointer](signature.Recv().Type()), is[*types.Pointer](receiver.typ); wanted && !given {
			receiver = a.addressOf(receiver)
		} else if given && !wanted {
			receiver = a.inside(receiver)
		}
		a.store(a.holder(signature.Recv()), receiver)
	}
	for i := range signature.Params().Len() {
		if parameter := signature.Params().At(i); signature.Variadic() && i == signature.Params().Len()-1 && !e.Ellipsis.IsValid() {
			storeRest(parameter.Type(), i, false)
		} else {
			a.store(a.holder(parameter), args[i])
		}
	}
}
