package codec_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

func record(name string, fields ...codec.Field) codec.Field {
	return codec.Field{Name: name, Kind: codec.KindStruct, Fields: fields}
}

func array(name string, n int, elem codec.Field) codec.Field {
	return codec.Field{Name: name, Kind: codec.KindArray, Cap: n, Elem: &elem}
}

func slice(name string, n int, elem codec.Field) codec.Field {
	return codec.Field{Name: name, Kind: codec.KindSlice, Cap: n, Elem: &elem}
}

func ownerOnly(f codec.Field) codec.Field {
	f.Owner = true
	return f
}

func item(name string) codec.Field {
	return record(name, codec.Field{Name: "kind", Kind: codec.KindEnum, Names: []string{"none", "wood", "stone"}},
		integer("count", 1, 99), slice("runes", 3, codec.Field{Kind: codec.KindID}))
}

func tradeFields() []codec.Field {
	return []codec.Field{
		slice("offer", 6, item("")),
		array("path", 2, codec.Field{Kind: codec.KindVector, Max: 10, Step: 0.5}),
		record("terms", linear("price", 0, 100, 0.25), codec.Field{Name: "until", Kind: codec.KindInt64}),
		{Name: "gold", Kind: codec.KindInt64, Min: 5, Max: 1e12},
		{Name: "mask", Kind: codec.KindInt64, Unsigned: true, BigInt: true},
		{Name: "note", Kind: codec.KindString, Cap: 20, Lines: true},
	}
}

// nestedShapes uses every kind that version 2 adds, in every place.
func nestedShapes(t fataler) *codec.Schema {
	return compiled(t, &codec.Schema{
		Values: layout("", slice("log", 12, codec.Field{Kind: codec.KindString, Cap: 9, Lines: true}),
			array("board", 2, array("", 3, integer("", -1, 1))), codec.Field{Name: "now", Kind: codec.KindInt64}),
		Tables: []codec.Table{
			{Cap: 3, Position: []string{"frame.at"}, Layout: layout("heroes",
				record("frame", codec.Field{Name: "at", Kind: codec.KindVector, Max: 100, Step: 0.5}, ownerOnly(linear("stamina", 1, 9, 0.5)), item("weapon")),
				ownerOnly(array("bag", 5, item(""))),
				codec.Field{Name: "debt", Kind: codec.KindInt64, BigInt: true})},
			{Cap: 2, Still: true, Layout: layout("chests", tradeFields()...)},
		},
		Commands: []codec.Layout{layout("trade", tradeFields()...)},
		Events:   []codec.Layout{layout("trade", tradeFields()...)},
	})
}

func isShape(f *codec.Field) bool { return f.Kind.IsNested() || f.Kind == codec.KindInt64 || f.Lines }

// mutate changes some of a field's public parts, or of its owner-only ones, as rules do.
func mutate(f *codec.Field, r codec.Record, owner bool, random *rand.Rand) {
	switch {
	case f.Kind == codec.KindStruct:
		for i := range f.Fields {
			mutate(&f.Fields[i], r, owner, random)
		}
	case f.Owner != owner || random.IntN(3) == 0:
	case f.List != nil:
		mutateList(f, r, random)
	case f.Kind == codec.KindInt64:
		f.SetInt(r, []int64{f.Int(r) + 33, f.Int(r) - 1<<32, int64(random.Uint64()), math.MinInt64, -1}[random.IntN(5)])
	case f.Kind == codec.KindString:
		f.SetText(r, []string{"", "one\r\ntwo", "🐍\tb\n"}[random.IntN(3)])
	case f.Kind == codec.KindVector:
		f.SetVector(r, [3]float64{f.Vector(r)[0] + f.Step, f.Max * random.Float64()})
	default:
		f.SetFloat(r, f.Min+min(f.Max-f.Min, 500)*random.Float64())
	}
}

// mutateList edits a list as a Go slice, and stores it anew.
func mutateList(f *codec.Field, r codec.Record, random *rand.Rand) {
	var elements []codec.Record
	for i := range f.List.Len(r) {
		elements = append(elements, slices.Clone(f.List.At(r, i)))
	}
	for range 1 + random.IntN(3) {
		at := random.IntN(len(elements) + 1)
		switch choice := random.IntN(4); {
		case choice == 0:
			elements = slices.Delete(elements, at, min(at+1+random.IntN(2), len(elements)))
		case choice == 1 && at < len(elements):
			mutate(f.Elem, elements[at], false, random)
		default:
			elements = slices.Insert(elements, at, slices.Clone(f.List.At(r, random.IntN(f.Cap))))
			mutate(f.Elem, elements[at], false, random)
		}
	}
	f.List.SetLen(r, len(elements))
	for i, element := range elements[:min(len(elements), f.Cap)] {
		copy(f.List.At(r, i), element)
	}
}

