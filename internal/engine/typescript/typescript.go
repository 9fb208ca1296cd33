// Package typescript writes a game's types for the SDK, so that a field renamed
// in Go is a compile error in the game's page.
package typescript

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/internal/wire/codec"
)

type generator struct {
	body    strings.Builder
	imports map[string]bool
	taken   map[string]bool
	named   map[declared]string
}

// declared is a Go type in one role. A row has an id, which a message lacks.
type declared struct {
	reflect.Type
	isRow bool
}

// Generate returns the source of a game's types.gen.ts.
func Generate(name string, s *state.Schema) []byte {
	g := generator{imports: map[string]bool{"Game": true}, taken: map[string]bool{}, named: map[declared]string{}}
	for _, reserved := range strings.Fields("Game Row Trail Grid Vec Record World Input Events Commands") {
		g.taken[reserved] = true
	}
	world := g.members(s.Values.Wire)
	for _, t := range s.Tables {
		world = append(world, fmt.Sprintf("%s: readonly %s[];", t.Wire.Name, g.declare(&t.Layout, t.Name, true)))
	}
	for i := range s.Wire.Grids {
		world = append(world, fmt.Sprintf("%s: %s;", s.Wire.Grids[i].Name, g.use("Grid")))
	}
	events, commands := g.messages(s.Events), g.messages(s.Commands)
	g.write("World", "", world)
	g.write("Input", "", g.members(s.Input.Wire))
	g.write("Events", "", events)
	g.write("Commands", "", commands)
	return fmt.Appendf(nil, `// Code generated from the game's Go types. DO NOT EDIT.

import type { %s } from "roomtide";
%s
export const game: Game<{ world: World; input: Input; events: Events; commands: Commands }> = { name: %q };
`, strings.Join(slices.Sorted(maps.Keys(g.imports)), ", "), g.body.String(), name)
}

func (g *generator) use(name string) string {
	g.imports[name] = true
	return name
}

func (g *generator) messages(types []*state.MessageType) (members []string) {
	for _, m := range types {
		members = append(members, fmt.Sprintf("%s: %s;", m.Wire.Name, g.declare(&m.Layout, m.Name, false)))
	}
	return members
}

// declare writes a struct once, under its Go name or else that of its field.
func (g *generator) declare(l *state.Layout, field string, isRow bool) string {
	key := declared{l.Type, isRow}
	if name, ok := g.named[key]; ok {
		return name
	}
	base, _, _ := strings.Cut(l.Type.Name(), "[")
	if base == "" {
		base = field
	}
	runes := []rune(base)
	runes[0] = unicode.ToUpper(runes[0])
	name := string(runes)
	for n := 2; g.taken[name]; n++ {
		name = string(runes) + strconv.Itoa(n)
	}
	g.taken[name], g.named[key] = true, name
	parent := ""
	if isRow {
		parent = g.use("Row")
	}
	g.write(name, parent, g.members(l.Wire))
	return name
}

func (g *generator) write(name, parent string, members []string) {
	switch {
	case len(members) == 0 && parent == "":
		fmt.Fprintf(&g.body, "\nexport type %s = Record<never, never>;\n", name)
		return
	case len(members) == 0:
		fmt.Fprintf(&g.body, "\nexport type %s = %s;\n", name, parent)
		return
	case parent != "":
		name += " extends " + parent
	}
	fmt.Fprintf(&g.body, "\nexport interface %s {\n", name)
	for _, member := range members {
		fmt.Fprintf(&g.body, "  %s\n", member)
	}
	g.body.WriteString("}\n")
}

func (g *generator) members(l *codec.Layout) (members []string) {
	for i := range l.Fields {
		f := &l.Fields[i]
		if note := describe(f); note != "" {
			members = append(members, "/** "+note+" */")
		}
		members = append(members, fmt.Sprintf("%s: %s;", f.Name, g.typeOf(f)))
	}
	return members
}

func (g *generator) typeOf(f *codec.Field) string {
	switch f.Kind {
	case codec.KindBool:
		return "boolean"
	case codec.KindString:
		return "string"
	case codec.KindTrail:
		return g.use("Trail")
	case codec.KindVector:
		if f.Dims == 3 {
			return g.use("Vec") + " & { z: number }"
		}
		return g.use("Vec")
	case codec.KindEnum:
		var names []string
		for _, name := range f.Names {
			names = append(names, strconv.Quote(name))
		}
		return strings.Join(names, " | ")
	}
	return "number"
}

// describe says what a page's author cannot tell from a field's type.
func describe(f *codec.Field) string {
	var notes []string
	switch f.Kind {
	case codec.KindLinear:
		notes = append(notes, fmt.Sprintf("From %.6g to %.6g.", f.Min, f.Max))
	case codec.KindAngle:
		notes = append(notes, "Radians, from -π to π.")
	case codec.KindVector:
		notes = append(notes, fmt.Sprintf("At most %.6g long.", f.Max))
	}
	if f.Predict {
		notes = append(notes, "Predicted.")
	}
	if f.Owner {
		notes = append(notes, "Sent to the row's owner alone.")
	}
	return strings.Join(notes, " ")
}
