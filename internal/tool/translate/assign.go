package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// assignments translates the statements that declare variables and change places.
type assignments struct{ expressions }

// keyword is how a variable is declared.
func (a assignments) keyword(v types.Object) string {
	if u := a.locals[v]; isAggregate(v.Type()) && (u.addressed || !u.reassigned) || !u.reassigned && !u.addressed {
		return "const"
	}
	return "let"
}

// define declares a variable, with a first value or else zero.
func (a assignments) define(at ast.Node, v types.Object, first *value) {
	if first == nil {
		first = &value{code: a.zero(at, v.Type(), enum{}), typ: v.Type(), sharing: fresh}
	}
	c, annotation := held(a.body, at, v, a.recoded(at, *first, enum{})), ""
	// TypeScript would infer too narrow a type from a literal, or from a boolean that it has narrowed.
	isLiteral := first.constant != nil || strings.HasPrefix(c.text, `"`) || c.text == "true" || c.text == "false"
	narrow := isLiteral && a.keyword(v) == "const" || !isLiteral && (a.cyclic || has(v.Type(), types.IsBoolean) && a.keyword(v) == "let")
	if spelt := a.typeOf(at, v.Type(), enum{}); narrow || strings.ContainsAny(c.text[:1], "[{") || c == null || c.text == "new Map()" {
		annotation = ": " + spelt
	}
	a.line("%s %s%s = %s;", a.keyword(v), a.declareLocal(v), annotation, c)
}

// newVariable returns the variable that a target declares, or nil.
func (a assignments) newVariable(target ast.Expr) types.Object {
	if name, ok := target.(*ast.Ident); ok && name.Name != "_" {
		return a.info.Defs[name]
	}
	return nil
}

func (a assignments) target(e ast.Expr, pinned bool) place {
	return places{expressions: a.expressions, pinned: pinned, written: true}.find(e)
}

// store declares or assigns one target.
func (a assignments) store(target ast.Expr, v value) {
	if variable := a.newVariable(target); variable != nil {
		a.define(target, variable, &v)
	} else if !isBlank(target) {
		a.line("%s;", a.target(target, false).set(a.body, target, v))
	}
}

// valueFor translates what is assigned to a target, and leaves an enum for the target to recode.
func (a assignments) valueFor(target, e ast.Expr) value {
	if a.info.Types[e].IsNil() {
		return a.valueAs(e, a.info.TypeOf(target), enum{})
	}
	return a.stored(e)
}

func (a assignments) assign(targets, values []ast.Expr) {
	checkOrder(a.body, targets, values...)
	switch {
	case len(targets) == 1 && isBlank(targets[0]):
		a.line("void %s;", a.stored(values[0]).within(precUnary))
	case len(targets) == 1:
		a.store(targets[0], a.valueFor(targets[0], values[0]))
	case len(values) > 1 && a.independent(targets, values):
		for i := range targets {
			a.assign(targets[i:i+1], values[i:i+1])
		}
	default:
		a.parallel(targets, values)
	}
}

// independent reports whether assigning one target after another does what assigning them at once does.
func (a assignments) independent(targets, values []ast.Expr) bool {
	for i, target := range targets {
		earlier := slices.ContainsFunc(targets[:i], func(e ast.Expr) bool { return a.newVariable(e) == nil && !isBlank(e) })
		if earlier && (!a.isSettled(values[i]) || !a.isSimple(target)) {
			return false
		}
	}
	return true
}

// isSimple reports whether a target is the same place whatever else the statement assigns.
func (a assignments) isSimple(target ast.Expr) bool {
	switch e := ast.Unparen(target).(type) {
	case *ast.Ident:
		return true
	case *ast.SelectorExpr:
		s := a.info.Selections[e]
		if s == nil || slices.ContainsFunc(pathOf(s)[:len(s.Index())-1], func(f field) bool { return !f.flattened() }) {
			return false
		}
		if is[*types.Pointer](s.Recv()) {
			return a.isSettled(e.X)
		}
		return a.isSimple(e.X)
	}
	return false
}

