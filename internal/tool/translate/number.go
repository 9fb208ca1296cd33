package translate

import (
	"go/token"
	"go/types"
	"math"
)

// Every Go number is a JavaScript number. A float32 is rounded after each operation,
// and an integer of up to 32 bits is wrapped. A 64-bit integer is checked instead: the
// rule throws once it is past maxExact, and so never goes on with other bits than Go's.

// maxExact is the greatest integer whose neighbours a float64 holds too.
const maxExact = 1<<53 - 1

// integer describes an integer type.
type integer struct {
	bits     int
	unsigned bool
}

func integerOf(t types.Type) integer {
	bits := map[types.BasicKind]int{types.Int8: 8, types.Uint8: 8, types.Int16: 16, types.Uint16: 16, types.Int32: 32, types.Uint32: 32}
	if n, ok := bits[t.Underlying().(*types.Basic).Kind()]; ok {
		return integer{n, has(t, types.IsUnsigned)}
	}
	return integer{64, has(t, types.IsUnsigned)}
}

// limits returns the least and greatest value that a page can hold.
func (n integer) limits() (low, high float64) {
	if n.unsigned {
		return 0, min(math.Ldexp(1, n.bits)-1, maxExact)
	}
	return max(-math.Ldexp(1, n.bits-1), -maxExact), min(math.Ldexp(1, n.bits-1)-1, maxExact)
}

// fit wraps or checks a whole number.
func (n integer) fit(c code) code {
	_, high := n.limits()
	switch spare := number(float64(32 - n.bits)); {
	case n.bits == 64 && n.unsigned:
		return call("go.uint", c)
	case n.bits == 64:
		return call("go.int", c)
	case n.bits == 32 && n.unsigned:
		return infix(c, ">>>", number(0))
	case n.bits == 32:
		return infix(c, "|", number(0))
	case n.unsigned:
		return infix(c, "&", number(high))
	default:
		return infix(infix(c, "<<", spare), ">>", spare)
	}
}

func isFloat32(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Kind() == types.Float32
}

// constantIn reports whether v is a constant from low to high.
func constantIn(v value, low, high float64) bool {
	return v.constant != nil && *v.constant >= low && *v.constant <= high
}

// arithmetic applies an operator whose result has the type of a.
func arithmetic(a value, op token.Token, b value) code {
	switch {
	case isFloat32(a.typ):
		return call("Math.fround", infix(a.code, op.String(), b.code))
	case !has(a.typ, types.IsInteger):
		return infix(a.code, op.String(), b.code)
	}
	n := integerOf(a.typ)
	switch op {
	case token.ADD, token.SUB:
		return n.fit(infix(a.code, op.String(), b.code))
	case token.MUL:
		if n.bits != 32 {
			return n.fit(infix(a.code, "*", b.code))
		}
		return n.from32(call("Math.imul", a.code, b.code))
	case token.QUO:
		if n.bits == 64 || n.unsigned {
			return call("go.div", a.code, b.code)
		}
		return n.fit(call("go.div", a.code, b.code)) // the least value over -1 wraps
	case token.REM:
		return call("go.rem", a.code, b.code)
	case token.SHL, token.SHR:
		return n.shift(a.code, op, b)
	}
	return n.bitwise(a, op, b)
}

// from32 takes the result of one of JavaScript's 32-bit operators, which is signed, and is right in every bit of n.
func (n integer) from32(c code) code {
	if n == (integer{32, true}) {
		return n.fit(c)
	}
	return c
}

func (n integer) shift(a code, op token.Token, count value) code {
	switch direct := n.bits < 64 && constantIn(count, 0, 31); {
	case direct && op == token.SHR && n.unsigned:
		return infix(a, ">>>", count.code)
	case direct && (op == token.SHR || n.bits == 32):
		return n.from32(infix(a, op.String(), count.code))
	case direct:
		return n.fit(infix(a, "<<", count.code))
	case op == token.SHR:
		return call("go.shr", a, count.code)
	}
	return n.fit(call("go.shl", a, count.code))
}

func (n integer) bitwise(a value, op token.Token, b value) code {
	switch {
	case op == token.AND && (constantIn(a, 0, math.MaxInt32) || constantIn(b, 0, math.MaxInt32)):
		return infix(a.code, "&", b.code)
	case n.bits == 64:
		return call(map[token.Token]string{token.AND: "go.and", token.AND_NOT: "go.andNot", token.OR: "go.or", token.XOR: "go.xor"}[op], a.code, b.code)
	case op == token.AND_NOT:
		return n.from32(infix(a.code, "&", prefix("~", b.code)))
	}
	return n.from32(infix(a.code, op.String(), b.code))
}

func negated(a value) code {
	if has(a.typ, types.IsInteger) {
		return integerOf(a.typ).fit(prefix("-", a.code))
	}
	return prefix("-", a.code)
}

func complemented(a value) code {
	n := integerOf(a.typ)
	if n.bits == 64 {
		return n.fit(infix(number(-1), "-", a.code))
	}
	return n.fit(prefix("~", a.code))
}

// convertNumber converts between two numeric types.
func convertNumber(v value, to types.Type) code {
	switch {
	case isFloat32(to) && !isFloat32(v.typ):
		return call("Math.fround", v.code)
	case has(to, types.IsFloat):
		return v.code
	}
	n := integerOf(to)
	low, high := n.limits()
	if has(v.typ, types.IsFloat) {
		if n == (integer{bits: 64}) {
			return call("go.trunc", v.code)
		}
		return call("go.trunc", v.code, number(low), number(high))
	}
	if least, most := integerOf(v.typ).limits(); least >= low && most <= high {
		return v.code
	}
	return n.fit(v.code)
}
