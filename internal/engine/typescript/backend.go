package typescript

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/roomtide/roomtide/internal/engine/state"
)

// backend describes the JSON of the messages that a game takes from its backend.
func (g *generator) backend(s *state.Schema) (members []string) {
	for _, m := range s.Backend {
		members = append(members, fmt.Sprintf("%s: %s;", m.Route, g.jsonType(s, m.Type, "", m.Name, nil)))
	}
	return members
}

// jsonType declares structs on the way. Those that are open are being declared, and a value of one is unknown.
func (g *generator) jsonType(s *state.Schema, t reflect.Type, tag reflect.StructTag, name string, open []reflect.Type) string {
	switch kind := t.Kind(); {
	case state.ReadsItself(t) || slices.Contains(open, t):
		return "unknown"
	case kind == reflect.Struct:
		var members []string
		for member, f := range state.Members(t) {
			members = append(members, fmt.Sprintf("%s: %s;", member, g.jsonType(s, f.Type, f.Tag, f.Name, append(open, t))))
		}
		return g.declareShape(cmp.Or(t.Name(), name), "", members)
	case kind == reflect.Slice || kind == reflect.Array:
		return arrayOf(g.jsonType(s, t.Elem(), tag, name, append(open, t)))
	case kind == reflect.Map:
		return fmt.Sprintf("Record<string, %s>", g.jsonType(s, t.Elem(), tag, name, append(open, t)))
	case kind == reflect.Bool:
		return "boolean"
	case kind == reflect.String:
		return "string"
	case s.EnumOf(t, tag) != nil:
		return union(s.EnumOf(t, tag))
	case kind == reflect.Int64 || kind == reflect.Uint64:
		return "number | string"
	}
	return "number"
}
