package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// loops translates for statements.
type loops struct{ *statements }

func (l loops) counted(n *ast.ForStmt) (text string) {
	first, _ := n.Init.(*ast.AssignStmt)
	visible := len(l.visible)
	before := len(l.lines)
	l.statement(n.Init, "")
	init, test, post := "", "", ""
	if len(l.lines) == before+1 {
		init, l.lines = strings.TrimSuffix(l.lines[before], ";"), l.lines[:before]
		defer func() { l.visible = l.visible[:visible] }()
	}
	if first != nil {
		for _, target := range first.Lhs {
			if v := l.newVariable(target); v != nil && l.locals[v].addressed {
				l.refuse(target, "each round of a loop has its own %s, which a rule cannot point to: copy it in the loop's body", v.Name())
			}
		}
	}
	if n.Cond != nil {
		test = l.condition(n.Cond).text
	}
	if counter := l.boundedCounter(n); counter != "" {
		post = counter + "++"
	} else {
		var steps []string
		for _, line := range l.block(func() { l.statement(n.Post, "") }) {
			if steps = append(steps, strings.TrimSuffix(line, ";")); strings.HasPrefix(line, "const ") {
				l.refuse(n.Post, "this is too involved for the head of a page's loop: move it into the body")
			}
		}
		post = strings.Join(steps, ", ")
	}
	switch {
	case init == "" && post == "" && test == "":
		return "for (;;) " + l.braced(n.Body)
	case init == "" && post == "":
		return fmt.Sprintf("while (%s) %s", test, l.braced(n.Body))
	}
	return fmt.Sprintf("for (%s; %s; %s) %s", init, test, post, l.braced(n.Body))
}

// boundedCounter returns the i of "for i := a; i < b; i++" if it is an int. That needs no
// check: the loop ends before i passes b.
func (l loops) boundedCounter(n *ast.ForStmt) string {
	first, _ := n.Init.(*ast.AssignStmt)
	test, _ := n.Cond.(*ast.BinaryExpr)
	step, _ := n.Post.(*ast.IncDecStmt)
	if first == nil || test == nil || step == nil || test.Op != token.LSS || step.Tok != token.INC {
		return ""
	}
	if i := l.newVariable(first.Lhs[0]); i != nil && i == objectOf(l.info, test.X) && i == objectOf(l.info, step.X) && i.Type() == types.Typ[types.Int] {
		return l.names[i]
	}
	return ""
}

func (l loops) ranged(n *ast.RangeStmt) (text string) {
	checkOrder(l.body, nil, n.X)
	t := pointee(l.info.TypeOf(n.X))
	// The body is a block within this one, which has the loop's own variables.
	l.block(func() {
		switch {
		case has(t, types.IsInteger):
			text = l.overInteger(n)
		case isList(t):
			text = l.overList(n, t)
		case has(t, types.IsString):
			l.refuse(n.X, stringBytes)
		case is[*types.Map](t):
			l.refuse(n.X, "a map has no order, so the room and the page would differ: range over a slice of its keys")
		default:
			text = l.overTable(n)
		}
	})
	return text
}

// variable returns a name for the loop's head to declare, and a function that starts the
// body. The name is the target's own if that can simply hold each value.
func (l loops) variable(target ast.Expr, spare string, each value) (name string, start func()) {
	if target == nil || isBlank(target) {
		return "", func() {}
	}
	v := l.newVariable(target)
	if v != nil && l.keyword(v) == "const" && each.enum.names == "" && (!isAggregate(each.typ) || each.sharing == frozen && l.sharingOf(v) == frozen) {
		return l.declareLocal(v), func() {}
	}
	each.code = atom(l.newName(spare))
	return each.text, func() { l.store(target, each) }
}

func (l loops) bodyAfter(n *ast.RangeStmt, starts ...func()) string {
	return braces(filled(l.block(func() {
		if n.Tok == token.ASSIGN && n.Value != nil && (!l.isSimple(n.Key) || !l.isSimple(n.Value)) {
			l.refuse(n, "this is too involved for the head of a page's loop: declare its variables with :=")
		}
		for _, start := range starts {
			start()
		}
		l.list(n.Body.List, n.Body.End())
	})))
}

func (l loops) overInteger(n *ast.RangeStmt) string {
	end, bound := l.value(n.X), ""
	i, start := l.variable(n.Key, "i", value{typ: end.typ})
	if i == "" {
		i = l.newName("i")
	}
	if !l.isSettled(n.X) {
		name := l.newName("end")
		bound, end.code = fmt.Sprintf(", %s = %s", name, end), atom(name)
	}
	return fmt.Sprintf("for (let %s = 0%s; %s; %[1]s++) %[4]s", i, bound, infix(atom(i), "<", end.code), l.bodyAfter(n, start))
}

func (l loops) overList(n *ast.RangeStmt, t types.Type) string {
	list := l.stored(n.X)
	each := value{typ: elemOf(t), sharing: places{expressions: l.expressions}.behindPointer(), enum: list.enum}
	if n.Value != nil && !isBlank(n.Value) && is[*types.Array](list.typ) {
		list.code, each.sharing = l.kept(n.X, list), frozen // Go ranges over a copy
	}
	i, startIndex := l.variable(n.Key, "i", value{typ: types.Typ[types.Int]})
	item, startItem := l.variable(n.Value, "item", each)
	switch {
	case i != "" && item != "":
		item, list.code = "["+i+", "+item+"]", list.dot("entries()")
	case i != "":
		item, list.code = i, list.dot("keys()")
	case item == "":
		item = l.newName("_")
	}
	return fmt.Sprintf("for (const %s of %s) %s", item, list, l.bodyAfter(n, startIndex, startItem))
}

func (l loops) overTable(n *ast.RangeStmt) string {
	rows, ok := world{l.expressions}.rows(n.X)
	if !ok {
		return ""
	}
	row, startRow := l.variable(n.Value, "row", value{typ: rows.typ})
	if row == "" {
		row = l.newName("row")
	}
	return fmt.Sprintf("for (const %s of %s) %s", row, rows, l.bodyAfter(n, startRow, func() {
		if n.Key != nil && !isBlank(n.Key) {
			if v := l.newVariable(n.Value); v != nil {
				l.read[v] = true
			}
			l.store(n.Key, value{code: atom(row).dot("id"), typ: l.info.TypeOf(n.Key)})
		}
	}))
}
