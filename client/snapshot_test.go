package client

import (
	"testing"

	"github.com/roomtide/roomtide/internal/wire/codec"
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
