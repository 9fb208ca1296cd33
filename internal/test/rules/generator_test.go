package rules

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// generator writes random programs in the part of Go that rules may use. They build on testdata/programs.
type generator struct {
	*rand.Rand
	// loops is how many are open, and labels how many have been named.
	loops, labels int
}

var (
	smallIntegers = []string{"int8", "uint8", "int16", "uint16", "int32", "uint32"}
	integers      = append([]string{"int", "int64", "uint64"}, smallIntegers...)
	numbers       = append([]string{"float64", "float64", "float64", "float32"}, integers...)
)

// start declares a variable of each type, named after it, and others that can alias.
const start = `
	vint8, vuint8, vint16, vuint16, vint32, vuint32 := int8(in.N), uint8(in.N>>3), int16(in.N), uint16(in.N>>9), in.N, uint32(in.N*31)
	vint, vint64, vuint64 := int(in.N>>12), int64(in.N)*3, uint64(uint32(in.N))
	vfloat64, vfloat32, y, vbool := in.X, float32(in.Y), in.Y, in.N&1 == 0
	p, q, b := pair{in.N, in.Y}, pair{B: in.X}, box{pair: pair{A: 7}, L: [3]int16{1: vint16, -4}}
	ps, c := [3]pair{p, 2: q}, b
	pp, pi, list, pairs := &b.P, &ps[1].A, b.L[:], ps[:]
`

const finish = `
	r.put(float64(vint8), float64(vuint8), float64(vint16), float64(vuint16), float64(vint32), float64(vuint32))
	r.put(float64(vint), float64(vint64), float64(vuint64), vfloat64, float64(vfloat32), y, float64(*pi))
	for _, each := range [...]pair{p, q, *pp, ps[0], ps[1], ps[2]} { r.putPair(each) }
	for i := range pairs { r.putPair(pairs[i]) }
	for _, each := range list { r.put(float64(each)) }
	r.putBox(&b)
	if vbool { r.putBox(&c) }
`

