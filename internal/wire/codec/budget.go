package codec

import (
	"cmp"
	"slices"

	"github.com/roomtide/roomtide/proto"
)

// What may wait for a view's budget: rows that enter, and the rest of their trails.

// idGapOrder is the exp-Golomb order of the gaps between entering ids.
const idGapOrder = 2

// candidate is a row that waits to enter a view, or to have its trail filled in.
type candidate struct {
	table, handle int32
	id            proto.RowID
	urgent        bool
	distance      float64 // squared, and below zero if urgent
}

func byTableAndID(a, b candidate) int {
	if a.table != b.table {
		return int(a.table - b.table)
	}
	return cmp.Compare(a.id, b.id)
}

func (v *View) sortNearestFirst(list []candidate) {
	for i := range list {
		c := &list[i]
		if c.distance = -1; !c.urgent {
			c.distance = v.encoder.tables[c.table].distance(c.handle, &v.Focus)
		}
	}
	slices.SortFunc(list, func(a, b candidate) int {
		if order := cmp.Compare(a.distance, b.distance); order != 0 {
			return order
		}
		return byTableAndID(a, b)
	})
}

// chooseEntering picks the rows that enter within room bits, in the order of the wire.
func (v *View) chooseEntering(room int) []candidate {
	list := v.encoder.entering
	if v.Budget > 0 && v.fitting(list, room) < len(list) {
		v.sortNearestFirst(list)
		urgent := 0
		for urgent < len(list) && list[urgent].urgent {
			urgent++
		}
		list = list[:max(v.fitting(list, room), min(urgent+1, len(list)))]
	}
	slices.SortFunc(list, byTableAndID)
	return list
}

// fitting returns how many of the first rows are sure to fit in room bits.
func (v *View) fitting(list []candidate, room int) int {
	room -= 2 + len(v.tables)*countBits(uint32(len(list)))
	for i, c := range list {
		public, private := v.encoder.tables[c.table].entry(c.handle, v.viewer)
		// The gap before an id is not known yet, but is less than the id.
		if room -= int(public.bits+private.bits) + countBits(uint32(c.id)>>idGapOrder) + idGapOrder; room < 0 {
			return i
		}
	}
	return len(list)
}

func (v *View) writeEntries(w *writer, list []candidate) (wrote bool) {
	if !w.flag(len(list) > 0) {
		return false
	}
	for table := range v.tables {
		n, before := 0, w.len()
		for n < len(list) && int(list[n].table) == table {
			n++
		}
		w.count(uint32(n))
		var last proto.RowID
		for _, c := range list[:n] {
			v.writeEntry(w, table, c.handle, &last)
		}
		v.tables[table].hold(&v.encoder.tables[table], list[:n])
		v.encoder.spent[table] += w.len() - before
		list = list[n:]
	}
	return true
}

func (v *View) writeEntry(w *writer, table int, handle int32, last *proto.RowID) {
	h := &v.encoder.tables[table]
	id := h.summaries[handle].id
	w.golomb(uint32(id-*last-1), idGapOrder)
	*last = id
	public, private := h.entry(handle, v.viewer)
	w.copy(h.shared, public)
	w.copy(h.shared, private)
}

// hold merges rows that have entered into held, from the back.
func (s *tableView) hold(h *history, entered []candidate) {
	old := len(s.held)
	s.held = slices.Grow(s.held, len(entered))[:old+len(entered)]
	for i, c := range slices.Backward(entered) {
		for ; old > 0 && s.held[old-1].id > c.id; old-- {
			s.held[old+i] = s.held[old-1]
		}
		s.held[old+i] = heldRow{id: c.id, handle: c.handle}
		if h.table.trail != nil {
			s.held[old+i].missing = int32(h.paths[c.handle].missingAtEntry())
		}
	}
}

// writeFills sends the missing points of trails until w holds limit bits.
func (v *View) writeFills(w *writer, limit int) (wrote bool) {
	e := v.encoder
	list := e.filling[:0]
	for i := range v.tables {
		if h := &e.tables[i]; h.table.trail != nil {
			for _, row := range v.tables[i].held {
				if row.missing > 0 {
					list = append(list, candidate{table: int32(i), handle: row.handle, id: row.id, urgent: h.summaries[row.handle].ownedBy(v.viewer)})
				}
			}
		}
	}
	e.filling = list
	v.sortNearestFirst(list)
	limit-- // for the bit that ends the list
	for i, c := range list {
		s := &v.tables[c.table]
		index, _ := s.find(c.id)
		saved, spent := *w, e.spent[c.table]
		missing := v.writeFill(w, int(c.table), index, int(s.held[index].missing), 0, limit)
		if i > 0 && w.len() > limit {
			*w, e.spent[c.table] = saved, spent
			break
		}
		if s.held[index].missing = int32(missing); missing > 0 {
			break
		}
	}
	w.flag(false)
	return len(list) > 0
}

func (v *View) writeFill(w *writer, table, index, missing, keep, limit int) int {
	h, before := &v.encoder.tables[table], w.len()
	w.flag(true)
	w.count(uint32(table))
	w.count(uint32(index))
	missing = h.paths[v.tables[table].held[index].handle].writeFill(w, h.table.trail, missing, keep, limit)
	v.encoder.spent[table] += w.len() - before
	return missing
}
