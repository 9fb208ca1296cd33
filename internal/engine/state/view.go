package state

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// hysteresis is how much further than its radius a row in view may go.
const hysteresis = 1.125

// Stream is one stream of snapshots.
type Stream struct {
	*codec.View
	// Following is the player whom a spectators' stream is about, if any.
	Following proto.PlayerID

	near   [][]rowRef // for each table, the rows that the interest grid last gave it
	placed bool       // Focus has been set
}

// rowRef is a row, unless its handle now holds one with another id.
type rowRef struct {
	handle int32
	id     ID
}

// sighting says that a row was in the view of the viewer whose turn has that stamp.
type sighting struct {
	stamp uint32
	id    ID
}

// View is the untyped half of a game.View: the rows that one viewer may see. One
// is used for each viewer in turn, after World.Capture.
type View struct {
	Player proto.PlayerID
	Tick   proto.Tick

	stream     *Stream
	tables     []selection
	world      *World
	tilesShown []bool // by tile map: the rules have chosen its regions
}

// selection is a table's visible rows, not counting the viewer's own.
type selection struct {
	narrowed bool    // if not, all are visible
	indexes  []int32 // in Table.rows
}

// Open starts a viewer's view as all that the tags allow.
func (v *View) Open(w *World, stream *Stream, player proto.PlayerID, tick proto.Tick) {
	v.Player, v.Tick, v.stream, v.world = player, tick, stream, w
	if v.tables == nil {
		v.tables, v.tilesShown = make([]selection, len(w.tables)), make([]bool, len(w.tiles))
	}
	clear(v.tilesShown)
	if stream.near == nil {
		stream.near = make([][]rowRef, len(w.tables))
	}
	// Until Near says otherwise, a viewer stands at its row in the first table with one.
	for i, t := range slices.Backward(w.tables) {
		v.tables[i] = selection{t.private, v.tables[i].indexes[:0]}
		if own := t.owned[cmp.Or(player, stream.Following)]; len(own) > 0 && t.space != nil {
			at := t.space.of(own[0])
			stream.Focus, stream.placed = [3]float64{at.x, at.y}, true
		}
	}
}

// Following returns the player whom the viewer follows, or zero.
func (v *View) Following() proto.PlayerID { return v.stream.Following }

// Close tells the stream what to show.
func (v *View) Close(w *World) {
	for i, t := range w.tables {
		s := &v.tables[i]
		if !s.narrowed {
			v.stream.ShowAll(i)
			continue
		}
		for _, index := range s.indexes {
			v.stream.Show(i, int(index))
		}
		for _, row := range t.owned[v.Player] {
			v.stream.Show(i, int(row.index))
		}
	}
	for i, shown := range v.tilesShown {
		if !shown {
			w.tiles[i].showDefault(v.stream, i)
		}
	}
}

// NearTiles shows the cells near a point, if grid is a grid of integers.
func (v *View) NearTiles(grid *GridSize, x, y, radius float64) {
	for i := range v.world.tiles {
		if m := &v.world.tiles[i]; unsafe.Add(v.world.root, m.offset) == unsafe.Pointer(grid) {
			v.tilesShown[i] = true
			v.stream.Focus, v.stream.placed = [3]float64{x, y}, true
			v.stream.ShowTiles(i, x/m.side, y/m.side, radius/m.side)
		}
	}
}

// Filter hides the rows that fail a test.
func (v *View) Filter(t *Table, visible func(*Row) bool) {
	s := &v.tables[t.number]
	kept := s.indexes[:0]
	if s.narrowed {
		for _, index := range s.indexes {
			if visible(t.rows[index]) {
				kept = append(kept, index)
			}
		}
	} else {
		for _, row := range t.rows {
			if visible(row) {
				kept = append(kept, row.index)
			}
		}
	}
	*s = selection{true, kept}
}

// Near hides the rows that are far from a point.
func (v *View) Near(t *Table, x, y, radius float64) {
	v.stream.Focus, v.stream.placed = [3]float64{x, y}, true
	s, outer := &v.tables[t.number], radius*hysteresis
	if !s.narrowed && t.trail != nil {
		*s = selection{true, t.Index.appendCandidates(s.indexes, t.rows, x, y, outer)}
	}
	if s.narrowed {
		v.Filter(t, func(row *Row) bool {
			return t.Index.reaches(row, x, y, outer) && (v.stream.Holds(t.number, row.ID) || t.Index.reaches(row, x, y, radius))
		})
		return
	}
	w, indexes, last := t.Index.window(t.rows, x, y, outer), s.indexes[:0], v.stream.near[t.number]
	seen, stamp := t.Index.nextViewer(t.handles)
	near := last[:0]
	for _, p := range last {
		seen[p.handle] = sighting{stamp, p.id}
	}
	for line := w.top; line <= w.bottom; line++ {
		// Which rows pass cannot be foreseen, so all are written and only the count is conditional.
		rows, n := t.Index.line(w, line), len(near)
		near, indexes = slices.Grow(near, len(rows))[:n+len(rows)], slices.Grow(indexes, len(rows))[:n+len(rows)]
		for i := range rows {
			p := &rows[i]
			d := p.distance2(x, y)
			near[n], indexes[n] = p.rowRef, p.index
			n += one(d <= radius*radius) | one(d <= outer*outer)&one(seen[p.handle].stamp == stamp)&one(seen[p.handle].id == p.id)
		}
		near, indexes = near[:n], indexes[:n]
	}
	*s, v.stream.near[t.number] = selection{true, indexes}, near
}

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}
