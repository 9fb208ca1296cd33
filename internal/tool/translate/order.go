package translate

import (
	"go/ast"
	"go/token"
	"go/types"
)

// order refuses a statement that reads a place to the left of a call that changes it, as
// in h.X + h.advance(). Go leaves open which comes first, and its compiler and
// JavaScript choose differently.
type order struct {
	*body
	// reads are those so far whose moment no call or && has fixed.
	reads []ast.Expr
}

// checkOrder takes the expressions of one statement: the places that it only writes, and then what it reads.
func checkOrder(b *body, targets []ast.Expr, values ...ast.Expr) {
	o := order{body: b}
	for _, target := range targets {
		o.locate(target)
	}
	for _, v := range values {
		o.evaluate(v)
	}
}

func (o *order) evaluate(e ast.Expr) {
	if e == nil || o.info.Types[e].Value != nil || o.info.Types[e].IsType() {
		return
	}
	switch e := e.(type) {
	case *ast.Ident, *ast.SelectorExpr, *ast.IndexExpr, *ast.StarExpr:
		o.locate(e)
		local := localOf(o.info, e)
		if objectOf(o.info, e) == nil && local == nil || o.locals[local].addressed {
			o.reads = append(o.reads, e)
		}
	case *ast.ParenExpr:
		o.evaluate(e.X)
	case *ast.KeyValueExpr:
		o.evaluate(e.Value)
	case *ast.CompositeLit:
		for _, element := range e.Elts {
			o.evaluate(element)
		}
	case *ast.SliceExpr:
		o.container(e.X)
		o.evaluate(e.Low)
		o.evaluate(e.High)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			o.locate(e.X)
		} else {
			o.evaluate(e.X)
		}
	case *ast.BinaryExpr:
		before := len(o.reads)
		if o.evaluate(e.X); e.Op == token.LAND || e.Op == token.LOR {
			o.reads = o.reads[:before]
		}
		o.evaluate(e.Y)
	case *ast.CallExpr:
		o.call(e)
	}
}

// locate follows what must be evaluated to find a place, without reading the place.
func (o *order) locate(place ast.Expr) {
	switch e := ast.Unparen(place).(type) {
	case *ast.Ident:
	case *ast.SelectorExpr:
		if o.info.Selections[e] != nil {
			o.container(e.X)
		}
	case *ast.IndexExpr:
		o.container(e.X)
		o.evaluate(e.Index)
	case *ast.StarExpr:
		o.evaluate(e.X)
	default:
		o.evaluate(e)
	}
}

func (o *order) container(e ast.Expr) {
	if t := o.info.TypeOf(e); t != nil && isReference(t) {
		o.evaluate(e)
	} else {
		o.locate(e)
	}
}

func (o *order) call(e *ast.CallExpr) {
	before := len(o.reads)
	callee, method := calleeOf(o.info, e)
	if method != nil && is[*types.Pointer](callee.Signature().Recv().Type()) && !is[*types.Pointer](o.info.TypeOf(method.X)) {
		o.locate(method.X)
	} else if method != nil {
		o.evaluate(method.X)
	}
	for _, arg := range e.Args {
		o.evaluate(arg)
	}
	if callee == nil {
		return
	}
	o.reads = o.reads[:before]
	writes := o.functions.effects(callee)
	for _, read := range o.reads {
		field, isField := read.(*ast.SelectorExpr)
		_, isPointee := read.(*ast.StarExpr)
		if writes[anyMemory] || isField && writes[field.Sel.Name] || len(writes) > 0 && (isPointee || isAggregate(o.info.TypeOf(read))) {
			o.refuse(e, "%s may change %s, and Go does not say whether that is read before the call or after: make the call in a statement of its own",
				callee.Name(), types.ExprString(read))
			return
		}
	}
}
