package translate

import (
	"go/ast"
	"go/types"
	"math"
	"slices"
)

// calls translates calls and conversions.
type calls struct{ expressions }

func (c calls) call(e *ast.CallExpr) value {
	t := c.info.TypeOf(e)
	callee, method := calleeOf(c.info, e)
	variable, _ := objectOf(c.info, e.Fun).(*types.Var)
	switch {
	case c.info.Types[e.Fun].IsType():
		return c.conversion(e, t)
	case builtinOf(c.info, e) != "":
		return c.builtin(e, t)
	case variable != nil && isGlobal(variable):
		return c.statics.use(e, variable, t)
	case callee == nil || method != nil && types.IsInterface(callee.Signature().Recv().Type()):
		c.refuse(e, "a rule cannot call a function value or an interface's method: call a declared function, or a method of a concrete type")
	case callee.Pkg().Path() == gamePath:
		return world(c).call(e, callee, method)
	case callee.Pkg().Path() == "math":
		return c.math(e, callee.Name(), t)
	case callee.Origin().Signature().TypeParams().Len()+callee.Origin().Signature().RecvTypeParams().Len() > 0 && !c.isStandard(callee):
		c.refuse(e, "%s is generic, and a page's arithmetic depends on the type: write it for the type that you use", callee.Name())
	default:
		return c.declaredFunction(e, callee, method)
	}
	return invalid(t)
}

func (c calls) isStandard(f *types.Func) bool {
	pkg := c.packages[f.Pkg().Path()]
	return pkg != nil && pkg.Standard
}

// instead has the ways round for the standard packages that a rule is likely to call.
var instead = map[string]string{
	"math/rand":    "keep a uint32 seed in a predict field and scramble it, or draw in Apply",
	"math/rand/v2": "keep a uint32 seed in a predict field and scramble it, or draw in Apply",
	"time":         "count steps in a predict field",
	"fmt":          "call it from Apply",
	"log":          "call it from Apply",
	"log/slog":     "call it from Apply",
}

func (c calls) declaredFunction(e *ast.CallExpr, callee *types.Func, method *ast.SelectorExpr) value {
	t := c.info.TypeOf(e)
	f, err := c.functions.find(callee)
	if f == nil {
		advice, known := instead[callee.Pkg().Path()]
		if err != nil {
			advice = err.Error()
		} else if !known {
			advice = "write the few lines that you need in your own package"
		}
		c.refuse(e, "a rule cannot call %s.%s: %s", callee.Pkg().Name(), callee.Name(), advice)
		return invalid(t)
	}
	// A callee that changes no memory cannot see that a struct was only lent to it.
	lend := c.kept
	if len(c.functions.effects(callee)) == 0 {
		lend = func(_ ast.Node, v value) code { return v.code }
	}
	var args []code
	if method != nil {
		args = append(args, lend(method, c.receiver(method, callee)))
	}
	parameters := callee.Signature().Params()
	packed := callee.Signature().Variadic() && !e.Ellipsis.IsValid()
	var rest []code
	for i, arg := range e.Args {
		switch {
		case is[*types.Tuple](c.info.TypeOf(arg)):
			if args = append(args, code{"..." + c.value(arg).text, precLowest}); packed {
				c.refuse(arg, "a rule cannot pass several results to a variadic function: assign them first")
			}
		case packed && i >= parameters.Len()-1:
			rest = append(rest, c.owned(arg, c.valueAs(arg, elemOf(parameters.At(parameters.Len()-1).Type()), enum{})))
		default:
			args = append(args, lend(arg, c.valueAs(arg, parameters.At(i).Type(), enum{})))
		}
	}
	if packed {
		args = append(args, listOf(rest...))
	}
	return value{code: call(c.include(f), args...), typ: t, sharing: fresh}
}

func (c calls) receiver(method *ast.SelectorExpr, callee *types.Func) value {
	p := places{expressions: c.expressions}
	find := p.container
	if t := c.info.TypeOf(method.X); is[*types.Slice](t) || is[*types.Map](t) {
		find = p.find // a method with a pointer receiver can replace it
	}
	receiver := p.follow(method, find(method.X), pathOf(c.info.Selections[method]))
	switch wanted, given := is[*types.Pointer](callee.Signature().Recv().Type()), is[*types.Pointer](receiver.typ); {
	case wanted && !given:
		return receiver.address(c.body, method)
	case given && !wanted:
		receiver = p.pointedTo(receiver.value)
	}
	return c.recoded(method, receiver.value, enum{})
}

func (c calls) conversion(e *ast.CallExpr, to types.Type) value {
	if !c.supported(e, to) {
		return invalid(to)
	}
	v := c.valueAs(e.Args[0], to, enum{})
	switch from := v.typ; {
	case has(from, types.IsNumeric) && has(to, types.IsNumeric):
		v.code = convertNumber(v, to)
	case isAggregate(to) && types.Identical(from.Underlying(), to.Underlying()):
		c.useAll(e, from)
		c.useAll(e, to)
	case !types.Identical(types.Default(from).Underlying(), to.Underlying()):
		c.refuse(e, "a rule cannot convert a %s to a %s: build the new value part by part", spell(from), spell(to))
	}
	v.typ = to
	return v
}

func (c calls) values(args []ast.Expr) (codes []code) {
	for _, arg := range args {
		v := c.value(arg).code
		if is[*types.Tuple](c.info.TypeOf(arg)) {
			v = code{"..." + v.text, precLowest}
		}
		codes = append(codes, v)
	}
	return codes
}

