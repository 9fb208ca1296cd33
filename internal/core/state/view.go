package state

import "github.com/roomtide/roomtide/proto"

// hysteresis is how much further than its radius a row in view may go.
const hysteresis = 1.125

// View is the untyped half of a game.View: the rows that one viewer may see. One
// is used for each viewer in turn, after World.Capture.
type View struct {
	Player proto.PlayerID
	Tick   proto.Tick

	stream *proto.View
	tables []selection
}

// selection is a table's visible rows, not counting the viewer's own.
type selection struct {
	narrowed bool // if not, all are visible
	rows     []*Row
}

// Open starts a viewer's view as all that the tags allow.
func (v *View) Open(w *World, stream *proto.View, player proto.PlayerID, tick proto.Tick) {
	v.Player, v.Tick, v.stream = player, tick, stream
	if v.tables == nil {
		v.tables = make([]selection, len(w.tables))
	}
	for i, t := range w.tables {
		v.tables[i] = selection{t.private, v.tables[i].rows[:0]}
	}
}

// Close tells the stream what to show.
func (v *View) Close(w *World) {
	for i, t := range w.tables {
		if !v.tables[i].narrowed {
			v.stream.ShowAll(i)
			continue
		}
		for _, row := range v.tables[i].rows {
			v.stream.Show(i, int(row.index))
		}
		for _, row := range t.owned[v.Player] {
			v.stream.Show(i, int(row.index))
		}
	}
}

// Filter hides the rows that fail a test.
func (v *View) Filter(t *Table, visible func(*Row) bool) {
	s := &v.tables[t.number]
	from := t.rows
	if s.narrowed {
		from = s.rows
	}
	kept := s.rows[:0]
	for _, row := range from {
		if visible(row) {
			kept = append(kept, row)
		}
	}
	*s = selection{true, kept}
}

// Near hides the rows that are far from a point.
func (v *View) Near(t *Table, x, y, radius float64) {
	v.stream.Focus = [3]float64{x, y}
	s := &v.tables[t.number]
	if s.narrowed || t.trail != nil {
		// A trail reaches far from its row's cell, but has boxes of its own.
		v.Filter(t, func(row *Row) bool {
			return t.reaches(row, x, y, radius*hysteresis) && (v.Shown(t, row.ID) || t.reaches(row, x, y, radius))
		})
		return
	}
	s.narrowed = true
	t.Near(x, y, radius*hysteresis, func(row *Row) bool {
		if t.space.distance2(row, x, y) <= radius*radius || v.Shown(t, row.ID) {
			s.rows = append(s.rows, row)
		}
		return true
	})
}

func (t *Table) reaches(row *Row, x, y, radius float64) bool {
	return t.plane().distance2(row, x, y) <= radius*radius || t.trail != nil && t.trailOf(row).reaches(x, y, radius)
}

// Shown reports whether the viewer's last snapshot held a row.
func (v *View) Shown(t *Table, id ID) bool { return v.stream.Holds(t.number, id) }
