package codec_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// fataler is what testing.T and rapid.T share.
type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func compiled(t fataler, s *codec.Schema) *codec.Schema {
	t.Helper()
	if err := s.Compile(); err != nil {
		t.Fatalf("%v", err)
	}
	return s
}

func layout(name string, fields ...codec.Field) codec.Layout {
	return codec.Layout{Name: name, Fields: fields}
}

func linear(name string, low, high, step float64) codec.Field {
	return codec.Field{Name: name, Kind: codec.KindLinear, Min: low, Max: high, Step: step}
}

func integer(name string, low, high float64) codec.Field {
	return codec.Field{Name: name, Kind: codec.KindInt, Min: low, Max: high}
}

// everyKind has a field of each kind that a message can hold.
func everyKind() []codec.Field {
	return []codec.Field{
		linear("x", -100, 100, 0.1),
		{Name: "y", Kind: codec.KindLinear, Min: -30, Max: 30, Bits: 16, Float32: true, Predict: true},
		{Name: "yaw", Kind: codec.KindAngle},
		{Name: "velocity", Kind: codec.KindVector, Max: 20, Step: 0.08, Float32: true},
		{Name: "push", Kind: codec.KindVector, Max: 1, Bits: 6, Dims: 3, Coding: codec.CodingDelta},
		integer("score", math.MinInt32, math.MaxInt32),
		{Name: "alive", Kind: codec.KindBool},
		{Name: "team", Kind: codec.KindEnum, Names: []string{"red", "blue", "none"}},
		{Name: "target", Kind: codec.KindID},
		{Name: "name", Kind: codec.KindString, Cap: 13},
	}
}

// everyShape uses every kind, coding and shape.
func everyShape(t fataler) *codec.Schema {
	return compiled(t, &codec.Schema{
		Values: layout("",
			codec.Field{Name: "clock", Kind: codec.KindInt, Max: 1000, Coding: codec.CodingMoving},
			codec.Field{Name: "gate", Kind: codec.KindAngle, Bits: 10, Coding: codec.CodingChange},
			codec.Field{Name: "banner", Kind: codec.KindString, Cap: 40}),
		Tables: []codec.Table{
			{Cap: 6, Position: []string{"x", "y"}, Layout: layout("bodies", append(everyKind(),
				codec.Field{Name: "fuel", Kind: codec.KindLinear, Min: 1, Max: 9, Bits: 24, Owner: true},
				codec.Field{Name: "ammo", Kind: codec.KindInt, Max: 15, Owner: true})...)},
			{Cap: 24, Still: true, Position: []string{"at"}, Layout: layout("pellets",
				codec.Field{Name: "at", Kind: codec.KindVector, Max: 500, Step: 0.25},
				codec.Field{Name: "spin", Kind: codec.KindAngle, Bits: 8, Coding: codec.CodingMoving},
				codec.Field{Name: "secret", Kind: codec.KindBool, Owner: true})},
			{Cap: 3, Layout: layout("serpents",
				codec.Field{Name: "body", Kind: codec.KindTrail, Min: -2000, Max: 2000, Step: 0.5, Cap: 300},
				integer("girth", 6, 24))},
		},
		Grids: []codec.Grid{
			{Name: "current", Width: 3, Height: 2, Block: 2, Cell: codec.Field{Kind: codec.KindVector, Max: 160, Step: 1.25, Float32: true}},
			{Name: "heat", Width: 2, Height: 3, Cell: linear("", 0, 1, 0.01)},
		},
		Input:    layout("", everyKind()...),
		Commands: []codec.Layout{layout("ready"), layout("say", codec.Field{Name: "text", Kind: codec.KindString, Cap: 200})},
		Events:   []codec.Layout{layout("whistle"), layout("hit", everyKind()...)},
	})
}

// thing is a record that wanders: each number coasts, swerves, stops and jumps.
type thing struct {
	proto.Row
	record        codec.Record
	value, change [][3]float64
	heading       float64
}

