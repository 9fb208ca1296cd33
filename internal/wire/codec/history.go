package codec

import (
	"slices"

	"github.com/roomtide/roomtide/proto"
)

// history is an encoder's memory of one table. A row keeps one slot for as long
// as it exists, so a view reaches the rows that it holds without searching.
type history struct {
	table  *Table
	shared *arena

	order, spare []int32 // the slot of each row of the latest frame
	free         []int32

	// By slot.
	marks   []mark
	coded   []coded
	paths   []path
	words   Record
	motions []motion
}

// mark is the little that every view reads of every row that it holds.
type mark struct {
	stamp uint64 // scratch for the view being written
	id    proto.RowID
	owner proto.PlayerID
	cuts  uint8
	// fresh rows do not follow on from the previous snapshot: they are new, cut,
	// or have another owner. A view that holds one sends it leaving and entering.
	fresh           bool
	public, private news
	entryCoded      bool
}

// news is what the latest snapshot did to a block.
type news uint8

const (
	surprised news = 1 << iota // its update is more than zero bits
	moved                      // some value is new
)

func newsOf(isSurprising, hasMoved bool) (n news) {
	if isSurprising {
		n |= surprised
	}
	if hasMoved {
		n |= moved
	}
	return n
}

// coded is where a row's bits lie in the arena.
type coded struct{ public, private, publicEntry, privateEntry span }

func (h *history) state(slot int32) (Record, []motion) {
	n := len(h.table.zero)
	at := int(slot) * n
	return h.words[at : at+n], h.motions[at : at+n]
}

func (h *history) advance(rows *Rows) {
	old, order, words := h.order, h.spare[:0], len(h.table.zero)
	for i := range rows.rows {
		row, next := &rows.rows[i], rows.words[i*words:(i+1)*words]
		for len(old) > 0 && h.marks[old[0]].id < row.ID {
			h.free, old = append(h.free, old[0]), old[1:]
		}
		var slot int32
		if len(old) > 0 && h.marks[old[0]].id == row.ID {
			slot, old = old[0], old[1:]
			// Most rows of a large table need nothing. With no news, every step is zero too.
			if m := &h.marks[slot]; m.fresh || m.public|m.private != 0 || m.owner != row.Owner || m.cuts != row.Cuts ||
				h.paths != nil || !slices.Equal(next, h.words[int(slot)*words:][:words]) {
				h.update(slot, row, next)
			} else {
				m.entryCoded = false
			}
		} else {
			slot = h.takeSlot()
			h.restart(slot, row, next)
		}
		order = append(order, slot)
	}
	h.free = append(h.free, old...)
	h.order, h.spare = order, h.order
}

func (h *history) takeSlot() int32 {
	if n := len(h.free) - 1; n >= 0 {
		slot := h.free[n]
		h.free = h.free[:n]
		return slot
	}
	h.marks, h.coded = append(h.marks, mark{}), append(h.coded, coded{})
	h.words = append(h.words, h.table.zero...)
	h.motions = slices.Grow(h.motions, len(h.table.zero))[:len(h.words)]
	if h.table.trail != nil {
		h.paths = append(h.paths, path{})
	}
	return int32(len(h.marks) - 1)
}

func (h *history) restart(slot int32, row *proto.Row, next Record) {
	h.marks[slot] = mark{id: row.ID, owner: row.Owner, cuts: row.Cuts, fresh: true}
	record, motions := h.state(slot)
	copy(record, next)
	resetMotions(motions)
	if f := h.table.trail; f != nil {
		h.paths[slot].restart(f.clip(row.Trail))
	}
}

func (h *history) update(slot int32, row *proto.Row, next Record) {
	t, m := h.table, &h.marks[slot]
	if m.owner != row.Owner || m.cuts != row.Cuts || t.trail != nil && !h.paths[slot].leadsTo(t.trail.clip(row.Trail)) {
		h.restart(slot, row, next)
		return
	}
	record, motions := h.state(slot)
	m.fresh, m.entryCoded = false, false
	w := &h.shared.writer
	m.public = newsOf(t.public.writeUpdate(w, record, next, motions))
	if t.trail != nil && h.paths[slot].writeUpdate(w, t.trail, t.trail.clip(row.Trail)) {
		m.public = surprised | moved
	}
	h.coded[slot].public = h.shared.cut()
	if len(t.owner.fields) > 0 {
		m.private = newsOf(t.owner.writeUpdate(w, record, next, motions))
		h.coded[slot].private = h.shared.cut()
	}
}

// ownedBy reports whether the viewer owns the row. Spectators own nothing.
func (m *mark) ownedBy(viewer proto.PlayerID) bool { return viewer != 0 && m.owner == viewer }

// newsFor leaves out what the viewer may not know.
func (m *mark) newsFor(viewer proto.PlayerID) news {
	if m.ownedBy(viewer) {
		return m.public | m.private
	}
	return m.public
}

func (h *history) writeUpdate(w *writer, slot int32, viewer proto.PlayerID) {
	m := &h.marks[slot]
	switch {
	case m.public&surprised != 0:
		w.copy(h.shared, h.coded[slot].public)
	case h.table.trail != nil:
		w.put(0, 2)
	default:
		w.put(0, 1)
	}
	switch {
	case !m.ownedBy(viewer) || len(h.table.owner.fields) == 0:
	case m.private&surprised != 0:
		w.copy(h.shared, h.coded[slot].private)
	default:
		w.put(0, 1)
	}
}

// entry returns the bits with which a row enters the viewer's view, after its id.
func (h *history) entry(slot int32, viewer proto.PlayerID) (public, private span) {
	t, m, c := h.table, &h.marks[slot], &h.coded[slot]
	if !m.entryCoded {
		m.entryCoded = true
		w := &h.shared.writer
		record, motions := h.state(slot)
		if w.flag(m.owner != 0 || m.cuts != 0) {
			w.golomb(uint32(m.owner), idOrder)
			w.count(uint32(m.cuts))
		}
		t.public.writeEntry(w, record, motions)
		if t.trail != nil {
			h.paths[slot].writeEntry(w, t.trail)
		}
		c.publicEntry = h.shared.cut()
		t.owner.writeEntry(w, record, motions)
		c.privateEntry = h.shared.cut()
	}
	if m.ownedBy(viewer) {
		private = c.privateEntry
	}
	return c.publicEntry, private
}

// distance returns the squared distance of a row from a point, or zero if its
// table has no position.
func (h *history) distance(slot int32, from *[3]float64) (square float64) {
	record, _ := h.state(slot)
	for i, a := range h.table.axes {
		d := a.field.value(record[a.at]) - from[i]
		square += float64(d * d)
	}
	return square
}
