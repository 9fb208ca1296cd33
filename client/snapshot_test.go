package client

import (
	"testing"

	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

func TestAGridReadsItsCellsAndZeroOutsideThem(t *testing.T) {
	schema := &codec.Schema{Grids: []codec.Grid{
		{Name: "heat", Width: 3, Height: 2, Cell: codec.Field{Kind: codec.KindLinear, Max: 10, Step: 0.5}},
		{Name: "wind", Width: 1, Height: 2, Cell: codec.Field{Kind: codec.KindVector, Max: 10, Step: 0.5}},
	}}
	if err := schema.Compile(); err != nil {
		t.Fatal(err)
	}
	s := &Snapshot{schema: schema, frame: schema.NewFrame()}
	schema.Grids[0].Set(s.frame.Grids[0], []float32{1, 2, 3, 4, 5, 6})
	schema.Grids[1].Set(s.frame.Grids[1], []float32{1, 2, 3, -4})

	heat := s.Grid("heat")
	if heat.Width != 3 || heat.Height != 2 {
		t.Errorf("heat is %d x %d", heat.Width, heat.Height)
	}
	for at, want := range map[[2]int]float64{{2, 0}: 3, {0, 1}: 4, {3, 0}: 0, {-1, 1}: 0, {0, 2}: 0, {0, -1}: 0} {
		if got := heat.Float(at[0], at[1]); got != want {
			t.Errorf("heat at %v is %v, want %v", at, got, want)
		}
	}
	if got := s.Grid("wind").Vector(0, 1); got != [3]float64{3, -4} {
		t.Errorf("the wind is %v", got)
	}
	if g := s.Grid("rain"); g.Width != 0 || g.Float(0, 0) != 0 {
		t.Errorf("an unknown grid is %+v", g)
	}
}

func goods(names ...string) *codec.Schema {
	return &codec.Schema{Commands: []codec.Layout{{Name: "say", Fields: []codec.Field{
		{Name: "n", Kind: codec.KindInt64, Unsigned: true, Min: 1, Max: float64(len(names)) * 1e10},
		{Name: "kinds", Kind: codec.KindSlice, Cap: 2, Elem: &codec.Field{Kind: codec.KindEnum, Names: names}},
	}}}}
}

func TestFieldsTakeAnEnumsNameAndReadAsZeroWhereThereIsNothing(t *testing.T) {
	schema := goods("none", "wood")
	must(t, schema.Compile())
	f := bind(&schema.Commands[0], schema.Commands[0].NewRecord())
	f.SetText("kinds.1", "wood")
	f.SetText("n", "text")
	f.SetInt("n", -5)
	same(t, []any{f.Len("kinds"), f.Text("kinds.1"), f.Int("kinds.1"), f.Int("n"), f.Text("n") == "", Fields{}.Int("n")}, "[2 wood 1 1 true 0]")
}

func TestAWaitingCommandKeepsItsMeaningThroughADeployThatChangesItsType(t *testing.T) {
	stepped(t, func(t *testing.T, f *fake) {
		deploy := func(names ...string) {
			f.schema = goods(names...)
			must(t, f.schema.Compile())
		}
		deploy("none", "wood")
		room, s := f.join(Config{})
		must(t, room.Send("say", func(f Fields) { f.SetText("kinds.0", "wood"); f.SetInt("n", 1<<33) }))
		s.transcript()
		deploy("none", "iron", "wood")
		s.welcome(proto.Welcome{})
		var c codec.Command
		must(t, f.schema.DecodeCommand(<-s.received, &c))
		same(t, codec.Bind(&f.schema.Commands[0], c.Record).Plain(nil), "map[kinds:[wood] n:8.589934592e+09]")
	})
}
