package translate

import (
	"fmt"
	"go/types"
	"slices"
)

// origin is memory that is not the rule's own: a reason why it cannot be written, or inRow.
type origin string

// inRow is a part of the row that has both predicted fields and others.
const inRow origin = "row"

// holder is the set of origins that a pointer may lead to.
type holder struct {
	origins map[origin]bool
	sources []route
}

// route leads from what a holder points to, through fields, to a place.
type route struct {
	from   *holder
	fields []field
}

// reach returns the origins at the ends of routes.
func reach(routes []route) (origins []origin) {
	for _, r := range routes {
		for o := range r.from.origins {
			for _, f := range r.fields {
				o = enter(o, f)
			}
			if o != "" {
				origins = append(origins, o)
			}
		}
	}
	return origins
}

// enter returns the origin of a field, or "" if the rule may write it.
func enter(o origin, f field) origin {
	switch {
	case o != inRow:
		return o
	case f.flag("predict"):
		return ""
	case f.flattened() || f.tagged() && hasPredicted(f.Type()):
		return inRow
	}
	return unpredicted(f.String())
}

func unpredicted(name string) origin {
	return origin(fmt.Sprintf("%s, which is not tagged predict: add predict to its tag, or change it in Apply", name))
}

func hasPredicted(t types.Type) bool {
	return slices.ContainsFunc(fieldsOf(innermost(t)), func(f field) bool {
		return f.flag("predict") || (f.flattened() || f.tagged()) && hasPredicted(f.Type())
	})
}

// overwrite returns why a whole value of type t cannot be written, or "".
func overwrite(o origin, t types.Type) origin {
	switch {
	case o != inRow:
		return o
	case is[*types.Array](t):
		return overwrite(o, elemOf(t))
	case !isStruct(t):
		return unpredicted("a " + spell(t))
	}
	for _, f := range fieldsOf(t) {
		if why := overwrite(enter(o, f), f.Type()); why != "" {
			return why
		}
	}
	return ""
}

func through(routes []route, f field) (longer []route) {
	for _, r := range routes {
		longer = append(longer, route{r.from, append(slices.Clip(r.fields), f)})
	}
	return longer
}
