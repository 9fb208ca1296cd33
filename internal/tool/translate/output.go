package translate

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// section is a part of the output. They are written in this order.
type section int

const (
	constantSection section = iota
	functionSection
	typeSection
	helperSection
	sections
)

// output collects the declarations of one pass over the rules, and its refusals.
type output struct {
	*program
	values, types *namespace

	declared map[string]bool
	// waiting are declarations that something has named, and that are not yet written.
	waiting []func()
	written [sections][]string
	// computed holds the enums that a rule sets to a number that may have no name.
	computed map[string]bool
	refusals map[Refusal]bool
}

func (o *output) restart() {
	o.declared, o.written, o.refusals = map[string]bool{}, [sections][]string{}, map[Refusal]bool{}
}

// declare has write called once in this pass for each key.
func (o *output) declare(in section, key string, write func() string) {
	if !o.declared[key] {
		o.declared[key] = true
		o.waiting = append(o.waiting, func() { o.written[in] = append(o.written[in], write()) })
	}
}

// flush writes what is waiting, and all that that names in turn.
func (o *output) flush() {
	for len(o.waiting) > 0 {
		next := o.waiting[0]
		o.waiting = o.waiting[1:]
		next()
	}
}

// nameOf returns the name of a function, a constant or a variable.
func (o *output) nameOf(object types.Object) string {
	owner := object.Pkg().Name()
	if f, ok := object.(*types.Func); ok && f.Signature().Recv() != nil {
		owner = instanceName(pointee(f.Signature().Recv().Type()))
		if named, ok := types.Unalias(pointee(f.Signature().Recv().Type())).(*types.Named); ok && !isStruct(named) {
			owner = named.Obj().Name()
		}
	}
	return o.values.name(keyOf(object), wish{object.Name(), owner + title(object.Name())})
}

func (o *output) docOf(object types.Object) string {
	if pkg, err := o.source(object); pkg != nil && err == nil {
		return docComment(pkg.docs[keyOf(object)])
	}
	return ""
}

// refuse notes what cannot be translated. The message gives the way round after a colon.
func (o *output) refuse(at ast.Node, format string, args ...any) {
	where := o.files.Position(at.Pos())
	if here, err := os.Getwd(); err == nil {
		if short, err := filepath.Rel(here, where.Filename); err == nil && filepath.IsLocal(short) {
			where.Filename = short
		}
	}
	where.Offset = 0
	o.refusals[Refusal{where, fmt.Sprintf(format, args...)}] = true
}

// refused returns the refusals in the order of the source, one of each for a line, or nil.
func (o *output) refused() error {
	if len(o.refusals) == 0 {
		return nil
	}
	all := slices.SortedFunc(maps.Keys(o.refusals), func(a, b Refusal) int {
		return cmp.Or(cmp.Compare(a.At.Filename, b.At.Filename), a.At.Line-b.At.Line, a.At.Column-b.At.Column, cmp.Compare(a.Reason, b.Reason))
	})
	said := map[Refusal]bool{}
	return Refusals(slices.DeleteFunc(all, func(r Refusal) bool {
		r.At.Column = 0
		defer func() { said[r] = true }()
		return said[r]
	}))
}

// Refusal is one thing in a rule that cannot be translated.
type Refusal struct {
	At     token.Position
	Reason string
}

// Refusals is the error for rules that cannot be translated. It reads as a compiler's errors do.
type Refusals []Refusal

func (all Refusals) Error() string {
	var lines []string
	for _, r := range all {
		lines = append(lines, fmt.Sprintf("%s: %s", r.At, r.Reason))
	}
	return strings.Join(lines, "\n")
}
