package translate

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"github.com/roomtide/roomtide/internal/engine/state"
)

// shapes says how Go's types look in TypeScript, and writes the functions that give
// structs and arrays their value semantics. A struct is an object with its fields' wire
// names. A pointer to a struct or an array is that object, and any other is { value }.
type shapes struct {
	*output
	sentFields
	// used holds the keys of the fields that the rules name. A struct has only those and
	// its sent ones, so static data brings nothing to the page that the rules do not read.
	used map[string]bool
	// alike holds the unnamed structs, and the fields that any struct needs, by underlying type.
	alike map[string]bool
}

// members returns the fields that a struct's object has.
func (s *shapes) members(t types.Type) (members []field) {
	for _, f := range fieldsOf(t) {
		members = append(members, s.membersIn(f)...)
	}
	return members
}

// membersIn returns what one field adds to its struct's object.
func (s *shapes) membersIn(f field) []field {
	if f.flattened() {
		return s.members(f.Type())
	}
	if s.needs(f) && !s.unsent[f.key()] {
		return []field{f}
	}
	return nil
}

// needs reports whether a field is used or sent. Go converts an unnamed struct to and from the
// named ones like it without a word, so where there is one, they all need the same fields.
func (s *shapes) needs(f field) bool {
	own, shape := s.used[f.key()] || s.sent[f.key()], typeKey(f.of.Underlying())
	if own {
		s.alike[shape+"."+f.Name()] = true
	}
	if types.Unalias(f.of) == f.of.Underlying() {
		s.alike[shape] = true
	}
	return own || s.alike[shape] && s.alike[shape+"."+f.Name()]
}

// use notes that the rules read or write a field.
func (s *shapes) use(at ast.Node, f field) {
	switch {
	case f.flattened() || f.Name() == "_":
	case gameType(f.Type()) == "Spawned":
		s.refuse(at, "%s is the runtime's, and a rule cannot use it", f)
	case s.unsent[f.key()]:
		s.refuse(at, `%s is never sent, so a page does not have it: give it a net tag, with owner if it is secret, or use it in Apply`, f)
	case f.flag("bigint"):
		s.refuse(at, "%s is a bigint in a page, which a rule cannot use: take bigint from its tag, or use it in Apply", f)
	case gameType(f.Type()) == "Trail":
		s.refuse(at, "a rule cannot use the trail %s: change it in Apply, and the page draws it up to the predicted row", f)
	default:
		s.used[f.key()] = true
	}
}

// useAll notes that the rules depend on every field of a type, as == does.
func (s *shapes) useAll(at ast.Node, t types.Type) { eachField(t, func(f field) { s.use(at, f) }) }

// supported reports whether values of a type can be translated, and refuses those that cannot.
func (s *shapes) supported(at ast.Node, t types.Type) bool {
	var advice string
	switch name := gameType(t); {
	case name == "Table" || name == "Grid":
		advice = "call its methods on the world's own field, as in w.Field.Method()"
	case isEndless(t):
		advice = "put a struct between it and itself"
	case name == "Step" || isStruct(t) || isList(t) || is[*types.Pointer](t) || is[*types.Tuple](t):
		return true
	case is[*types.Basic](t) && !has(t, types.IsComplex) && t.Underlying() != types.Typ[types.UnsafePointer]:
		return true
	case is[*types.Map](t) && is[*types.Basic](t.Underlying().(*types.Map).Key()):
		return true
	case is[*types.Map](t):
		advice = "give the map numbers or strings as keys"
	case is[*types.Signature](t):
		advice = "declare a function, and call it by name"
	case is[*types.Interface](t):
		advice = "use a concrete type, and switch on an enum where there are several kinds"
	default:
		advice = "use it in Apply"
	}
	s.refuse(at, "a rule cannot use a value of type %s: %s", spell(t), advice)
	return false
}