// forms lists what each hole can become. <T> is a hole for an expression of type T, <=T> a
// place, <#> an index and <{}> a block. In a number's forms, T stands for its own type.
// Each float product is guarded, so that no build fuses it.
var forms = map[string][]string{
	"=float64": {"vfloat64", "y", "<=pair>.B", "b.B", "pp.B"},
	"=float32": {"vfloat32", "b.F", "c.F"},
	"=int16":   {"vint16", "b.L[<#>]", "c.L[1]", "list[<#>]"},
	"=int32":   {"vint32", "<=pair>.A", "*pi", "c.A"},
	"=pair":    {"p", "q", "b.pair", "b.P", "c.P", "(*pp)", "ps[<#>]", "ps[0]", "pairs[<#>]"},
	"=box":     {"b", "c"},
	"#":        {"vuint8%3", "vuint16%3", "(vint&1)", "2", "0", "uint32(<int32>)%3", "(2 + vuint16%61/60)"},
	"pair":     {"<=pair>", "<=pair>", "pair{<int32>, <float64>}", "pair{B: <float64>}", "<=pair>.doubled()", "table[<#>]", "*shared[<#>]"},
	"box":      {"<=box>", "box{pair: <pair>, P: <pair>}", "box{L: <=box>.L, F: <float32>}"},
	"bool": {
		"vbool", "!(<bool>)", "(<bool> && <bool>)", "(<bool> || <bool>)", "(<pair> == <pair>)", "(<box> != <box>)", "(pp == &<=pair>)", "(b.L == c.L)",
		"math.IsNaN(<float64>)", "math.IsInf(<float64>, <int>)", "math.Signbit(tame(<float64>))", "(shared[<#>] == &table[1])",
		"(<float64> < <float64>)", "(<float32> >= <float32>)", "(<int> <= <int>)", "(<uint32> > <uint32>)", "(<int8> == <int8>)", "(<float64> != <float64>)",
	},
	"float": {
		"(<T> + <T>)", "(<T> - <T>)", "T(<T> * <T>)", "T(<T> / <T>)", "T(<T> * 0.1)", "(<T> - 1.0/3)", "-(<T>)", "T(<number>)", "min(<T>, <T>)", "max(<T>, <T>, 0)",
	},
	"float64": {
		"math.Sqrt(<T>)", "math.Abs(<T>)", "math.Floor(<T>)", "math.Ceil(<T>)", "math.Trunc(<T>)", "math.Round(<T>)", "math.RoundToEven(<T>)",
		"math.Mod(<T>, <T>)", "math.Remainder(<T>, <T>)", "math.Max(<T>, <T>)", "math.Min(<T>, <T>)", "math.Copysign(<T>, tame(<T>))",
		"math.Ldexp(<T>, int(<int16>)/16)", "math.Ldexp(math.Frexp(<T>))", "math.Inf(<int>)", "geom.Arc(<T>, <T>)", "weights[<uint8>%4]",
		"geom.Sin(<T>)", "geom.Cos(<T>)", "geom.Atan2(<T>, <T>)", "geom.Exp(<T>)", "geom.Pow(<T>, <T>)", "geom.Hypot(<T>, <T>)",
	},
	"integer": {
		"(<T> + <T>)", "(<T> + 100)", "(<T> / (<T> | 1))", "(<T> % (<T> | 2))", "(<T> / 7)", "(<T> & <T>)", "(<T> & 77)", "(<T> | <T>)", "(<T> ^ <T>)", "(<T> &^ <T>)",
		"(<T> >> 3)", "(<T> >> (<uint8> % 70))", "(<T> << 5)", "T(math.Abs(tame(<float64>)))", "T(<uint32>)", "min(<T>, <T>)", "max(<T>, 3)",
	},
	"wrapping": {"(<T> - <T>)", "(<T> * <T>)", "(<T> * 101)", "-(<T>)", "^<T>", "(<T> << (<uint8> % 70))", "(<T> << 31)", "T(<integer>)", "(<T> / <T>)"},
	"signed":   {"(<T> - <T>)", "-(<T>)", "^<T>", "T(<int32>)", "T(tame(<float64>))", "(<T> * T(<int8>))", "(<T> / -1)", "(T(<int32>) << 20)"},
	"statement": {
		"<=pair> = <pair>", "<=box> = <box>", "<=box>.L = <=box>.L", "vbool = <bool>", "<=pair>, <=pair> = <pair>, <pair>", "<=pair>, <=pair> = split(<box>)",
		"<=int32>, <=int32> = <int32>, <int32>", "vuint8, b.L[vuint8%3] = <uint8>, <int16>", "pp, pp.A = &<=pair>, <int32>", "b, b.P.A = <box>, <int32>",
		"vfloat64, vint = math.Frexp(<float64>)", "y, vfloat64 = math.Modf(<float64>)", "y, vbool = weights[<uint8>%4]",
		"<=pair>.blend(<pair>)", "b.blend(<pair>)", "pp = &<=pair>", "pi = &<=int32>", "pp = new(pair)", "r.putPair(<pair>)",
		"list = <=box>.L[:]", "list = append(list[:<#>], <int16>, <int16>, <int16>)[:3]", "copy(list[1:], b.L[:])", "copy(pairs[<#>:], ps[:])", "clear(pairs[2:])",
		"_ = append(ps[:<#>], <pair>)", "_ = append(b.L[:1], c.L[1:]...)", "pairs = []pair{<pair>, <pair>, {}}", "list = append(make([]int16, 2, 3), <int16>)",
		"if <bool> <{}>", "if <bool> <{}> else if p := <pair>; p.A > 0 <{}> else <{}>", "{ q, y := <pair>, <float64>; <{}>; r.putPair(q); r.put(y) }",
		"{ kept := <pair>; <{}>; r.putPair(kept) }", "{ kept := <box>; <{}>; <=box> = kept }",
		"switch <uint8> % 5 { case 0, 3: <{}>; fallthrough\ncase 1: if <bool> { break }; <{}>\ndefault: <{}>\ncase 2: }",
		"switch vint8 := <int8>; { case vint8 < 0: <{}>\ncase <bool>: <{}> }",
	},
	"loop": {
		"for i := range <uint8> % 4 { vuint16 += uint16(i); <{}> }", "for i := 0; i < 3; i++ { <{}>; vint += i }", "for i, j := 0, 5; i < j; i, j = i+1, j-1 <{}>",
		"for _, p := range ps { <{}>; r.putPair(p) }", "for i, q := range pairs { <{}>; r.putPair(q); vint -= i }", "for vint, vint16 = range &b.L <{}>",
		"for i := range 3 { i *= 2; r.put(float64(i)); <{}> }",
	},
}