func (c calls) builtin(e *ast.CallExpr, t types.Type) value {
	name := builtinOf(c.info, e)
	v := value{typ: t}
	var first types.Type
	if len(e.Args) > 0 {
		first = c.info.TypeOf(e.Args[0])
	}
	switch {
	case name == "panic":
		v.code = atom("throw " + call("new Error", quoted(types.ExprString(e))).text)
	case (slices.Contains([]string{"len", "min", "max", "copy"}, name) || e.Ellipsis.IsValid()) && has(c.info.TypeOf(e.Args[len(e.Args)-1]), types.IsString):
		c.refuse(e, stringBytes)
	case name == "min" || name == "max":
		v.code = call("Math."+name, c.values(e.Args)...)
	case name == "len" && is[*types.Map](first):
		v.code = c.value(e.Args[0]).dot("size")
	case name == "len":
		v.code = c.stored(e.Args[0]).dot("length")
	case name == "new":
		target := value{code: c.zero(e, elemOf(t), enum{}), typ: elemOf(t)}
		if !c.info.Types[e.Args[0]].IsType() {
			target.code = c.owned(e, c.value(e.Args[0]))
		}
		return place{value: target}.address(c.body, e)
	case name == "make" && is[*types.Slice](t):
		sizes := c.values(e.Args[1:])
		if v.code, v.sharing = c.made(e, sizes[len(sizes)-1], elemOf(t), enum{}), fresh; len(sizes) == 2 {
			v.code = call("go.slice", v.code, number(0), sizes[0])
		}
	case (name == "append" || name == "copy" || name == "clear") && is[*types.Slice](first):
		return c.changeList(e, name, t)
	case name == "cap":
		c.refuse(e, "a page's slices have no capacity: use len, or a constant")
	case name == "make" || name == "delete" || name == "clear":
		c.refuse(e, "a rule can only read a map, from a package variable: keep what changes in an array")
	default:
		c.refuse(e, "a rule cannot call %s: call it from Apply", name)
	}
	if v.text == "" {
		return invalid(t)
	}
	return v
}

// changeList translates append, copy and clear.
func (c calls) changeList(e *ast.CallExpr, name string, t types.Type) value {
	list := c.stored(e.Args[0])
	elem := elemOf(list.typ)
	var items code
	switch {
	case name == "clear":
		return value{code: call("go.clear", append([]code{list.code, arrow("", c.zero(e, elem, list.enum))}, c.setter(e, elem)...)...), typ: t}
	case name == "copy" || e.Ellipsis.IsValid():
		other := c.stored(e.Args[1])
		other.sharing = fresh // only its elements are read
		if items = c.recoded(e, other, list.enum).code; isAggregate(elem) {
			items = c.copiedItems(e, items, elem)
		}
	default:
		var added []code
		for _, arg := range e.Args[1:] {
			added = append(added, c.owned(arg, c.valueAs(arg, elem, list.enum)))
		}
		items = listOf(added...)
	}
	args := []code{list.code, items}
	if name == "append" && isAggregate(elem) {
		args = append(args, c.copier(e, elem))
	}
	v := value{code: call("go."+name, append(args, c.setter(e, elem)...)...), typ: t}
	if name == "append" {
		v.enum = list.enum
	}
	return v
}

// exact has the functions of package math whose every result IEEE 754 fixes.
var exact = map[string]string{
	"Abs": "Math.abs", "Ceil": "Math.ceil", "Floor": "Math.floor", "Sqrt": "Math.sqrt", "Trunc": "Math.trunc", "IsNaN": "Number.isNaN",
	"Copysign": "go.copysign", "Frexp": "go.frexp", "Inf": "go.inf", "IsInf": "go.isInf", "Ldexp": "go.ldexp", "Max": "go.max", "Min": "go.min",
	"Mod": "go.mod", "Modf": "go.modf", "Remainder": "go.remainder", "Round": "go.round", "RoundToEven": "go.roundToEven", "Signbit": "go.signbit",
}

// inexact has what to call in place of the others.
var inexact = map[string]string{
	"Sin": "geom.Sin", "Cos": "geom.Cos", "Atan2": "geom.Atan2", "Exp": "geom.Exp", "Pow": "geom.Pow", "Hypot": "geom.Hypot",
	"Sincos": "geom.Sin and geom.Cos", "Tan": "geom.Sin(x) / geom.Cos(x)", "Atan": "geom.Atan2(x, 1)",
	"Asin": "geom.Atan2(x, math.Sqrt(1-x*x))", "Acos": "geom.Atan2(math.Sqrt(1-x*x), x)",
	"Exp2": "geom.Pow(2, x)", "Pow10": "geom.Pow(10, x)", "Cbrt": "geom.Pow(x, 1.0/3)", "Expm1": "geom.Exp(x) - 1",
	"FMA": "x*y + z", "Dim": "max(x-y, 0)",
}

func (c calls) math(e *ast.CallExpr, name string, t types.Type) value {
	v := value{typ: t}
	switch {
	case name == "NaN":
		v.code = number(math.NaN())
	case name == "Inf" && c.info.Types[e.Args[0]].Value != nil:
		v.code = number(math.Inf(int(*c.value(e.Args[0]).constant)))
	case exact[name] != "":
		v.code = call(exact[name], c.values(e.Args)...)
	default:
		advice := "compute it in Apply and send the result, or look it up in a package variable"
		if inexact[name] != "" {
			advice = "use " + inexact[name]
		}
		c.values(e.Args) // for their own refusals
		c.refuse(e, "math.%s does not give the same bits in a page: %s", name, advice)
		return invalid(t)
	}
	return v
}