func TestANestedMessageArrivesAsItWasSent(t *testing.T) {
	s := nestedShapes(t)
	rapid.Check(t, func(t *rapid.T) {
		random, l := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), &s.Commands[0]
		sent := newThing(l, random)
		var got codec.Command
		for range 5 {
			sent.wander(l, false, random)
			if err := s.DecodeCommand(s.AppendCommand(nil, codec.Command{Record: sent.record}), &got); err != nil || !slices.Equal(got.Record, sent.record) {
				t.Fatalf("got %v, %v; want %v", valuesOf(l, got.Record), err, valuesOf(l, sent.record))
			}
		}
	})
}

func TestACommandIsRefusedWhatItsQuantizerWouldHaveChanged(t *testing.T) {
	for want, fields := range map[string][2]codec.Field{
		"out of range":       {{Kind: codec.KindInt64}, {Kind: codec.KindInt64, Min: 0, Max: 5}},
		"control character":  {{Kind: codec.KindString, Cap: 9, Lines: true}, {Kind: codec.KindString, Cap: 9}},
		"vector is too long": {record("", linear("x", -8, 8, 1), linear("y", -8, 8, 1)), {Kind: codec.KindVector, Max: 8, Step: 1}},
	} {
		loose := compiled(t, &codec.Schema{Input: layout("", array("a", 1, fields[0]))})
		strict := compiled(t, &codec.Schema{Input: layout("", array("a", 1, fields[1]))})
		given := codec.Bind(&loose.Input, loose.Input.NewRecord())
		for _, path := range []string{"a.0", "a.0.x", "a.0.y"} {
			if f, r := given.Find(path, false); f != nil && f.Lines {
				f.SetText(r, "a\nb")
			} else if f != nil && !f.Kind.IsNested() {
				codec.SetNumber(f, r, 8)
			}
		}
		_, r := given.Parts()
		_, err := strict.Input.ReadRecord(loose.Input.AppendRecord(nil, r), nil)
		wantError(t, err, want)
	}
}

func TestAnUnchangedElementCostsNothingWhereverItMoves(t *testing.T) {
	for name, edit := range map[string]func([]int64) []int64{
		"one changes":        func(l []int64) []int64 { l[len(l)/2]++; return l },
		"one is appended":    func(l []int64) []int64 { return append(l, 7) },
		"one is inserted":    func(l []int64) []int64 { return slices.Insert(l, 3, 7) },
		"half are removed":   func(l []int64) []int64 { return slices.Delete(l, 3, len(l)/2) },
		"a queue moves on":   func(l []int64) []int64 { return append(l[2:], 7, 8) },
		"a stack is pressed": func(l []int64) []int64 { return append([]int64{7}, l[:len(l)-1]...) },
	} {
		s := compiled(t, &codec.Schema{Values: layout("", slice("list", 4096, integer("", 0, 1<<16-1)))})
		f, e, d := s.NewFrame(), codec.NewEncoder(s), codec.NewDecoder(s)
		view, field := e.NewView(1), s.Values.Field("list")
		send := func(list []int64) int {
			field.List.SetLen(f.Values, len(list))
			for i, n := range list {
				field.Elem.SetInt(field.List.At(f.Values, i), n)
			}
			advance(t, e, f, 1, 1)
			message, _ := view.Append(nil)
			if decode(t, d, message); !slices.Equal(d.Frame().Values, f.Values) {
				t.Fatalf("when %s, the list decodes to another", name)
			}
			return len(message)
		}
		var list []int64
		for i := range int64(4000) {
			list = append(list, i*7919%65521)
		}
		send(list)
		if size := send(edit(list)); size > 14 {
			t.Errorf("when %s, a list of 4,000 takes %d bytes", name, size)
		}
	}
}

