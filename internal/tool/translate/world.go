package translate

import (
	"go/ast"
	"go/types"
	"strconv"
	"strings"
)

// world translates calls into package game: the step, and the world's tables and grids.
type world struct{ expressions }

func (w world) call(e *ast.CallExpr, callee *types.Func, method *ast.SelectorExpr) value {
	v, name := value{typ: w.info.TypeOf(e)}, callee.Name()
	receiver := ""
	if method != nil {
		receiver = gameType(pointee(callee.Signature().Recv().Type()))
	}
	switch {
	case receiver == "" && name == "WorldOf":
		if typeKey(pointee(v.typ)) != typeKey(w.worldType) {
			w.refuse(e, "this game's world is a %s: name that type", spell(w.worldType))
		}
		v.code = w.value(e.Args[0]).dot("world")
	case receiver == "Step" && stepMembers[name] != "":
		v.code = calls(w).receiver(method, callee).dot(stepMembers[name])
	case receiver == "Table":
		return w.table(e, method)
	case receiver == "Grid":
		return w.grid(e, method)
	case receiver == "Trail":
		w.part(method) // which refuses it
	default:
		w.refuse(e, "a page has no %s: use it in Apply", types.ExprString(e.Fun))
	}
	if v.text == "" {
		return invalid(v.typ)
	}
	return v
}

var stepMembers = map[string]string{"Dt": "dt", "Teleport": "teleport()", "Remove": "remove()"}

// partField returns the selector of the world's field whose method is called, and the
// way to that field. The way is empty if the method is called on anything else.
func (w world) partField(method *ast.SelectorExpr) (*ast.SelectorExpr, []field) {
	if selector, ok := ast.Unparen(method.X).(*ast.SelectorExpr); ok && w.info.Selections[selector] != nil && !is[*types.Pointer](w.info.TypeOf(selector)) {
		return selector, pathOf(w.info.Selections[selector])
	}
	w.refuse(method, "a rule finds a table or a grid by its field: call its methods on the world's own field, as in w.Field.Method()")
	return nil, nil
}

// part returns the table or grid whose method is called. The field is zero if that has been refused.
func (w world) part(method *ast.SelectorExpr) (code, field) {
	selector, path := w.partField(method)
	if selector == nil {
		return code{}, field{}
	}
	p := places{expressions: w.expressions}
	return p.follow(selector, p.container(selector.X), path).code, path[len(path)-1]
}

// readable returns a table that a page has as the room does.
func (w world) readable(method *ast.SelectorExpr) (code, field) {
	rows, f := w.part(method)
	switch {
	case f.Var == nil:
		return rows, f
	case !f.flag("still"):
		w.refuse(method, "%s is not still, so a page has only its past: tag it still if its rows seldom change, or read it in Apply", f)
	case f.flag("private"):
		w.refuse(method, "%s is private, so a page lacks others' rows: keep what the rule needs in its own row, or read it in Apply", f)
	}
	eachField(heldBy(f.Type()), func(f field) {
		if f.flag("owner") {
			w.othersFields[f.key()] = true
		}
	})
	return rows, f
}

func (w world) table(e *ast.CallExpr, method *ast.SelectorExpr) value {
	v, name := value{typ: w.info.TypeOf(e)}, method.Sel.Name
	switch name {
	case "Spawn":
		return w.spawn(e, method)
	case "Get", "Of", "IDOf", "Owner", "Len", "Cap":
	case "All", "OwnedBy":
		w.refuse(e, "a rule can only range over %s: put it in the head of a for statement", name)
		return invalid(v.typ)
	case "Near", "Reaching":
		w.refuse(e, "a page has no index for %s: range over All, and test the distance", name)
		return invalid(v.typ)
	case "Add":
		w.refuse(e, "a rule cannot change the world: use Spawn, or call Add in Apply")
		return invalid(v.typ)
	default:
		w.refuse(e, "a rule can only read a table as it is now: call %s in Apply", name)
		return invalid(v.typ)
	}
	rows, f := w.readable(method)
	if f.Var == nil {
		return invalid(v.typ)
	}
	find := func(by string) code { return call("go.find", rows, quoted(by), w.value(e.Args[0]).code) }
	switch name {
	case "Get":
		v.code = find("id")
	case "Of":
		v.code = find("owner")
	case "IDOf":
		v.code = atom("(" + find("owner").text + "?.id ?? 0)")
	case "Owner":
		v.code = atom("(" + find("id").text + "?.owner ?? 0)")
	case "Len":
		v.code = rows.dot("length")
	case "Cap":
		text, _ := f.option("cap")
		most, _ := strconv.ParseFloat(text, 64) // game.Define has checked it
		v.code = number(most)
	}
	return v
}

// rows translates what a for statement ranges over, which has the type of one row's pointer.
func (w world) rows(e ast.Expr) (rows value, ok bool) {
	var callee *types.Func
	var method *ast.SelectorExpr
	all, _ := ast.Unparen(e).(*ast.CallExpr)
	if all != nil {
		callee, method = calleeOf(w.info, all)
	}
	if method == nil || gameType(pointee(callee.Signature().Recv().Type())) != "Table" {
		w.refuse(e, "a rule cannot range over this: range over a number, an array, a slice or a still table's All")
		return rows, false
	}
	if callee.Name() != "All" && callee.Name() != "OwnedBy" {
		return w.table(all, method), false
	}
	list, f := w.readable(method)
	if f.Var == nil {
		return rows, false
	}
	if callee.Name() == "OwnedBy" {
		list = call("go.ownedBy", list, w.value(all.Args[0]).code)
	}
	return value{code: list, typ: types.NewPointer(heldBy(f.Type()))}, true
}

func (w world) spawn(e *ast.CallExpr, method *ast.SelectorExpr) value {
	_, path := w.partField(method)
	if path == nil {
		return invalid(w.info.TypeOf(e))
	}
	table, step := quoted(path[len(path)-1].wireName()), w.value(e.Args[0])
	return value{code: call(step.dot("spawn").text, table, w.owned(e, w.value(e.Args[1]))), typ: w.info.TypeOf(e)}
}

func (w world) grid(e *ast.CallExpr, method *ast.SelectorExpr) value {
	v := value{typ: w.info.TypeOf(e)}
	grid, f := w.part(method)
	if f.Var == nil {
		return invalid(v.typ)
	}
	size, _ := f.option("size")
	switch wire, averaged := f.option("wire"); {
	case method.Sel.Name == "Size":
		columns, rows, _ := strings.Cut(size, "x")
		v.code = listOf(atom(strings.TrimLeft(columns, "0")), atom(strings.TrimLeft(rows, "0")))
	case method.Sel.Name != "At":
		w.refuse(e, "a rule cannot call a grid's %s: read it with At and Size", method.Sel.Name)
		return invalid(v.typ)
	case averaged && wire != size:
		w.refuse(e, "a page has only averages of the cells of %s: take wire from its tag, or copy the cell to an owner field of the row in Step", f)
		return invalid(v.typ)
	default:
		cell := value{typ: heldBy(f.Type()), sharing: fresh, enum: f.enum()}
		args := append([]code{grid}, calls(w).values(e.Args)...)
		switch {
		case has(cell.typ, types.IsInteger|types.IsBoolean):
			cell.code = call("go.tile", append(args, w.zero(e, cell.typ, cell.enum))...)
		case isStruct(cell.typ):
			w.useAll(e, cell.typ)
			cell.code = call("go.vector", args...)
		default:
			cell.code = call("go.cell", args...)
		}
		v = place{value: w.recoded(e, cell, enum{})}.address(w.body, e)
		v.target = &cell
	}
	return v
}
