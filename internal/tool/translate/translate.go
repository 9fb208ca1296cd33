// Package translate turns the Predict methods of a game's rows, and all that they call,
// into TypeScript that gives the same bits. It reads the game's source, and so needs the
// go command. docs/prediction.md describes the part of Go that it takes.
//
// A pass translates each rule (body.go), and each function, constant and struct as
// something first names it (output.go). What a pass learns changes the next: which
// names clash, and which fields a struct needs. So passes repeat until one learns nothing.
package translate

import (
	"cmp"
	"context"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"strings"
	"time"
)

// File is the output's name. It lies beside the game's generated types.
const File = "rules.gen.ts"

const header = "// Code generated from the game's Predict methods. DO NOT EDIT."

// IsOutput reports whether the file at path is one that this package wrote.
func IsOutput(path string) bool {
	text, _ := os.ReadFile(path) // a missing file is not
	return strings.HasPrefix(string(text), header)
}

// Source says where a game's world is declared.
type Source struct {
	// Dir is where the go command runs, or empty for the working directory.
	Dir string
	// Package is an import path or a relative folder, and World a type in that package.
	Package, World string
	// Built, unless it is zero, is when the program that runs the rules was built. Source that has
	// changed since then is an error: its translation might not be what the room runs.
	Built time.Time
}

// translation is what the passes over one game's rules share.
type translation struct {
	*shapes
	functions *functions
	statics   *statics
	worldType types.Type

	reached []*function
	// readVariables holds the local variables that the output reads.
	readVariables map[types.Object]bool
	// othersFields holds the keys of the owner fields of the tables that the rules read.
	othersFields map[string]bool
}

// rule is a table's Predict method.
type rule struct {
	table field
	*function
}

// position is a place in the source, for a refusal.
type position token.Pos

func (p position) Pos() token.Pos { return token.Pos(p) }
func (p position) End() token.Pos { return token.Pos(p) }

// Rules returns the text of File. The error is a [Refusals] if the source could be read but not translated.
func Rules(ctx context.Context, source Source) ([]byte, error) {
	p, err := load(ctx, source.Dir, source.Package)
	if err != nil {
		return nil, fmt.Errorf("read the game's source: %w", err)
	}
	text, err := translate(ctx, p, source)
	if changed := p.changedSince(source.Built); changed != "" {
		return nil, fmt.Errorf("%s has changed since this program was built", changed)
	}
	return text, err
}

func translate(ctx context.Context, p *program, source Source) ([]byte, error) {
	world, ok := p.root.types.Scope().Lookup(source.World).(*types.TypeName)
	if !ok {
		return nil, fmt.Errorf("%s has no type %s: a world with predicted rules must be declared outside functions and tests", p.root.ImportPath, source.World)
	}
	t := &translation{
		functions: &functions{p, map[string]*function{}}, worldType: world.Type(),
		readVariables: map[types.Object]bool{}, othersFields: map[string]bool{},
	}
	rules, err := t.findRules(t.worldType)
	if err != nil || len(rules) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("no row of %s has a method Predict(in Input, s game.Step)", source.World))
	}
	o := &output{program: p, values: newNamespace(reservedValues), types: newNamespace(reservedTypes), computed: map[string]bool{}}
	t.shapes = &shapes{o, findSent(t.worldType, rules[0].object.Signature().Params().At(0).Type()), map[string]bool{}, map[string]bool{}}
	t.statics = &statics{shapes: t.shapes}

	table := t.passes(rules)
	var entries []*function
	for _, r := range rules {
		entries = append(entries, r.function)
	}
	checkAccess(o, t.functions, entries, t.reached)
	var data []string
	if len(t.statics.list) > 0 && len(o.refusals) == 0 {
		graph, err := t.statics.evaluate(ctx)
		if err != nil {
			return nil, fmt.Errorf("evaluate the package variables that the rules read: %w", err)
		}
		data = writeData(t.statics, graph)
	}
	if err := o.refused(); err != nil {
		return nil, err
	}
	return assemble(table, o.written, data), nil
}

func (t *translation) findRules(world types.Type) (rules []rule, err error) {
	for _, f := range fieldsOf(world) {
		if f.flattened() {
			inner, err := t.findRules(f.Type())
			if err != nil {
				return nil, err
			}
			rules = append(rules, inner...)
		}
		if gameType(f.Type()) != "Table" {
			continue
		}
		found, path, _ := types.LookupFieldOrMethod(types.NewPointer(heldBy(f.Type())), false, nil, "Predict")
		method, _ := found.(*types.Func)
		if method == nil || method.Signature().Params().Len() != 2 || gameType(method.Signature().Params().At(1).Type()) != "Step" {
			continue
		}
		source, err := t.functions.find(method)
		if err != nil {
			return nil, err
		}
		if source == nil || method.Origin() != method || !sharesObject(heldBy(f.Type()), path[:len(path)-1]) {
			return nil, fmt.Errorf("the Predict of %s must be a method of its row, or of a struct embedded there without a tag, and not generic", f)
		}
		rules = append(rules, rule{f, source})
	}
	return rules, nil
}

// sharesObject reports whether the embedded struct that indexes lead to is its row's own object in a page.
func sharesObject(t types.Type, indexes []int) bool {
	return len(indexes) == 0 || fieldsOf(t)[indexes[0]].flattened() && sharesObject(fieldsOf(t)[indexes[0]].Type(), indexes[1:])
}

// passes translates the rules, and returns the object that lists them.
func (t *translation) passes(rules []rule) (table string) {
	for learnt := -1; ; {
		t.restart()
		t.reached = nil
		var entries []string
		for _, r := range rules {
			entries = append(entries, t.entry(r))
		}
		t.flush()
		valuesNamed, typesNamed := t.values.settle(), t.types.settle()
		now := len(t.used) + len(t.alike) + len(t.computed) + len(t.othersFields)
		for _, read := range t.readVariables {
			if read {
				now++
			}
		}
		if valuesNamed && typesNamed && now == learnt {
			return "export const rules: Rules<Types> = " + braces(entries) + ";"
		}
		learnt = now
	}
}

func (t *translation) entry(r rule) string {
	name := t.include(r.function)
	if after := t.saturated(atom("row"), heldBy(r.table.Type()), enum{}, false, 0); len(after) > 0 {
		return fmt.Sprintf("%s(row: %s, input, step) %s,", r.table.wireName(), t.typeOf(r.syntax, heldBy(r.table.Type()), enum{}),
			braces(append([]string{name + "(row, input, step);"}, after...)))
	}
	return fmt.Sprintf("%s: %s,", r.table.wireName(), name)
}

// include has a function translated, and returns its name.
func (t *translation) include(f *function) string {
	t.declare(functionSection, keyOf(f.object), func() string {
		t.reached = append(t.reached, f)
		return writeFunction(t, f)
	})
	return t.nameOf(f.object)
}
