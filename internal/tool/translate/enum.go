package translate

import (
	"fmt"
	"go/ast"
	"go/types"
)

// namesOf returns the constant that lists an enum's names.
func (s *shapes) namesOf(e enum) code {
	name := s.values.name("enum "+e.names, wish{e.field + "Names", e.field + "Names"})
	s.declare(constantSection, "enum "+e.names, func() string {
		var names []code
		for _, name := range e.list() {
			names = append(names, quoted(name))
		}
		return fmt.Sprintf("const %s = %s;", name, listOf(names...))
	})
	return atom(name)
}

// recoded returns v as a place holds it whose enum is to: as names, or as numbers if that is zero.
func (s *shapes) recoded(at ast.Node, v value, to enum) value {
	switch {
	case v.enum.names == to.names:
		return v
	case is[*types.Slice](v.typ) && v.sharing != fresh:
		s.refuse(at, "a page holds a slice of an enum as names, so it cannot share its elements with another slice: copy them one by one")
	case isList(v.typ):
		item := s.recoded(at, value{code: atom("item"), typ: elemOf(v.typ), enum: v.enum}, to)
		v.code, v.sharing = call(v.dot("map").text, arrow("item", item.code)), fresh
	case v.enum.names != "":
		return s.recoded(at, value{code: call("go.numberOf", s.namesOf(v.enum), v.code), typ: v.typ}, to)
	case constantIn(v, 0, float64(len(to.list())-1)):
		v.code = quoted(to.list()[int(*v.constant)])
	default:
		v.code, s.computed[to.names] = call("go.nameOf", s.namesOf(to), v.code), true
	}
	v.enum, v.constant = to, nil
	return v
}

// saturated returns the statements that bring a row's predicted enums within their names.
func (s *shapes) saturated(place code, t types.Type, e enum, predicted bool, depth int) (lines []string) {
	switch i := fmt.Sprint("i", depth); {
	case isStruct(t):
		for _, f := range s.members(t) {
			lines = append(lines, s.saturated(place.dot(f.wireName()), f.Type(), f.enum(), predicted || f.flag("predict"), depth)...)
		}
	case isList(t):
		if body := s.saturated(atom(place.text+"["+i+"]"), elemOf(t), e, predicted, depth+1); len(body) > 0 {
			return []string{fmt.Sprintf("for (const %s of %s.keys()) %s", i, place, braces(body))}
		}
	case predicted && s.computed[e.names]:
		return []string{fmt.Sprintf("%s = %s;", place, call("go.saturate", s.namesOf(e), place))}
	}
	return lines
}