func newThing(l *codec.Layout, random *rand.Rand) *thing {
	t := &thing{record: l.NewRecord(), value: make([][3]float64, len(l.Fields)), change: make([][3]float64, len(l.Fields))}
	for i := range l.Fields {
		t.jump(l, i, random)
	}
	return t
}

var texts = []string{"", "Ada", "\ufeffZoë 🐍🐍🐍", "a\x00b\u0085c\xff\ufffd", "a name that is longer than any cap in the schema"}

func (t *thing) jump(l *codec.Layout, i int, random *rand.Rand) {
	f := &l.Fields[i]
	if isShape(f) {
		mutate(f, t.record, f.Owner, random)
		return
	}
	for axis := range t.value[i] {
		t.value[i][axis] = f.Min + (f.Max-f.Min)*(random.Float64()*1.2-0.1)
		if f.Kind == codec.KindVector {
			t.value[i][axis] = f.Max * (random.Float64()*2 - 1)
		}
	}
	if f.Kind == codec.KindString {
		f.SetText(t.record, texts[random.IntN(len(texts))])
	}
	t.store(f, i)
}

func (t *thing) store(f *codec.Field, i int) {
	switch f.Kind {
	case codec.KindString, codec.KindTrail:
	case codec.KindVector:
		f.SetVector(t.record, t.value[i])
	default:
		f.SetFloat(t.record, t.value[i][0])
	}
}

// wander changes the public fields, or the owner-only ones.
func (t *thing) wander(l *codec.Layout, owner bool, random *rand.Rand) {
	for i := range l.Fields {
		f := &l.Fields[i]
		if isShape(f) {
			mutate(f, t.record, owner, random)
		}
		if isShape(f) || f.Owner != owner {
			continue
		}
		switch random.IntN(24) {
		case 0:
			t.jump(l, i, random)
		case 1, 2:
			for axis := range t.change[i] {
				t.change[i][axis] = f.Step * float64(random.IntN(41)-20) / 2
			}
		case 3, 4, 5, 6:
			t.change[i] = [3]float64{}
		}
		for axis, change := range t.change[i] {
			t.value[i][axis] += change
		}
		t.store(f, i)
	}
}

func (t *thing) grow(n int, random *rand.Rand) {
	for range n {
		var p proto.Point
		if n := len(t.Trail.Points); n > 0 && random.IntN(100) > 0 {
			p = t.Trail.Points[n-1]
		}
		t.heading += float64(random.IntN(5)-2) / 8
		// Whole steps, so that no golden byte depends on the last bit of a sine.
		p.X += float32(math.Round(16*math.Cos(t.heading)) / 2)
		p.Y += float32(math.Round(16*math.Sin(t.heading)) / 2)
		t.Trail.Points = append(t.Trail.Points, p)
	}
}

func (t *thing) slither(random *rand.Rand) {
	trim := random.IntN(3)
	switch random.IntN(30) {
	case 0:
		t.grow(100, random)
	case 1:
		trim = 100
	case 2:
		t.Trail = proto.Trail{First: random.Uint32()}
	}
	t.grow(random.IntN(3), random)
	trim = min(trim, len(t.Trail.Points))
	t.Trail = proto.Trail{First: t.Trail.First + uint32(trim), Points: t.Trail.Points[trim:]}
}

// world plays a schema at random.
type world struct {
	schema *codec.Schema
	random *rand.Rand
	frame  *codec.Frame
	values *thing
	tables [][]*thing
	grids  [][]float32
	lastID proto.RowID
}

const players = 3

func newWorld(s *codec.Schema, seed uint64) *world {
	w := &world{schema: s, random: rand.New(rand.NewPCG(seed, 1)), frame: s.NewFrame(), tables: make([][]*thing, len(s.Tables))}
	w.values = newThing(&s.Values, w.random)
	for _, g := range s.Grids {
		w.grids = append(w.grids, make([]float32, g.Width*g.Height*g.Block*g.Block*max(g.Cell.Dims, 1)))
	}
	return w
}

func (w *world) step() {
	w.values.wander(&w.schema.Values, false, w.random)
	for i := range w.tables {
		w.stepTable(i)
	}
	for i, cells := range w.grids {
		for range w.random.IntN(4) {
			cells[w.random.IntN(len(cells))] = float32(w.schema.Grids[i].Cell.Max * (6*w.random.Float64() - 3))
		}
	}
	w.quantize()
}

