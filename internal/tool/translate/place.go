package translate

import (
	"fmt"
	"go/ast"
	"go/types"
)

// place is something that can be read, assigned or pointed to.
type place struct {
	value
	// local is set for a local variable itself.
	local types.Object
	// A field has a holder and a name, and an element a holder and an index.
	holder, index code
	name          string
	// checked says that the index may be out of range, so that the code is no target for =.
	checked bool
}

// places translates variables, fields, elements and what pointers point to.
type places struct {
	expressions
	// pinned has pointers and indexes evaluated now, for a place that is used later or twice.
	pinned bool
	// written says that a variable is only assigned, and not read.
	written bool
}

func (p places) find(e ast.Expr) place {
	t := p.info.TypeOf(e)
	if v, ok := objectOf(p.info, e).(*types.Var); ok {
		if isGlobal(v) {
			return place{value: p.statics.use(e, v, t)}
		}
		p.read[v] = p.read[v] || !p.written
		return place{value: value{code: atom(p.names[v]), typ: t, sharing: p.sharingOf(v)}, local: v}
	}
	p.written = false
	switch e := e.(type) {
	case *ast.ParenExpr:
		return p.find(e.X)
	case *ast.Ident: // nil, whose type is known only where it is assigned or compared
		return place{value: value{code: null, typ: t}}
	case *ast.SelectorExpr:
		return p.follow(e, p.container(e.X), pathOf(p.info.Selections[e]))
	case *ast.IndexExpr:
		return p.element(e)
	case *ast.StarExpr:
		return p.pointedTo(p.container(e.X).value)
	}
	return place{value: p.stored(e)}
}

// container translates what a field or an element is taken from.
func (p places) container(e ast.Expr) place {
	if !isReference(p.info.TypeOf(e)) {
		if !p.supported(e, p.info.TypeOf(e)) || p.info.Types[e].Value != nil {
			return place{value: p.stored(e)}
		}
		return p.find(e)
	}
	return place{value: p.pin(e, p.stored(e))}
}

func (p places) pin(e ast.Expr, v value) value {
	if p.pinned && !p.isSettled(e) {
		name := "from"
		if has(v.typ, types.IsInteger) {
			name = "index"
		}
		v.code, v.target = p.temporary(name, v.code), nil
	}
	return v
}

// behindPointer is the sharing of what a pointer or a slice leads to.
func (p places) behindPointer() sharing {
	if p.quiet {
		return frozen
	}
	return live
}

func (p places) pointedTo(pointer value) place {
	if pointer.target != nil {
		return place{value: *pointer.target}
	}
	target := place{value: value{code: pointer.code, typ: elemOf(pointer.typ), sharing: p.behindPointer()}}
	if !isAggregate(target.typ) {
		target.code, target.holder, target.name = pointer.dot("value"), pointer.code, "value"
	}
	return target
}

// follow goes through fields, and through the pointers before them.
func (p places) follow(at ast.Node, from place, path []field) place {
	for _, f := range path {
		if is[*types.Pointer](from.typ) {
			from = p.pointedTo(from.value)
		}
		p.use(at, f)
		if p.othersFields[f.key()] {
			p.refuse(at, "%s is sent only to its row's owner, and the rule reads others' rows of that table: take owner from its tag, or use it in Apply", f)
		}
		next := place{value: value{code: from.code, typ: f.Type(), sharing: min(from.sharing, frozen), enum: f.enum()}}
		if !f.flattened() {
			next.code, next.holder, next.name = from.dot(f.wireName()), from.code, f.wireName()
		}
		from = next
	}
	return from
}

func (p places) element(e *ast.IndexExpr) place {
	list := p.container(e.X)
	if is[*types.Pointer](list.typ) {
		list = p.pointedTo(list.value)
	}
	if has(list.typ, types.IsString) {
		p.refuse(e, stringBytes)
		return place{value: invalid(p.info.TypeOf(e))}
	}
	index := p.pin(e.Index, p.value(e.Index))
	item := place{value: value{typ: elemOf(list.typ), sharing: min(list.sharing, frozen), enum: list.enum}, holder: list.code, index: index.code}
	switch {
	case is[*types.Map](list.typ):
		item.code, item.sharing = call("go.lookUp", list.code, index.code, p.zero(e, item.typ, enum{})), frozen
		if pair, ok := p.info.TypeOf(e).(*types.Tuple); ok {
			item.typ = pair
		} else {
			item.text += "[0]"
		}
	case is[*types.Array](list.typ) && index.constant != nil:
		item.code = atom(fmt.Sprintf("%s[%s]", list.within(precAtom), index))
	default:
		item.code, item.checked = call("go.at", list.code, index.code), true
	}
	if is[*types.Slice](list.typ) {
		item.sharing = p.behindPointer()
	}
	return item
}

// address returns a pointer to the place.
func (p place) address(b *body, at ast.Node) value {
	pointer := value{code: p.code, typ: types.NewPointer(p.typ)}
	switch {
	case !b.supported(at, p.typ):
	case p.enum.names != "":
		b.refuse(at, "a page holds an enum as its name, so a rule cannot point to one: pass its value, and assign the result")
	case isAggregate(p.typ):
	case p.local != nil:
		pointer.code = call("go.variable", arrow("", p.code), arrow(p.text+"_", atom("("+p.text+" = "+p.text+"_)")))
	case p.name != "":
		pointer.code = call("go.pointer", p.holder, quoted(p.name))
	case p.index.text != "":
		pointer.code = call("go.element", p.holder, p.index)
	default: // a literal, or a package variable, which is only read
		pointer.code = objectLiteral([]code{property("value", p.code)})
	}
	return pointer
}

// inPlace reports whether assignment must overwrite the place's object, rather than replace it.
func (p place) inPlace(b *body) bool {
	return isAggregate(p.typ) && (p.local == nil || b.locals[p.local].addressed)
}

// set returns the statement that assigns v, without its semicolon.
func (p place) set(b *body, at ast.Node, v value) string {
	v = b.recoded(at, v, p.enum)
	switch {
	case p.inPlace(b):
		return b.assigned(at, p.code, v.code, p.typ).text
	case p.checked:
		return call("go.put", p.holder, p.index, v.code).text
	}
	return p.text + " = " + held(b, at, p.local, v).text
}

// held returns v for a local variable to hold.
func held(b *body, at ast.Node, local types.Object, v value) code {
	if b.sharingOf(local) == frozen {
		return b.kept(at, v)
	}
	return b.owned(at, v)
}