func TestASchemaHasTheLowestVersionThatDescribesIt(t *testing.T) {
	for i, s := range []*codec.Schema{
		{Values: layout("", record("a", integer("b", 0, 1)))},
		{Input: layout("", codec.Field{Name: "a", Kind: codec.KindInt64})},
		{Events: []codec.Layout{layout("e", codec.Field{Name: "a", Kind: codec.KindString, Cap: 1, Lines: true})}},
		{Commands: []codec.Layout{{Name: "c", Request: true}}},
		{Tables: []codec.Table{{Cap: 1, Layout: layout("t", slice("a", 1, integer("", 0, 1)))}}},
		{Tilemaps: []codec.Tilemap{{Name: "m", Width: 1, Height: 1, Cell: integer("", 0, 1)}}},
	} {
		if compiled(t, s).Version != 2 {
			t.Errorf("schema %d has version %d", i, s.Version)
		}
	}
	if got := everyShape(t).Version; got != 1 {
		t.Errorf("a flat schema has version %d", got)
	}
}

func TestAMessagesTagChangesWithWhatIsWithinItsFields(t *testing.T) {
	tags := map[uint32]int{}
	for i, f := range []codec.Field{
		slice("a", 2, integer("", 0, 1)), slice("a", 2, integer("", 0, 2)), array("a", 2, integer("", 0, 1)),
		record("a", integer("b", 0, 1)), record("a", integer("c", 0, 1)),
		{Name: "a", Kind: codec.KindInt64}, {Name: "a", Kind: codec.KindInt64, Unsigned: true},
		{Name: "a", Kind: codec.KindString, Cap: 1}, {Name: "a", Kind: codec.KindString, Cap: 1, Lines: true},
	} {
		tag := compiled(t, &codec.Schema{Input: layout("", f)}).Input.Tag
		if j, taken := tags[tag]; taken {
			t.Errorf("fields %d and %d have one tag", j, i)
		}
		tags[tag] = i
	}
}

func TestAPathLeadsIntoStructsAndLists(t *testing.T) {
	l := &nestedShapes(t).Commands[0]
	fields := codec.Bind(l, l.NewRecord())
	for _, path := range []string{"offer.0", "offer.6.count", "offer.-1", "offer.2.colour", "path.x", "terms.price.0", "nothing"} {
		if f, _ := fields.Find(path, path != "offer.0"); f != nil {
			t.Errorf("%s is a field", path)
		}
	}
	f, r := fields.Find("offer.1.runes.0", true)
	f.SetInt(r, 5)
	want := `[{"count":1,"kind":"none","runes":[]},{"count":1,"kind":"none","runes":[5]}]`
	if got := string(marshal(t, fields.Plain(nil)["offer"])); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// playNested records what a viewer is sent of the nested shapes in random play.
func playNested(t *testing.T, viewer proto.PlayerID) (*codec.Schema, []goldenSnapshot) {
	s := nestedShapes(t)
	w, e, d := newWorld(s, 11), codec.NewEncoder(s), codec.NewDecoder(s)
	a := newAudience(e, viewer, 1)
	var snapshots []goldenSnapshot
	for n := range 40 {
		w.step()
		if a.shuffle(w); n == 30 {
			a.view.Reset()
		}
		message, _ := a.send(t, w, advance(t, e, w.frame, 1, 1), 1)
		if snapshots = append(snapshots, snapshotOf(t, s, d, message)); n >= 2 {
			snapshots[n].View = nil
		}
	}
	return s, snapshots
}

// give stores a value as a page gives it, in which null is an element that is left out.
func give(fields codec.Fields, path string, value any) {
	f, r := fields.Find(path, true)
	switch v := value.(type) {
	case map[string]any:
		if f.Kind == codec.KindVector {
			f.SetVector(r, [3]float64{v["x"].(float64), v["y"].(float64)})
			return
		}
		for name, inner := range v {
			give(fields, path+"."+name, inner)
		}
	case []any:
		for i, inner := range v {
			give(fields, path+"."+strconv.Itoa(i), inner)
		}
	case float64:
		codec.SetNumber(f, r, v)
	case string:
		if n, err := strconv.ParseUint(v, 10, 64); f.BigInt && err == nil {
			f.SetInt(r, int64(n))
		} else if f.Kind == codec.KindEnum {
			f.SetInt(r, int64(slices.Index(f.Names, v)))
		} else {
			f.SetText(r, v)
		}
	}
}
