package state

import (
	"cmp"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/roomtide/roomtide/internal/engine/save"
	"github.com/roomtide/roomtide/internal/wire/codec"
)

const maxGridSide = 1024

// GridSize is the untyped half of a game.Grid, whose cells follow it.
type GridSize struct{ Columns, Rows int }

type gridType struct {
	part
	size GridSize
	cell reflect.Type
	dims int
	wire *codec.Grid
}

func (s *Schema) addGrid(p part, cell reflect.Type, t *tag) error {
	t.need("size=32x32,min=0,max=1,bits=8", "size")
	g := &gridType{part: p, size: t.size("size", GridSize{1, 1}), cell: cell}
	sent := t.size("wire", g.size)
	_, field := compileField(cell, t, inGrid)
	if err := t.finish(p.path); err != nil {
		return err
	}
	block := g.size.Columns / sent.Columns
	if block*sent.Columns != g.size.Columns || block*sent.Rows != g.size.Rows {
		return fmt.Errorf("%s: wire must be size divided by one whole number", p.path)
	}
	g.dims = cmp.Or(field.Dims, 1)
	s.grids = append(s.grids, g)
	s.Wire.Grids = append(s.Wire.Grids, codec.Grid{Name: wireName(p.Name), Width: sent.Columns, Height: sent.Rows, Block: block, Cell: field})
	field.Name = "cell"
	return check(field, p.path)
}

// grid is one room's cells, as numbers with a vector's axes side by side. They
// are in wide unless the game keeps float32s; narrow is what the wire reads.
type grid struct {
	*gridType
	wide   []float64
	narrow []float32
}

func (g *gridType) open(world unsafe.Pointer) grid {
	// This mirrors game.Grid.
	type shape struct {
		size  GridSize
		cells []struct{}
	}
	at := (*shape)(unsafe.Add(world, g.offset))
	n := g.size.Columns * g.size.Rows
	at.size = g.size
	opened := grid{gridType: g, narrow: make([]float32, n*g.dims)}
	first := unsafe.Pointer(&opened.narrow[0])
	if g.cell.Kind() != reflect.Float32 {
		opened.wide = make([]float64, n*g.dims)
		first = unsafe.Pointer(&opened.wide[0])
	}
	reflect.NewAt(reflect.SliceOf(g.cell), unsafe.Pointer(&at.cells)).Elem().Set(reflect.SliceAt(g.cell, first, n))
	return opened
}

func (g *grid) capture(rec codec.Record) {
	narrow := g.narrow[:len(g.wide)]
	for i, x := range g.wide {
		narrow[i] = float32(x)
	}
	g.wire.Set(rec, g.narrow)
}

func (g *grid) at(i int) float64 {
	if g.wide != nil {
		return g.wide[i]
	}
	return float64(g.narrow[i])
}

func (g *grid) set(i int, x float64) {
	if g.narrow[i] = float32(x); g.wide != nil {
		g.wide[i] = x
	}
}

func (g *grid) save(w *save.Writer) {
	w.Uint(uint64(g.size.Columns))
	w.Uint(uint64(g.dims))
	w.Len(len(g.narrow))
	for i := range g.narrow {
		w.Float(g.at(i))
	}
}

// restore reads a grid's cells, or skips them if g is nil or has another shape.
func (g *grid) restore(r *save.Reader) {
	columns, dims, n := int(r.Uint32()), int(r.Uint32()), r.Len()
	fits := g != nil && columns == g.size.Columns && dims == g.dims && n == len(g.narrow)
	if g != nil && !fits {
		r.Reset = append(r.Reset, g.path)
	}
	for i := range n {
		if x := r.Float(); fits {
			g.set(i, x)
		}
	}
}
