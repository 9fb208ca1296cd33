package translate

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"strings"
	"unicode/utf8"
)

// expressions translates expressions. Each becomes one JavaScript expression.
type expressions struct{ *body }

// invalid stands in for what has been refused.
func invalid(t types.Type) value { return value{code: atom("undefined"), typ: t} }

// value translates an expression, with any enum as its number.
func (x expressions) value(e ast.Expr) value { return x.recoded(e, x.stored(e), enum{}) }

// valueAs translates an expression for a place of a given type, which nil needs to know.
func (x expressions) valueAs(e ast.Expr, t types.Type, as enum) value {
	if x.info.Types[e].IsNil() {
		return value{code: x.zero(e, t, as), typ: t, sharing: fresh, enum: as}
	}
	return x.recoded(e, x.stored(e), as)
}

// stored translates an expression, and leaves an enum as the page holds it.
func (x expressions) stored(e ast.Expr) value {
	t := x.info.TypeOf(e)
	if known := x.info.Types[e].Value; known != nil {
		return x.constant(e, known, t)
	}
	if _, isCall := e.(*ast.CallExpr); !isCall && !x.supported(e, t) {
		return invalid(t)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return x.stored(e.X)
	case *ast.Ident, *ast.SelectorExpr, *ast.IndexExpr, *ast.StarExpr:
		return places{expressions: x}.find(e).value
	case *ast.SliceExpr:
		return x.slice(e)
	case *ast.UnaryExpr:
		return x.unary(e)
	case *ast.BinaryExpr:
		return x.binary(e)
	case *ast.CompositeLit:
		return x.literal(e)
	case *ast.CallExpr:
		return calls{x}.call(e)
	}
	x.refuse(e, "a rule cannot use %s: use concrete types", types.ExprString(e))
	return invalid(t)
}

// constant folds an expression as Go's compiler does. A constant's name stays, and a sum's shows in a comment.
func (x expressions) constant(e ast.Expr, known constant.Value, t types.Type) value {
	v := value{typ: t}
	switch known.Kind() {
	case constant.Bool, constant.String:
		if v.code = plainConstant(known); known.Kind() == constant.String && !utf8.ValidString(constant.StringVal(known)) {
			x.refuse(e, "a rule's strings must be UTF-8: use an array of bytes")
		}
	default:
		n, _ := constant.Float64Val(known)
		if !x.supported(e, t) {
			return invalid(t)
		} else if has(t, types.IsInteger) && math.Abs(n) > maxExact {
			x.refuse(e, "%s is past 2^53, where a page's integers stop being exact: use int32 or uint32, which wrap", types.ExprString(e))
		}
		v.code, v.constant = plainConstant(known), &n
	}
	hasNames := false
	ast.Inspect(e, func(node ast.Node) bool {
		name, _ := node.(*ast.Ident)
		if c, ok := x.info.Uses[name].(*types.Const); ok && c.Pkg() != nil {
			hasNames = true
			if declared := x.constantName(c); objectOf(x.info, e) == c && declared != "" && plainConstant(c.Val()) == v.code {
				v.code, hasNames = atom(declared), false
			}
		}
		return true
	})
	if source := types.ExprString(ast.Unparen(e)); hasNames && !strings.Contains(source, "*/") {
		v.text += " /* " + source + " */"
	}
	return v
}

func plainConstant(known constant.Value) code {
	switch known.Kind() {
	case constant.Bool:
		return atom(known.String())
	case constant.String:
		return quoted(constant.StringVal(known))
	}
	if n, _ := constant.Float64Val(constant.Real(known)); n != 0 {
		return number(n)
	}
	return number(0) // no constant is -0
}

// constantName declares a package-level constant of the game, so that the page can use it too. It returns "" for any other.
func (x expressions) constantName(c *types.Const) string {
	if pkg, _ := x.source(c); pkg == nil || !isGlobal(c) {
		return ""
	}
	name := x.nameOf(c)
	x.declare(constantSection, keyOf(c), func() string {
		// Without its type, TypeScript would object to comparing it with another constant.
		return fmt.Sprintf("%sexport const %s: %s = %s;", x.docOf(c), name, x.typeOf(position(c.Pos()), c.Type(), enum{}), plainConstant(c.Val()))
	})
	return name
}

func (x expressions) unary(e *ast.UnaryExpr) value {
	if e.Op == token.AND {
		return places{expressions: x}.find(e.X).address(x.body, e)
	}
	a := x.value(e.X)
	v := value{code: a.code, typ: x.info.TypeOf(e)}
	switch e.Op {
	case token.NOT:
		v.code = prefix("!", a.code)
	case token.SUB:
		v.code = negated(a)
	case token.XOR:
		if v.code = complemented(a); integerOf(a.typ) == (integer{64, true}) {
			x.refuse(e, "the complement of a %s is past 2^53, where a page's integers stop being exact: use &^, or uint32", spell(a.typ))
		}
	}
	return v
}

func (x expressions) binary(e *ast.BinaryExpr) value {
	v := value{typ: x.info.TypeOf(e)}
	switch e.Op {
	case token.EQL, token.NEQ:
		v.code = x.comparison(e)
	case token.LSS, token.LEQ, token.GTR, token.GEQ, token.LAND, token.LOR:
		if has(x.info.TypeOf(e.X), types.IsString) {
			x.refuse(e, "Go and JavaScript sort strings differently: compare numbers, or use == and !=")
		}
		v.code = infix(x.value(e.X).code, e.Op.String(), x.value(e.Y).code)
	default:
		a := x.value(e.X)
		a.typ = v.typ
		v.code = arithmetic(a, e.Op, x.value(e.Y))
	}
	return v
}