// parallel finds every place and every value, and only then assigns.
func (a assignments) parallel(targets, values []ast.Expr) {
	found := make([]place, len(targets))
	for i, target := range targets {
		if a.newVariable(target) == nil && !isBlank(target) {
			found[i] = a.target(target, true)
		}
	}
	var all code
	items := make([]value, len(targets))
	if len(values) == 1 {
		tuple := a.value(values[0])
		all = tuple.code
		for i := range items {
			items[i] = value{typ: a.info.TypeOf(values[0]).(*types.Tuple).At(i).Type(), sharing: tuple.sharing}
		}
	} else {
		var codes []code
		for i, e := range values {
			v := a.recoded(e, a.valueFor(targets[i], e), found[i].enum)
			items[i], codes = value{typ: v.typ, sharing: fresh, enum: v.enum}, append(codes, a.owned(e, v))
		}
		all = listOf(codes...)
	}
	if !a.destructure(targets, found, items, all) {
		names := make([]string, len(targets))
		for i, target := range targets {
			if !isBlank(target) {
				names[i] = a.newName("value")
				items[i].code = atom(names[i])
			}
		}
		a.line("const [%s] = %s;", strings.Join(names, ", "), all)
		for i, target := range targets {
			if found[i].typ != nil {
				a.line("%s;", found[i].set(a.body, target, items[i]))
			} else {
				a.store(target, items[i])
			}
		}
	}
}

// destructure writes a parallel assignment as one statement, if JavaScript has one for it.
func (a assignments) destructure(targets []ast.Expr, found []place, items []value, all code) (done bool) {
	keywords := map[string]bool{}
	for i, target := range targets {
		switch v := a.newVariable(target); {
		case isBlank(target):
		case isAggregate(items[i].typ) && items[i].sharing != fresh:
			return false
		case v != nil:
			keywords[a.keyword(v)+" "] = true
		case found[i].inPlace(a.body) || found[i].checked || found[i].enum.names != items[i].enum.names:
			return false
		default:
			keywords[""] = true
		}
	}
	if len(keywords) != 1 {
		return false
	}
	names := make([]string, len(targets))
	for i, target := range targets {
		if names[i] = found[i].text; a.newVariable(target) != nil {
			names[i] = a.declareLocal(a.newVariable(target))
		}
	}
	for keyword := range keywords {
		a.line("%s[%s] = %s;", keyword, strings.TrimRight(strings.Join(names, ", "), ", "), all)
	}
	return true
}

// update translates x op= y, and with a nil y, x++ and x--.
func (a assignments) update(target ast.Expr, op token.Token, operand ast.Expr) {
	checkOrder(a.body, nil, target, operand)
	hasCall := false
	ast.Inspect(target, func(node ast.Node) bool {
		_, isCall := node.(*ast.CallExpr)
		hasCall = hasCall || isCall
		return true
	})
	to, by := a.target(target, hasCall), value{code: number(1), constant: new(1.0)}
	if operand != nil {
		by = a.value(operand)
	}
	result := arithmetic(a.recoded(target, to.value, enum{}), op, by)
	if !to.checked && result == infix(to.code, op.String(), by.code) {
		a.line("%s %s= %s;", to, op, by)
		return
	}
	a.line("%s;", to.set(a.body, target, value{code: result, typ: to.typ}))
}

func (a assignments) declaration(d *ast.GenDecl) {
	if d.Tok != token.VAR {
		return // constants are folded, and types are declared where they are used
	}
	for _, spec := range d.Specs {
		s := spec.(*ast.ValueSpec)
		var targets []ast.Expr
		for _, name := range s.Names {
			if targets = append(targets, name); len(s.Values) == 0 && name.Name != "_" {
				a.define(name, a.info.Defs[name], nil)
			}
		}
		if len(s.Values) > 0 {
			a.assign(targets, s.Values)
		}
	}
}

// results translates a return statement.
func (a assignments) results(s *ast.ReturnStmt) string {
	checkOrder(a.body, nil, s.Results...)
	declared := a.object.Signature().Results()
	if len(s.Results) == 1 && declared.Len() > 1 {
		return fmt.Sprintf("return %s;", a.value(s.Results[0]))
	}
	var results []code
	for i := range declared.Len() {
		if v := declared.At(i); len(s.Results) > 0 {
			results = append(results, a.owned(s, a.valueAs(s.Results[i], v.Type(), enum{})))
		} else {
			a.read[v] = true
			results = append(results, a.copied(s, atom(a.names[v]), v.Type()))
		}
	}
	switch len(results) {
	case 0:
		return "return;"
	case 1:
		return fmt.Sprintf("return %s;", results[0])
	}
	return fmt.Sprintf("return %s;", listOf(results...))
}
