package translate

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// body is one function while it is being written: its lines, and its variables' names.
// The types that embed it each translate one kind of syntax.
type body struct {
	*translation
	*function
	info *types.Info
	// quiet says that nothing that a pointer leads to changes while the function runs.
	quiet bool
	// cyclic says that TypeScript may be unable to infer the types of its variables.
	cyclic bool

	lines []string
	names map[types.Object]string
	// visible has the names of the variables of the open blocks.
	visible []string
	// read holds the variables that the output reads, as far as the last pass found.
	read map[types.Object]bool
}

// writeFunction returns a function's declaration.
func writeFunction(t *translation, f *function) string {
	b := &body{translation: t, function: f, info: f.pkg.info, names: map[types.Object]string{}, read: t.readVariables}
	b.quiet, b.cyclic = len(t.functions.effects(f.object)) == 0, f.loopsOverFlag()
	for _, u := range f.locals {
		b.quiet = b.quiet && !u.addressed
	}
	signature := f.object.Signature()
	variables := slices.Collect(signature.Params().Variables())
	if signature.Recv() != nil {
		variables = slices.Insert(variables, 0, signature.Recv())
	}
	var parameters, results []string
	for _, v := range variables {
		parameters = append(parameters, b.declareLocal(v)+": "+b.typeOf(position(v.Pos()), v.Type(), enum{}))
		// A caller only lends a struct or an array.
		if name := b.names[v]; isAggregate(v.Type()) && b.sharingOf(v) == live {
			b.line("%s = %s;", name, b.copied(f.syntax, atom(name), v.Type()))
		}
	}
	for v := range signature.Results().Variables() {
		results = append(results, b.typeOf(position(v.Pos()), v.Type(), enum{}))
		if v.Name() != "" && (b.read[v] || f.locals[v] != usage{}) {
			assignments{expressions{b}}.define(f.syntax, v, nil)
		}
	}
	result := "[" + strings.Join(results, ", ") + "]"
	if len(results) < 2 {
		result = append(results, "void")[0]
	}
	(&statements{assignments: assignments{expressions{b}}, commented: f.syntax.Body.Pos()}).list(f.syntax.Body.List, f.syntax.Body.End())
	return fmt.Sprintf("%sexport function %s(%s): %s %s", b.docOf(f.object), b.nameOf(f.object), strings.Join(parameters, ", "), result, braces(b.lines))
}

func (b *body) line(format string, args ...any) {
	b.lines = append(b.lines, fmt.Sprintf(format, args...))
}

// block returns the lines that write adds, whose variables end with them.
func (b *body) block(write func()) []string {
	outer, visible := b.lines, len(b.visible)
	b.lines = nil
	write()
	inner := b.lines
	b.lines, b.visible = outer, b.visible[:visible]
	return inner
}

// filled gives an empty block a comment, as linters want.
func filled(lines []string) []string {
	if len(lines) == 0 {
		return []string{"// nothing"}
	}
	return lines
}

// newName returns a name that hides no other, so the output has no shadowing to get wrong.
func (b *body) newName(wanted string) string {
	name := numbered(wanted, func(name string) bool { return b.values.has(name) || slices.Contains(b.visible, name) })
	b.visible = append(b.visible, name)
	return name
}

// declareLocal names a variable. One that is never read starts with an underscore, as linters want.
func (b *body) declareLocal(v types.Object) string {
	name := v.Name()
	if name == "in" { // the usual name of an input, and a keyword in JavaScript
		name = "input"
	}
	if !b.read[v] && !strings.HasPrefix(name, "_") {
		name = "_" + name
	}
	b.names[v] = b.newName(name)
	return b.names[v]
}

// temporary evaluates c now, and returns a name for the result.
func (b *body) temporary(name string, c code) code {
	name = b.newName(name)
	b.line("const %s = %s;", name, c)
	return atom(name)
}

func (b *body) sharingOf(v types.Object) sharing {
	if u := b.locals[v]; u.changed || u.addressed {
		return live
	}
	return frozen
}

// owned returns v for a place that may change it.
func (b *body) owned(at ast.Node, v value) code {
	if v.sharing == fresh {
		return v.code
	}
	return b.copied(at, v.code, v.typ)
}

// kept returns v for a place that only reads it.
func (b *body) kept(at ast.Node, v value) code {
	if v.sharing == frozen {
		return v.code
	}
	return b.owned(at, v)
}

// isSettled reports whether an expression gives the same result wherever it is repeated.
func (b *body) isSettled(e ast.Expr) bool {
	object := objectOf(b.info, e)
	u := b.locals[object]
	return b.info.Types[e].Value != nil || object != nil && !u.reassigned && !u.addressed && !u.changed
}

func isBlank(e ast.Expr) bool {
	name, ok := ast.Unparen(e).(*ast.Ident)
	return ok && name.Name == "_"
}

// hasEffects reports whether an expression calls a function that does more than give a result.
func (b *body) hasEffects(e ast.Expr) (found bool) {
	ast.Inspect(e, func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok {
			callee, _ := calleeOf(b.info, call)
			name := builtinOf(b.info, call)
			found = found || name == "append" || name == "copy" || callee != nil && len(b.functions.effects(callee)) > 0
		}
		return !found
	})
	return found
}