func (w *world) stepTable(i int) {
	table, random := &w.schema.Tables[i], w.random
	hasTrail := slices.ContainsFunc(table.Fields, func(f codec.Field) bool { return f.Kind == codec.KindTrail })
	w.tables[i] = slices.DeleteFunc(w.tables[i], func(*thing) bool { return random.IntN(25) == 0 })
	for len(w.tables[i]) < table.Cap && random.IntN(4) > 0 {
		w.lastID += 1 + proto.RowID(random.IntN(1<<random.IntN(20)))
		t := newThing(&table.Layout, random)
		t.ID, t.Owner = w.lastID, proto.PlayerID(random.IntN(players+1))
		if hasTrail {
			t.grow(random.IntN(2)*random.IntN(400), random)
		}
		w.tables[i] = append(w.tables[i], t)
	}
	for _, t := range w.tables[i] {
		switch random.IntN(40) {
		case 0:
			t.Cuts += uint8(1 + random.IntN(200))
		case 1:
			t.Owner = proto.PlayerID(random.IntN(players + 1))
		}
		if !table.Still || random.IntN(4) == 0 {
			t.wander(&table.Layout, false, random)
			t.wander(&table.Layout, true, random)
		}
		if hasTrail {
			t.slither(random)
		}
	}
}

func (w *world) quantize() {
	copy(w.frame.Values, w.values.record)
	for i, things := range w.tables {
		w.frame.Tables[i].Reset()
		for _, t := range things {
			copy(w.frame.Tables[i].Add(t.Row), t.record)
		}
	}
	for i, cells := range w.grids {
		w.schema.Grids[i].Set(w.frame.Grids[i], cells)
	}
}

// valuesOf returns a record's fields as TypeScript holds them.
func valuesOf(l *codec.Layout, r codec.Record) map[string]any { return codec.Bind(l, r).Plain(nil) }

func valueOf(f *codec.Field, r codec.Record) any {
	return valuesOf(&codec.Layout{Fields: []codec.Field{*f}}, r)[f.Name]
}

// sameRow compares a decoded row with the world's, the slow and obvious way. It
// reports whether the whole trail has arrived.
func sameRow(table *codec.Table, got proto.Row, record codec.Record, want *thing, viewer proto.PlayerID) (whole bool, err error) {
	if got.Owner != want.Owner || got.Cuts != want.Cuts {
		return false, fmt.Errorf("owner %d and cuts %d, want %d and %d", got.Owner, got.Cuts, want.Owner, want.Cuts)
	}
	whole = true
	for _, f := range table.Leaves() {
		source := want.record
		if f.Kind == codec.KindTrail {
			if whole, err = sameTrail(f, got.Trail, want.Trail); err != nil {
				return false, err
			}
			continue
		}
		if f.Owner && (viewer == 0 || viewer != want.Owner) {
			source = table.NewRecord()
		}
		if got, want := fmt.Sprint(valueOf(f, record)), fmt.Sprint(valueOf(f, source)); got != want {
			return false, fmt.Errorf("%s is %s, want %s", f.Name, got, want)
		}
	}
	return whole, nil
}

func sameTrail(f *codec.Field, got, want proto.Trail) (whole bool, err error) {
	length, lacking := min(len(want.Points), f.Cap), len(want.Points)-len(got.Points)
	if len(got.Points) > length || len(got.Points) < min(length, 2) || got.First != want.First+uint32(lacking) {
		return false, fmt.Errorf("trail has %d points from %d, want the end of %d from %d", len(got.Points), got.First, len(want.Points), want.First)
	}
	for i, p := range want.Points[lacking:] {
		if p = (proto.Point{X: float32(f.Round(float64(p.X))), Y: float32(f.Round(float64(p.Y)))}); p != got.Points[i] {
			return false, fmt.Errorf("point %d is %v, want %v", i, got.Points[i], p)
		}
	}
	return len(got.Points) == length, nil
}