// typeOf spells a type in TypeScript.
func (s *shapes) typeOf(at ast.Node, t types.Type, e enum) string {
	switch {
	case !s.supported(at, t):
		return "never"
	case gameType(t) == "Step":
		return "RuleStep<Types>"
	case isStruct(t):
		return s.structName(at, t)
	case isList(t):
		return s.typeOf(at, elemOf(t), e) + "[]"
	case is[*types.Pointer](t) && isAggregate(elemOf(t)):
		return s.typeOf(at, elemOf(t), e)
	case is[*types.Pointer](t):
		return "{ value: " + s.typeOf(at, elemOf(t), e) + " }"
	case is[*types.Map](t):
		return fmt.Sprintf("ReadonlyMap<%s, %s>", s.typeOf(at, t.Underlying().(*types.Map).Key(), e), s.typeOf(at, elemOf(t), e))
	case has(t, types.IsBoolean):
		return "boolean"
	case has(t, types.IsString) || e.names != "":
		return "string"
	}
	return "number"
}

func (s *shapes) memberType(at ast.Node, f field) string {
	switch {
	case f.flag("bigint"):
		return strings.Replace(s.typeOf(at, f.Type(), enum{}), "number", "bigint", 1)
	case gameType(f.Type()) == "Table":
		return fmt.Sprintf("readonly (Row & %s)[]", s.typeOf(at, heldBy(f.Type()), enum{}))
	case gameType(f.Type()) == "Grid" && has(heldBy(f.Type()), types.IsInteger|types.IsBoolean):
		cell := s.typeOf(at, heldBy(f.Type()), f.enum())
		return fmt.Sprintf("{ width: number; height: number; at(x: number, y: number): %s | undefined }", cell)
	case gameType(f.Type()) == "Grid":
		return "Grid"
	}
	return s.typeOf(at, f.Type(), f.enum())
}

func wishFor(t types.Type) wish {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		name := title(named.Obj().Name())
		return wish{name, title(named.Obj().Pkg().Name()) + name}
	}
	return wish{"Struct", "Struct"}
}

func (s *shapes) structName(at ast.Node, t types.Type) string {
	name := s.types.name(typeKey(t), wishFor(t))
	s.declare(typeSection, typeKey(t), func() string {
		var lines []string
		taken := map[string]field{}
		for _, f := range s.members(t) {
			if other, twice := taken[f.wireName()]; twice {
				s.refuse(at, "%s and %s would both be %s in a page: rename one", other, f, f.wireName())
			}
			taken[f.wireName()] = f
			lines = append(lines, f.wireName()+": "+s.memberType(at, f)+";")
		}
		doc := ""
		if named, ok := types.Unalias(t).(*types.Named); ok && isGlobal(named.Obj()) {
			doc = s.docOf(named.Obj())
		}
		if len(lines) == 0 {
			return fmt.Sprintf("%sexport type %s = Record<never, never>;", doc, name)
		}
		return fmt.Sprintf("%sexport interface %s %s", doc, name, braces(lines))
	})
	return name
}

// helper declares one of a struct's functions, such as copyVec, and returns its name.
func (s *shapes) helper(at ast.Node, verb string, t types.Type, signature string, body func(members []field) []string) string {
	key, w := verb+" "+typeKey(t), wishFor(t)
	name := s.values.name(key, wish{verb + w.short, verb + w.long})
	s.declare(helperSection, key, func() string {
		return "function " + name + strings.ReplaceAll(signature, "T", s.structName(at, t)) + " " + braces(body(s.members(t)))
	})
	return name
}

// zero returns a new zero value.
func (s *shapes) zero(at ast.Node, t types.Type, e enum) code {
	switch {
	case isStruct(t):
		var members []code
		for _, f := range s.members(t) {
			members = append(members, s.zeroMember(at, f))
		}
		return objectLiteral(members)
	case is[*types.Array](t):
		return s.zeros(at, int(t.Underlying().(*types.Array).Len()), elemOf(t), e)
	case is[*types.Slice](t):
		return listOf()
	case is[*types.Map](t):
		return call("new Map")
	case e.names != "":
		return quoted(e.list()[0])
	case has(t, types.IsBoolean):
		return atom("false")
	case has(t, types.IsString):
		return quoted("")
	case has(t, types.IsNumeric):
		return number(0)
	}
	return null
}

func (s *shapes) zeroMember(at ast.Node, f field) code {
	zero := s.zero(at, f.Type(), f.enum())
	if f.flag("bigint") {
		zero.text = strings.NewReplacer("=> 0", "=> 0n", "number", "bigint").Replace(zero.text)
		if zero.text == "0" {
			zero.text = "0n"
		}
	}
	return property(f.wireName(), zero)
}

