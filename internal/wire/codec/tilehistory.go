package codec

import (
	"bytes"
	"slices"
)

// tileHistory is an encoder's memory of one tile map. It looks at a chunk only in the
// snapshots in which a view shows it, so its work follows the viewers and not the map.
type tileHistory struct {
	tilemap *Tilemap
	shared  *arena

	number     uint32 // counts snapshots
	now, known Tiles  // known has each chunk as it was last looked at
	chunks     []chunkHistory
}

type chunkHistory struct {
	stamp    uint64 // scratch for the view being written
	lookedAt uint32 // in that snapshot
	// version rises with each change that is seen, and is zero until the first look.
	version uint32
	// These are of the snapshot lookedAt. edits leads from the version before, if the chunk has just changed.
	edits, whole span
}

func (h *tileHistory) advance(now Tiles) {
	h.number++
	h.now = now
}

// look brings a chunk up to date, once in each snapshot.
func (h *tileHistory) look(chunk int) *chunkHistory {
	m := h.tilemap
	if h.chunks == nil {
		h.chunks = make([]chunkHistory, m.chunks)
		h.known = Tiles{Cells: make([]byte, len(h.now.Cells)), Size: h.now.Size, Signed: h.now.Signed}
	}
	c := &h.chunks[chunk]
	if c.lookedAt == h.number {
		return c
	}
	c.lookedAt, c.edits, c.whole = h.number, span{}, span{}
	b, size := m.bounds(chunk), h.now.Size
	start, end, line, stride := (b.Min.Y*m.Width+b.Min.X)*size, b.Max.Y*m.Width*size, b.Dx()*size, m.Width*size
	for c.version > 0 && start < end && bytes.Equal(h.now.Cells[start:][:line], h.known.Cells[start:][:line]) {
		start += stride
	}
	if start >= end {
		return c
	}
	var before, after [chunkCells]uint32
	old, _ := m.lanes(&before, h.known, chunk)
	next, width := m.lanes(&after, h.now, chunk)
	for ; start < end; start += stride {
		copy(h.known.Cells[start:][:line], h.now.Cells[start:])
	}
	if c.version > 0 && slices.Equal(old, next) {
		return c
	}
	c.whole = h.codeWhole(next, width)
	if c.version++; c.version > 1 {
		h.shared.flag(false)
		m.writeEdits(&h.shared.writer, old, next)
		if c.edits = h.shared.cut(); c.edits.bits > c.whole.bits {
			c.edits = c.whole
		}
	}
	return c
}

// whole returns the bits that give a chunk to a viewer who lacks it.
func (h *tileHistory) whole(chunk int) span {
	c := h.look(chunk)
	if c.whole == (span{}) {
		var memory [chunkCells]uint32
		lanes, width := h.tilemap.lanes(&memory, h.known, chunk)
		c.whole = h.codeWhole(lanes, width)
	}
	return c.whole
}

func (h *tileHistory) codeWhole(lanes []uint32, width int) span {
	h.shared.flag(true)
	h.tilemap.writeRuns(&h.shared.writer, lanes, width)
	return h.shared.cut()
}