var hole = regexp.MustCompile(`<(=?\w+|#|\{\})>`)

func (g *generator) pick(from []string) string { return from[g.IntN(len(from))] }

func (g *generator) fill(form string, depth int) string {
	return hole.ReplaceAllStringFunc(form, func(h string) string { return g.write(h[1:len(h)-1], depth-1) })
}

func (g *generator) write(kind string, depth int) string {
	switch {
	case kind == "{}":
		return g.block(depth, 1+g.IntN(3))
	case kind == "number":
		return g.write(g.pick(numbers), depth)
	case kind == "integer":
		return g.write(g.pick(integers), depth)
	case kind[0] == '=' && forms[kind] == nil:
		return "v" + kind[1:]
	case depth <= 0 && kind == "#":
		return g.pick(forms[kind][:5])
	case kind[0] == '=' || kind == "#":
		return g.fill(g.pick(forms[kind]), depth)
	case depth <= 0 || g.IntN(5) == 0:
		return g.write("="+kind, depth)
	}
	options := forms[kind]
	switch {
	case strings.HasPrefix(kind, "float"):
		options = slices.Concat(options, forms["float"])
	case slices.Contains(smallIntegers, kind):
		options = slices.Concat(forms["integer"], forms["wrapping"])
	case kind == "uint64":
		options = forms["integer"]
	case strings.HasPrefix(kind, "int"):
		options = slices.Concat(forms["integer"], forms["signed"])
	}
	form := strings.NewReplacer("<T>", "<"+kind+">", "T(", kind+"(").Replace(g.pick(options))
	if form = g.fill(form, depth); kind == "pair" || kind == "box" {
		return "(" + form + ")" // a literal needs them in the head of an if
	}
	return form
}

func (g *generator) block(depth, length int) string {
	var lines []string
	for range length {
		lines = append(lines, g.statement(depth))
	}
	return "{\n" + strings.Join(lines, "\n") + "\n}"
}

func (g *generator) statement(depth int) string {
	switch kind, n := g.pick(numbers), g.IntN(20); {
	case n < 4:
		return g.fill("r.put(float64(<"+kind+">))", 4)
	case n < 7 || depth <= 0:
		return g.fill(fmt.Sprintf("<=%s> %s <%[1]s>", kind, g.pick([]string{"=", "=", "+="})), 4)
	case n < 9:
		kind = g.pick(smallIntegers)
		return g.fill("<="+kind+">"+strings.ReplaceAll(g.pick([]string{"++", "--", " *= <T>", " ^= <T>", " <<= 2", " %= 5", " &^= <T>", " -= <T>"}), "T", kind), 3)
	case n < 11 && g.loops > 0:
		return g.fill(fmt.Sprintf("if <bool> { %s }", g.pick([]string{"break", "continue", fmt.Sprint("break L", g.labels), fmt.Sprint("continue L", g.labels)})), 2)
	case n < 12:
		label := ""
		if g.loops++; g.loops == 1 {
			g.labels++
			label = fmt.Sprint("L", g.labels)
		}
		defer func() { g.loops-- }()
		loop := g.fill(g.pick(forms["loop"]), depth)
		if label == "" || !strings.Contains(loop, label+" ") {
			return loop
		}
		return label + ": " + loop
	}
	return g.fill(g.pick(forms["statement"]), depth)
}

// source returns a file of programs, and the Predict that picks one.
func (g *generator) source(count int) string {
	var bodies, cases strings.Builder
	for i := range count {
		fmt.Fprintf(&bodies, "func (r *row) program%d(in input) {%s%s%s}\n\n", i, start, g.block(3, 14), finish)
		fmt.Fprintf(&cases, "case %d: r.program%[1]d(in)\n", i)
	}
	return fmt.Sprintf(`package main

import (
	"math"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/geom"
)

var (
	table   = [3]pair{{-1, math.Copysign(0, -1)}, {2, math.Inf(1)}, {B: geom.Exp(1)}}
	shared  = []*pair{&table[1], {A: 9}, &table[2]}
	weights = map[uint8]float64{0: 0.1, 2: -1e300, 3: 5e-324}
)

func (r *row) Predict(in input, _ game.Step) {
	if in.Program == 0 {
		r.corners(in)
	}
	switch in.Program {
	%s}
}

%s`, &cases, &bodies)
}
