package translate

import (
	"go/ast"
	"go/token"
	"go/types"
)

// TypeScript narrows a type at each test, and at each assignment of a boolean. These
// functions find where that would make it reject a rule that is right.

// widened returns v with its whole type, which TypeScript does not narrow.
func (b *body) widened(at ast.Node, v value) code {
	return code{v.within(precUnary) + " as " + b.typeOf(at, v.typ, v.enum), precLowest}
}

// outlivesTest reports whether a tested place is used after a call that may change it.
// TypeScript would go on believing the test.
func (b *body) outlivesTest(tested ast.Expr) (found bool) {
	tested = ast.Unparen(tested)
	local, text, changed := localOf(b.info, tested), types.ExprString(tested), token.NoPos
	field, isField := tested.(*ast.SelectorExpr)
	if local != nil && !b.locals[local].addressed || local == nil && !isField && !isIndirect(tested) {
		return false
	}
	ast.Inspect(b.syntax.Body, func(node ast.Node) bool {
		e, ok := node.(ast.Expr)
		if !ok || e.Pos() < tested.End() {
			return true
		}
		if call, ok := e.(*ast.CallExpr); ok && !changed.IsValid() {
			if callee, _ := calleeOf(b.info, call); callee != nil {
				writes := b.functions.effects(callee)
				if isField && writes[field.Sel.Name] || writes[anyMemory] {
					changed = call.End()
				}
			}
		}
		if changed.IsValid() && e.Pos() >= changed {
			// A promoted field uses an embedded pointer without naming it.
			found = found || types.ExprString(e) == text || isField && is[*types.Pointer](b.info.TypeOf(tested))
		}
		return !found
	})
	return found
}

func isIndirect(e ast.Expr) bool {
	_, isElement := e.(*ast.IndexExpr)
	_, isPointee := e.(*ast.StarExpr)
	return isElement || isPointee
}

// loopsOverFlag reports whether a loop of the function computes a boolean for its next
// round. TypeScript cannot infer the type of a variable that both reads and feeds it.
func (f *function) loopsOverFlag() (found bool) {
	loopEnd := token.NoPos
	ast.Inspect(f.syntax.Body, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			loopEnd = max(loopEnd, n.End())
		case *ast.AssignStmt:
			for _, v := range n.Rhs {
				known := f.pkg.info.Types[v]
				found = found || n.Tok == token.ASSIGN && n.Pos() < loopEnd && known.Value == nil && known.Type != nil && has(known.Type, types.IsBoolean)
			}
		}
		return !found
	})
	return found
}