func (x expressions) comparison(e *ast.BinaryExpr) code {
	left, right := e.X, e.Y
	if x.info.Types[left].IsNil() || x.info.Types[left].Value != nil {
		left, right = right, left
	}
	a := x.stored(left)
	if !isAggregate(a.typ) && !has(a.typ, types.IsBoolean) && x.outlivesTest(left) {
		a.code = x.widened(left, a)
	}
	return x.compare(a, e.Op, right)
}

// compare applies == or != to a value and an expression. An enum is compared by name.
func (x expressions) compare(a value, op token.Token, e ast.Expr) code {
	b := atom("null")
	switch isNil := x.info.Types[e].IsNil(); {
	case isNil && (is[*types.Slice](a.typ) || is[*types.Map](a.typ)):
		x.refuse(e, "a page does not tell a nil %s from an empty one: compare its len with 0", spell(a.typ))
	case isNil:
	case has(a.typ, types.IsBoolean) && x.info.Types[e].Value != nil:
		if constant.BoolVal(x.info.Types[e].Value) == (op == token.EQL) {
			return a.code
		}
		return prefix("!", a.code)
	case has(a.typ, types.IsBoolean):
		a.code, b = x.widened(e, a), x.value(e).code
	default:
		b = x.valueAs(e, a.typ, a.enum).code
		if same := x.equal(e, a.code, b, a.typ); isAggregate(a.typ) && op == token.NEQ {
			return prefix("!", same)
		} else if isAggregate(a.typ) {
			return same
		}
	}
	return infix(a.code, op.String()+"=", b)
}

func (x expressions) slice(e *ast.SliceExpr) value {
	list := x.stored(e.X)
	v := value{code: list.code, typ: x.info.TypeOf(e), enum: list.enum}
	switch {
	case has(list.typ, types.IsString):
		x.refuse(e, stringBytes)
	case e.Slice3:
		x.refuse(e, "a page's slices have no capacity to set: leave out the third index")
	case e.Low != nil || e.High != nil:
		args := []code{list.code, number(0)}
		if e.Low != nil {
			args[1] = x.value(e.Low).code
		}
		if e.High != nil {
			args = append(args, x.value(e.High).code)
		}
		v.code = call("go.slice", args...)
	}
	return v
}

const stringBytes = "Go counts a string in bytes, and JavaScript does not: compare whole strings, or use an array of bytes"

func (x expressions) literal(e *ast.CompositeLit) value {
	v := value{typ: x.info.TypeOf(e), sharing: fresh}
	switch t := pointee(v.typ); { // within a list of pointers, & may be left out
	case isStruct(t):
		v.code = objectLiteral(x.structMembers(e, t))
	case isList(t):
		v.code = x.listLiteral(e, t)
	default:
		x.refuse(e, "a rule cannot make a %s: make it a package variable, or use an array", spell(t))
		return invalid(v.typ)
	}
	return v
}

// literalField returns the field that an element of a struct literal sets, and its value.
func literalField(t types.Type, i int, element ast.Expr) (field, ast.Expr) {
	if pair, ok := element.(*ast.KeyValueExpr); ok {
		for _, f := range fieldsOf(t) {
			if f.Name() == pair.Key.(*ast.Ident).Name {
				return f, pair.Value
			}
		}
	}
	return fieldsOf(t)[i], element
}

func (x expressions) structMembers(e *ast.CompositeLit, t types.Type) (members []code) {
	given := map[string]bool{}
	for i, element := range e.Elts {
		f, v := literalField(t, i, element)
		if x.unsent[f.key()] && !x.hasEffects(v) {
			continue // a spawned row may have fields that only the room needs
		}
		x.use(element, f)
		given[f.key()] = true
		if inner, ok := v.(*ast.CompositeLit); ok && f.flattened() {
			members = append(members, x.structMembers(inner, f.Type())...)
		} else if c := x.owned(v, x.valueAs(v, f.Type(), f.enum())); f.flattened() {
			members = append(members, code{"..." + c.text, precLowest})
		} else {
			members = append(members, property(f.wireName(), c))
		}
	}
	for _, f := range fieldsOf(t) {
		if !given[f.key()] {
			for _, member := range x.membersIn(f) {
				members = append(members, x.zeroMember(e, member))
			}
		}
	}
	return members
}

// maxList is the most elements of a list that a rule makes, as go.make has it too.
const maxList = 1 << 16

func (x expressions) listLiteral(e *ast.CompositeLit, t types.Type) code {
	given, next, length := map[int]code{}, 0, 0
	for _, element := range e.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			at, _ := constant.Int64Val(constant.ToInt(x.info.Types[pair.Key].Value))
			if next, element = int(at), pair.Value; next < length && x.hasEffects(e) {
				x.refuse(pair, "a page fills a list from its start: put the indexes in order")
			}
		}
		given[next] = x.owned(element, x.valueAs(element, elemOf(t), enum{}))
		next++
		length = max(length, next)
	}
	if array, ok := t.Underlying().(*types.Array); ok {
		length = int(array.Len())
	}
	if len(given) == 0 || length > maxList {
		return x.zeros(e, length, elemOf(t), enum{})
	}
	items := make([]code, length)
	for i := range items {
		if items[i] = given[i]; items[i].text == "" {
			items[i] = x.zero(e, elemOf(t), enum{})
		}
	}
	return listOf(items...)
}
