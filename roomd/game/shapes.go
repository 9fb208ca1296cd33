package game

import (
	"iter"

	"github.com/roomtide/roomtide/internal/engine/state"
)

// Vec is a point or a vector in the plane. As a sent field it is clamped by
// length, so it keeps its direction.
type Vec struct{ X, Y float64 }

// Trail is a path that grows at its head and is trimmed at its tail, as a field of
// a row. A viewer gets it once, and then only what changes. Vertices are kept to
// the precision of a float32. The zero Trail is empty; do not use two copies of one.
type Trail struct{ path state.Trail }

// Append adds a vertex at the head.
func (t *Trail) Append(p Vec) { t.path.Append(p.X, p.Y) }

// Trim drops vertices from the tail until at most keep are left.
func (t *Trail) Trim(keep int) { t.path.Trim(keep) }

// Len is the number of vertices.
func (t *Trail) Len() int { return t.path.Len() }

// At returns a vertex: 0 is the tail and Len()-1 the head.
func (t *Trail) At(i int) Vec {
	x, y := t.path.At(i)
	return Vec{x, y}
}

// Near yields the vertices within radius of (x, y) with their indexes, from tail
// to head. It skips distant stretches whole. The loop must not change the trail.
func (t *Trail) Near(x, y, radius float64) iter.Seq2[int, Vec] {
	return func(yield func(int, Vec) bool) {
		t.path.Near(x, y, radius, func(i int) bool { return yield(i, t.At(i)) })
	}
}

// Grid is a rectangle of cells, as a field of the world. Its size tag gives its
// columns and rows. Assigning one grid to another of its size, as to swap two, copies the cells once the rules return.
//
// Every viewer gets all of a grid of floats or vectors, and draws it interpolated. With
// a smaller wire tag, viewers get the averages of blocks.
//
// A grid of integers or flags is a tile map. It is never interpolated, an edit costs a
// few bytes, and a viewer is sent only a region: see [Grid.ShowNear].
type Grid[T float32 | float64 | Vec | ~bool | ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64] struct {
	size  state.GridSize
	cells []T
}

// Size returns the number of columns and rows.
func (g *Grid[T]) Size() (columns, rows int) { return g.size.Columns, g.size.Rows }

// At returns the cell in column x of row y. It panics outside the grid.
func (g *Grid[T]) At(x, y int) *T { return &g.cells[y*g.size.Columns:][:g.size.Columns][x] }

// Cells returns the cells themselves, row after row.
func (g *Grid[T]) Cells() []T { return g.cells }
