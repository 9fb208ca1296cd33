package state

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/roomtide/roomtide/internal/core/save"
	"github.com/roomtide/roomtide/proto"
)

const maxCellsPerSide = 1024

// axis is one coordinate of a row's position, and the cells along it.
type axis struct {
	field
	cells   int
	perUnit float64
}

func appendAxes(axes []axis, f *field, wire *proto.Field) []axis {
	a := axis{field: *f}
	a.low, a.high = wire.Min, wire.Max
	if f.class != classVector {
		return append(axes, a)
	}
	a.class, a.low = classFloat, -a.high
	for range wire.Dims {
		axes = append(axes, a)
		a.offset += a.size
	}
	return axes
}

func (a *axis) of(row *Row) float64 {
	at := unsafe.Add(row.Data, a.offset)
	if a.class == classFloat {
		return save.LoadFloat(at, a.size)
	}
	return float64(a.loadWhole(at))
}

// cell puts whatever is out of range, NaN included, in a cell at the edge.
func (a *axis) cell(x float64) int {
	c := (x - a.low) * a.perUnit
	switch {
	case c >= float64(a.cells):
		return a.cells - 1
	case c > 0:
		return int(c)
	}
	return 0
}

// space is the plane in which a table's rows lie.
type space struct{ x, y axis }

// newSpace lays out cells of the given side, or if that is zero, enough of them
// for a full table to have about two rows in each.
func newSpace(axes []axis, side float64, rows int) (*space, error) {
	if len(axes) < 2 || axes[0].class > classUint || axes[1].class > classUint {
		return nil, errors.New("pos must name two or three numbers, as in pos=X:Y, or one vector")
	}
	s := &space{axes[0], axes[1]}
	for _, a := range []*axis{&s.x, &s.y} {
		cells := math.Ceil(math.Sqrt(float64(rows) / 2))
		if side != 0 {
			cells = math.Ceil((a.high - a.low) / side)
		}
		if side != 0 && (cells < 1 || cells > maxCellsPerSide) {
			return nil, fmt.Errorf("cell=%v must divide the range of %s into 1 to %d cells", side, a.path, maxCellsPerSide)
		}
		a.cells = int(cells)
		a.perUnit = cells / (a.high - a.low)
	}
	return s, nil
}

func (s *space) distance2(row *Row, x, y float64) float64 {
	dx, dy := s.x.of(row)-x, s.y.of(row)-y
	return float64(dx*dx) + float64(dy*dy)
}

// interestGrid sorts a table's rows by cell. It is always built from nothing, so
// its order depends on the state alone and is the same after a restore.
type interestGrid struct {
	fresh   bool
	loops   int     // running calls of Near, under which it must not change
	sorted  []*Row  // by cell, then id; rows added later follow in Table.rows
	starts  []int32 // of each cell in sorted, and the end of the last
	scratch []int32
}

// Reindex makes the next query build the interest grid again.
func (t *Table) Reindex() { t.grid.fresh = false }

func (t *Table) plane() *space {
	if t.space == nil {
		panic("game: Near and ShowNear need a pos tag on " + t.path)
	}
	return t.space
}

func (t *Table) buildGrid() {
	g, s := &t.grid, t.plane()
	if g.fresh || g.loops > 0 {
		return
	}
	g.fresh = true
	if g.starts == nil {
		g.starts = make([]int32, s.x.cells*s.y.cells+2)
	}
	clear(g.starts)
	g.scratch = slices.Grow(g.scratch[:0], cap(t.rows))[:len(t.rows)]
	g.sorted = slices.Grow(g.sorted[:0], cap(t.rows))[:len(t.rows)]
	// A counting sort. Counts start two places on, so that placing the rows
	// leaves each cell's start at its own index.
	for i, row := range t.rows {
		cell := s.y.cell(s.y.of(row))*s.x.cells + s.x.cell(s.x.of(row))
		g.scratch[i] = int32(cell)
		g.starts[cell+2]++
	}
	for i := 2; i < len(g.starts); i++ {
		g.starts[i] += g.starts[i-1]
	}
	for i, row := range t.rows {
		next := &g.starts[g.scratch[i]+1]
		g.sorted[*next] = row
		*next++
	}
}

// Near yields the live rows within radius of a point.
func (t *Table) Near(x, y, radius float64, yield func(*Row) bool) {
	t.buildGrid()
	if !(radius >= 0) {
		return
	}
	g, s := &t.grid, t.space
	g.loops++
	defer func() { g.loops-- }()
	scan := func(rows []*Row) bool {
		for _, row := range rows {
			if s.distance2(row, x, y) <= radius*radius && !row.Removed && !yield(row) {
				return false
			}
		}
		return true
	}
	added := t.rows[len(g.sorted):]
	left, right := s.x.cell(x-radius), s.x.cell(x+radius)
	for line, last := s.y.cell(y-radius), s.y.cell(y+radius); line <= last && left <= right; line++ {
		if !scan(g.sorted[g.starts[line*s.x.cells+left]:g.starts[line*s.x.cells+right+1]]) {
			return
		}
	}
	scan(added)
}