func (s *shapes) zeros(at ast.Node, length int, elem types.Type, e enum) code {
	if length > maxList {
		s.refuse(at, "a rule can make a list of at most %d elements: make it a package variable", maxList)
	}
	return s.made(at, number(float64(length)), elem, e)
}

func (s *shapes) made(at ast.Node, length code, elem types.Type, e enum) code {
	return call("go.make<"+s.typeOf(at, elem, e)+">", length, arrow("", s.zero(at, elem, e)))
}

// copied returns a copy of a struct or an array, and anything else as it is.
func (s *shapes) copied(at ast.Node, c code, t types.Type) code {
	switch {
	case isStruct(t):
		return call(s.copier(at, t).text, c)
	case is[*types.Array](t):
		return s.copiedItems(at, c, elemOf(t))
	}
	return c
}

func (s *shapes) copiedItems(at ast.Node, list code, elem types.Type) code {
	if isAggregate(elem) {
		return call(list.dot("map").text, s.copier(at, elem))
	}
	return list.dot("slice()")
}

// copier returns the function that copies a struct or an array.
func (s *shapes) copier(at ast.Node, t types.Type) code {
	if !isStruct(t) {
		return arrow("list", s.copied(at, atom("list"), t))
	}
	return atom(s.helper(at, "copy", t, "(from: T): T", func(members []field) []string {
		var copies []code
		for _, f := range members {
			copies = append(copies, property(f.wireName(), s.copied(at, atom("from").dot(f.wireName()), f.Type())))
		}
		return []string{"return " + objectLiteral(copies).text + ";"}
	}))
}

// assigned overwrites a struct or an array in place, since there may be pointers to it or into it.
func (s *shapes) assigned(at ast.Node, to, from code, t types.Type) code {
	if isStruct(t) {
		return call(s.setter(at, t)[0].text, to, from)
	}
	return call("go.copy", append([]code{to, from}, s.setter(at, elemOf(t))...)...)
}

// setter returns the function behind assigned, or nothing for a type that = assigns.
func (s *shapes) setter(at ast.Node, t types.Type) []code {
	switch {
	case !isAggregate(t):
		return nil
	case !isStruct(t):
		return []code{arrow("to, from", s.assigned(at, atom("to"), atom("from"), t))}
	}
	return []code{atom(s.helper(at, "set", t, "(to: T, from: T): void", func(members []field) (lines []string) {
		for _, f := range members {
			if to, from := atom("to").dot(f.wireName()), atom("from").dot(f.wireName()); isAggregate(f.Type()) {
				lines = append(lines, s.assigned(at, to, from, f.Type()).text+";")
			} else {
				lines = append(lines, to.text+" = "+from.text+";")
			}
		}
		return lines
	}))}
}

// equal compares two values of one type.
func (s *shapes) equal(at ast.Node, a, b code, t types.Type) code {
	switch {
	case isStruct(t):
		s.useAll(at, t)
		return call(s.helper(at, "equal", t, "(a: T, b: T): boolean", func(members []field) []string {
			all := atom("true")
			for i, f := range members {
				if same := s.equal(at, atom("a").dot(f.wireName()), atom("b").dot(f.wireName()), f.Type()); i == 0 {
					all = same
				} else {
					all = infix(all, "&&", same)
				}
			}
			return []string{"return " + all.text + ";"}
		}), a, b)
	case is[*types.Array](t) && isAggregate(elemOf(t)):
		return call("go.equal", a, b, arrow("a, b", s.equal(at, atom("a"), atom("b"), elemOf(t))))
	case is[*types.Array](t):
		return call("go.equal", a, b)
	case is[*types.Pointer](t) && !isAggregate(elemOf(t)):
		s.refuse(at, "a rule can compare a %s only with nil: compare what it points to, or indexes", spell(t))
	}
	return infix(a, "===", b)
}

// instanceName is what a static value of a type is called when it has no name in Go.
func instanceName(t types.Type) string {
	if !isStruct(t) {
		return "list"
	}
	return state.WireName(wishFor(t).short)
}
