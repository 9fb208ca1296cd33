package state

import "slices"

// coarseCells is the number of cells along each side of a trailGrid.
const coarseCells = 32

// trailGrid lists, for each of a few large cells, the rows whose position or trail
// may touch it. A trail reaches far from its row's cell in the interest grid.
type trailGrid struct {
	fresh bool
	rows  int // how many of Table.rows it covers

	heads  []int32 // for each cell, its last link; zero is none
	links  []link
	listed []bool // by row; all false between queries
	// found is a stack, with a run of row indexes for each running query.
	found []int32
}

type link struct{ row, next int32 }

// coarse returns the cells of a trailGrid that a rectangle touches. One with a NaN in it touches all.
func (s *space) coarse(left, top, right, bottom float64) window {
	if !(left <= right && top <= bottom) {
		return window{0, coarseCells - 1, 0, coarseCells - 1}
	}
	return window{s.x.coarse(left), s.x.coarse(right), s.y.coarse(top), s.y.coarse(bottom)}
}

func (a *axis) coarse(x float64) int {
	return int(min(max((x-a.low)/(a.high-a.low)*coarseCells, 0), coarseCells-1))
}

func (g *trailGrid) add(row int32, w window) {
	for line := w.top; line <= w.bottom; line++ {
		for cell := line*coarseCells + w.left; cell <= line*coarseCells+w.right; cell++ {
			if head := g.heads[cell]; g.links[head].row != row {
				g.heads[cell] = int32(len(g.links))
				g.links = append(g.links, link{row, head})
			}
		}
	}
}

func (ix *Index) buildTrailGrid(rows []*Row) {
	g, s := &ix.trails, ix.plane()
	g.fresh, g.rows = true, len(rows)
	g.heads, g.links = resize(g.heads, coarseCells*coarseCells, coarseCells*coarseCells), append(g.links[:0], link{row: -1})
	g.listed = resize(g.listed, len(rows), cap(rows))
	clear(g.heads)
	for i, row := range rows {
		at, trail := s.of(row), row.trail(ix.trail)
		g.add(int32(i), s.coarse(at.x, at.y, at.x, at.y))
		for _, b := range trail.boxes[trail.tail/stretch:] {
			g.add(int32(i), s.coarse(float64(b.left), float64(b.top), float64(b.right), float64(b.bottom)))
		}
	}
}

// appendCandidates appends, in order, the index of every row that may reach a circle.
func (ix *Index) appendCandidates(indexes []int32, rows []*Row, x, y, radius float64) []int32 {
	g, start := &ix.trails, len(indexes)
	if !(radius >= 0) {
		return indexes
	}
	if !g.fresh {
		ix.buildTrailGrid(rows)
	}
	w := ix.space.coarse(x-radius, y-radius, x+radius, y+radius)
	for line := w.top; line <= w.bottom; line++ {
		for _, at := range g.heads[line*coarseCells:][w.left : w.right+1] {
			for ; at != 0; at = g.links[at].next {
				if row := g.links[at].row; !g.listed[row] {
					g.listed[row], indexes = true, append(indexes, row)
				}
			}
		}
	}
	slices.Sort(indexes[start:])
	for _, row := range indexes[start:] {
		g.listed[row] = false
	}
	for i := g.rows; i < len(rows); i++ {
		indexes = append(indexes, int32(i))
	}
	return indexes
}

// Reaching is Near for rows that count as near if any vertex of their trail is.
func (ix *Index) Reaching(rows []*Row, x, y, radius float64, yield func(*Row) bool) {
	if ix.trail == nil {
		ix.Near(rows, x, y, radius, yield)
		return
	}
	g, start := &ix.trails, len(ix.trails.found)
	g.found = ix.appendCandidates(g.found, rows, x, y, radius)
	defer func() { g.found = g.found[:start] }()
	for _, index := range g.found[start:] {
		if row := rows[index]; !row.Removed && ix.reaches(row, x, y, radius) && !yield(row) {
			return
		}
	}
}

func (ix *Index) reaches(row *Row, x, y, radius float64) bool {
	return ix.plane().of(row).distance2(x, y) <= radius*radius || ix.trail != nil && row.trail(ix.trail).reaches(x, y, radius)
}
