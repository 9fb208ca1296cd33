package state

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/roomtide/roomtide/internal/engine/save"
)

// An enum's values are numbers in memory, and a deploy may number them anew. So a checkpoint
// holds their names, and a restore gives each value the number that its name has now.

// enums has the names of each of a game's own types that tags call an enum. They hold for its untagged
// fields too. A tag may leave out the last names, and a type whose tags disagree otherwise has none.
type enums map[reflect.Type][]string

func findEnums(roots ...reflect.Type) (found enums, notes []string) {
	found = enums{}
	seen := map[reflect.Type]bool{}
	for _, root := range roots {
		walk(root, seen, func(outer reflect.Type, f reflect.StructField) bool {
			t, names := f.Type, parseTag(f).enum()
			if wraps[GridSize](t) {
				t = t.Field(1).Type
			}
			t = innermost(t)
			before, again := found[t]
			switch shared := min(len(before), len(names)); {
			case names == nil || t.PkgPath() == "" || again && before == nil:
			case !slices.Equal(before[:shared], names[:shared]):
				found[t] = nil
				notes = append(notes, fmt.Sprintf("%s.%s names the values of %s otherwise than another tag does, so a deploy that renumbers them cannot follow in fields with no enum tag",
					typeName(outer), f.Name, Spell(t)))
			case len(names) > len(before):
				found[t] = names
			}
			return true
		})
	}
	return found, notes
}

func (e enums) of(t reflect.Type, tag reflect.StructTag) []string {
	if names := parseTag(reflect.StructField{Tag: tag}).enum(); names != nil {
		return names
	}
	return e[t]
}

// savedEnum is an enum somewhere in the state, under a path that does not depend on any type's name.
type savedEnum struct {
	save.Enum
	table   *Table   // that has it in each row, or nil
	tilemap *tilemap // that has it in each cell, or nil
}

func (w *World) savedEnums() (all []savedEnum) {
	for _, e := range w.saved.Enums("") {
		all = append(all, savedEnum{Enum: e})
	}
	for _, t := range w.tables {
		for _, e := range t.saved.Enums("." + t.Name) {
			all = append(all, savedEnum{Enum: e, table: t})
		}
	}
	for i := range w.tiles {
		if m := &w.tiles[i]; m.names != nil {
			all = append(all, savedEnum{Enum: save.Enum{Path: "." + m.Name, Names: m.names}, tilemap: m})
		}
	}
	return all
}

func (w *World) saveEnums(out *save.Writer) {
	out.Len(len(w.enumFields))
	for _, e := range w.enumFields {
		out.String(e.Path)
		out.Len(len(e.Names))
		for _, name := range e.Names {
			out.String(name)
		}
	}
}

func (w *World) restoreEnums(in *save.Reader) {
	for range in.Len() {
		path, old := in.String(), make([]string, in.Len())
		for i := range old {
			old[i] = in.String()
		}
		i := slices.IndexFunc(w.enumFields, func(e savedEnum) bool { return e.Path == path })
		if i >= 0 && !slices.Equal(old, w.enumFields[i].Names) {
			w.renumber(w.enumFields[i], old)
		}
	}
}

// renumber keeps each value's name. A name that is gone counts as renamed if a new one has
// its place, and otherwise its values become the first.
func (w *World) renumber(e savedEnum, old []string) {
	change := func(n int64) int64 {
		if n < 0 || n >= int64(len(old)) {
			return n
		}
		now := slices.Index(e.Names, old[n])
		if now >= 0 {
			return int64(now)
		}
		if now = 0; n < int64(len(e.Names)) && !slices.Contains(old, e.Names[n]) {
			now = int(n)
		}
		if w.Warnings.First([2]string{e.Path, old[n]}) {
			w.Warnings.Add(fmt.Sprintf("%s%s was saved as %q, which its enum no longer has, and is now %q", typeName(w.Values.Type), e.Path, old[n], e.Names[now]))
		}
		return int64(now)
	}
	switch {
	case e.tilemap != nil:
		for i := range e.tilemap.len() {
			e.tilemap.Set(i, change(e.tilemap.At(i)))
		}
	case e.table != nil:
		for _, row := range e.table.rows {
			e.table.saved.Renumber(row.Data, e.Enum, change)
		}
	default:
		w.saved.Renumber(w.root, e.Enum, change)
	}
}
