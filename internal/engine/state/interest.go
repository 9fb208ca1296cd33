package state

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/roomtide/roomtide/internal/engine/save"
	"github.com/roomtide/roomtide/internal/wire/codec"
)

const maxCellsPerSide = 1024

// axis is one coordinate of a row's position, and the cells along it.
type axis struct {
	field
	cells   int
	perUnit float64
}

func appendAxes(axes []axis, f *field, wire *codec.Field) []axis {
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

func (a *axis) of(at unsafe.Pointer) float64 {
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
type space struct {
	x, y   axis
	floats uintptr // the size of both, in the usual case that they are like floats
}

// newSpace lays out cells of the given side, or if that is zero, enough of them
// for a full table to have about two rows in each.
func newSpace(axes []axis, side float64, rows int) (*space, error) {
	if len(axes) < 2 || axes[0].class > classUint || axes[1].class > classUint {
		return nil, errors.New("pos must name two or three numbers, as in pos=X:Y, or one vector")
	}
	s := &space{x: axes[0], y: axes[1]}
	if s.x.class == classFloat && s.y.class == classFloat && s.x.size == s.y.size {
		s.floats = s.x.size
	}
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

func (s *space) of(row *Row) point {
	x, y := unsafe.Add(row.Data, s.x.offset), unsafe.Add(row.Data, s.y.offset)
	switch s.floats {
	case 4:
		return point{float64(*(*float32)(x)), float64(*(*float32)(y))}
	case 8:
		return point{*(*float64)(x), *(*float64)(y)}
	}
	return point{s.x.of(x), s.y.of(y)}
}

type point struct{ x, y float64 }

func (p point) distance2(x, y float64) float64 {
	dx, dy := p.x-x, p.y-y
	return float64(dx*dx) + float64(dy*dy)
}

// interestGrid sorts a table's rows by cell. It is always built from nothing, so
// its order depends on the state alone and is the same after a restore. It holds
// copies of the positions, so that a query reads only the rows that it finds.
type interestGrid struct {
	fresh bool
	loops int // running calls of Near, under which it must not change

	// Indexed like Table.rows, which may have grown since.
	points []point
	cells  []int32

	sorted []placed // by cell, then id
	starts []int32  // of each cell in sorted, and the end of the last

	// Scratch for View.Near, by handle.
	seen  []sighting
	stamp uint32
}

type placed struct {
	point
	rowRef
	index int32 // in Table.rows
}

// Index finds a table's rows by where they are. Each query is given Table.rows,
// which may have grown since the grids were built.
type Index struct {
	space *space // nil without a pos tag
	trail *field // nil if the rows have none
	path  string

	grid   interestGrid
	trails trailGrid
}

func newIndex(table *TableType) Index {
	return Index{space: table.space, trail: table.trail, path: table.path}
}

// Invalidate makes the next query build its grid again.
func (ix *Index) Invalidate() {
	ix.grid.fresh = false
	ix.trails.fresh = false
}

// forgetOrder is for when the rows' places in Table.rows change.
func (ix *Index) forgetOrder() { ix.grid.points = ix.grid.points[:0] }

func (ix *Index) plane() *space {
	if ix.space == nil {
		panic("game: Near and ShowNear need a pos tag on " + ix.path)
	}
	return ix.space
}

func resize[T any](s []T, n, room int) []T { return slices.Grow(s[:0], room)[:n] }

// asIndexed reports whether building the grid again would change nothing, as is
// usual between one tick's views and the next one's Step.
func (ix *Index) asIndexed(rows []*Row) bool {
	points := ix.grid.points
	if len(points) != len(rows) || len(ix.grid.sorted) != len(rows) {
		return false
	}
	for i, row := range rows {
		if ix.space.of(row) != points[i] {
			return false
		}
	}
	return true
}

func (ix *Index) buildGrid(rows []*Row) {
	g, s, n := &ix.grid, ix.plane(), len(rows)
	if g.fresh = true; g.starts == nil {
		g.starts = make([]int32, s.x.cells*s.y.cells+2)
	}
	if ix.asIndexed(rows) {
		return
	}
	points, cells, sorted := resize(g.points, n, cap(rows)), resize(g.cells, n, cap(rows)), resize(g.sorted, n, cap(rows))
	g.points, g.cells, g.sorted = points, cells, sorted
	// A counting sort. Counts start two places on, so that placing the rows
	// leaves each cell's start at its own index.
	starts := g.starts
	clear(starts)
	for i, row := range rows {
		p := s.of(row)
		cell := s.y.cell(p.y)*s.x.cells + s.x.cell(p.x)
		points[i], cells[i] = p, int32(cell)
		starts[cell+2]++
	}
	sum := int32(0)
	for i, count := range starts {
		sum += count
		starts[i] = sum
	}
	for i, cell := range cells {
		sorted[starts[cell+1]] = placed{points[i], rowRef{rows[i].handle, rows[i].ID}, int32(i)}
		starts[cell+1]++
	}
}

// nextViewer returns a sighting for each of a table's handles, and a stamp that none of them has.
func (ix *Index) nextViewer(handles int) ([]sighting, uint32) {
	g := &ix.grid
	g.stamp++
	if g.stamp == 0 || len(g.seen) < handles {
		g.seen = make([]sighting, handles)
		g.stamp = 1
	}
	return g.seen, g.stamp
}

// window is the cells that a circle touches.
type window struct{ left, right, top, bottom int }

func (ix *Index) window(rows []*Row, x, y, radius float64) window {
	if !ix.grid.fresh && ix.grid.loops == 0 {
		ix.buildGrid(rows)
	}
	if !(radius >= 0) {
		return window{bottom: -1}
	}
	s := ix.space
	return window{s.x.cell(x - radius), s.x.cell(x + radius), s.y.cell(y - radius), s.y.cell(y + radius)}
}

// line returns the rows in one line of a window's cells.
func (ix *Index) line(w window, line int) []placed {
	starts := ix.grid.starts[line*ix.space.x.cells:]
	return ix.grid.sorted[starts[min(w.left, w.right)]:starts[w.right+1]]
}

// Near yields the live rows that are within radius of a point, and were so when
// the grid was built or have been added since.
func (ix *Index) Near(rows []*Row, x, y, radius float64, yield func(*Row) bool) {
	w, limit := ix.window(rows, x, y, radius), radius*radius
	ix.grid.loops++
	defer func() { ix.grid.loops-- }()
	added := rows[len(ix.grid.sorted):]
	for line := w.top; line <= w.bottom; line++ {
		for _, p := range ix.line(w, line) {
			if p.distance2(x, y) <= limit {
				if row := rows[p.index]; !row.Removed && ix.space.of(row).distance2(x, y) <= limit && !yield(row) {
					return
				}
			}
		}
	}
	for _, row := range added {
		if radius >= 0 && !row.Removed && ix.space.of(row).distance2(x, y) <= limit && !yield(row) {
			return
		}
	}
}
