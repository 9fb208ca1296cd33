package translate

import (
	"encoding/json"
	"go/ast"
	"go/types"
	"math"
	"slices"
	"strconv"
	"strings"
)

// precedence is how tightly a JavaScript expression binds.
type precedence int

const (
	precLowest precedence = iota
	precOr
	precAnd
	precBitOr
	precBitXor
	precBitAnd
	precEqual
	precOrder
	precShift
	precSum
	precProduct
	precUnary
	precAtom
)

var precedences = map[string]precedence{
	"||": precOr, "&&": precAnd, "|": precBitOr, "^": precBitXor, "&": precBitAnd, "===": precEqual, "!==": precEqual,
	"<": precOrder, "<=": precOrder, ">": precOrder, ">=": precOrder, "<<": precShift, ">>": precShift, ">>>": precShift,
	"+": precSum, "-": precSum, "*": precProduct, "/": precProduct, "%": precProduct,
}

// code is a JavaScript expression.
type code struct {
	text string
	prec precedence
}

func (c code) String() string { return c.text }

func atom(text string) code { return code{text, precAtom} }

// within returns the text, in parentheses if it binds less tightly than p.
func (c code) within(p precedence) string {
	if c.prec < p {
		return "(" + c.text + ")"
	}
	return c.text
}

func (c code) dot(member string) code { return atom(c.within(precAtom) + "." + member) }

func joined(codes []code) string {
	texts := make([]string, len(codes))
	for i, c := range codes {
		texts[i] = c.text
	}
	return strings.Join(texts, ", ")
}

func call(function string, args ...code) code { return atom(function + "(" + joined(args) + ")") }

func listOf(items ...code) code { return atom("[" + joined(items) + "]") }

func objectLiteral(members []code) code {
	if len(members) == 0 {
		return atom("{}")
	}
	parts := make([]string, len(members))
	for i, member := range members {
		parts[i] = member.text
	}
	return atom(wrapped("{ ", parts, " }"))
}

func property(name string, value code) code {
	if name == value.text && !slices.Contains(reservedValues, name) {
		return value
	}
	return code{name + ": " + value.text, precLowest}
}

func arrow(parameters string, body code) code {
	if strings.HasPrefix(body.text, "{") {
		body.text = "(" + body.text + ")"
	}
	return code{"(" + parameters + ") => " + body.text, precLowest}
}

func infix(a code, op string, b code) code {
	p := precedences[op]
	left, right := p, p+1
	if p >= precBitOr && p <= precBitAnd || p == precShift { // few readers know how these rank
		left, right = precUnary, precUnary
	}
	if p == precAnd || p == precOr {
		right = p // they are associative
	}
	return code{a.within(left) + " " + op + " " + b.within(right), p}
}

func prefix(op string, a code) code {
	if op == "-" && strings.HasPrefix(a.text, "-") {
		return code{"-(" + a.text + ")", precUnary}
	}
	return code{op + a.within(precUnary), precUnary}
}

func number(x float64) code {
	switch {
	case math.IsNaN(x):
		return atom("NaN")
	case math.Signbit(x):
		return prefix("-", number(-x))
	case math.IsInf(x, 0):
		return atom("Infinity")
	case x == 0 || x >= 1e-6 && x <= maxExact:
		return atom(strconv.FormatFloat(x, 'f', -1, 64))
	}
	return atom(strconv.FormatFloat(x, 'e', -1, 64))
}

func quoted(s string) code {
	text, _ := json.Marshal(s) // a string always can be
	return atom(string(text))
}

// null stands for a nil pointer, and fits every type.
var null = atom("null!")

// sharing says whether a struct or an array needs copying before it is kept.
type sharing int

const (
	// live is an object that may yet change.
	live sharing = iota
	// frozen is one that does not change while the function runs, so readers can share it.
	frozen
	// fresh is one that nothing else refers to.
	fresh
)

// value is a translated Go expression.
type value struct {
	code
	typ     types.Type
	sharing sharing
	// enum is set if the code gives a name where Go has a number, or a list of them.
	enum enum
	// constant is set for a constant number.
	constant *float64
	// target is what a pointer that was just taken points to.
	target *value
}

func indent(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = "  " + line
		}
	}
	return strings.Join(lines, "\n")
}

// braces puts lines in a block.
func braces(lines []string) string {
	if len(lines) == 0 {
		return "{}"
	}
	return "{\n" + indent(strings.Join(lines, "\n")) + "\n}"
}

func commentLines(comment *ast.CommentGroup) []string {
	if text := strings.TrimSpace(strings.ReplaceAll(comment.Text(), "*/", "* /")); text != "" {
		return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\u2028' || r == '\u2029' })
	}
	return nil
}

// docComment returns a Go comment as JSDoc, with a line break after it.
func docComment(comment *ast.CommentGroup) string {
	switch lines := commentLines(comment); len(lines) {
	case 0:
		return ""
	case 1:
		return "/** " + lines[0] + " */\n"
	default:
		return "/**\n * " + strings.Join(lines, "\n * ") + "\n */\n"
	}
}

// lineWidth is where an object or a list of data is broken into lines.
const lineWidth = 110

// wrapped puts parts between brackets: on one line if they fit, and otherwise on as few as they need.
func wrapped(open string, parts []string, shut string) string {
	if line := open + strings.Join(parts, ", ") + shut; len(line) <= lineWidth && !strings.Contains(line, "\n") {
		return line
	}
	var lines []string
	for _, part := range parts {
		if last := len(lines) - 1; open == "[" && last >= 0 && len(lines[last])+len(part) < lineWidth && !strings.Contains(lines[last]+part, "\n") {
			lines[last] += " " + part + ","
		} else {
			lines = append(lines, part+",")
		}
	}
	return strings.TrimSpace(open) + "\n" + indent(strings.Join(lines, "\n")) + "\n" + strings.TrimSpace(shut)
}
