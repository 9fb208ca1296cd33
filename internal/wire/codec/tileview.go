package codec

import (
	"cmp"
	"image"
	"slices"
)

// The most bytes of tiles in a snapshot. What does not fit follows in later ones.
const (
	// burstBytes is for the edits in a delta, and for the chunks in a keyframe.
	burstBytes = 64 << 10
	// streamBytes is for the chunks in a delta, unless the view has a budget.
	streamBytes = 4 << 10
)

// tileView is a view of one tile map.
type tileView struct {
	shown, last []region // for the next snapshot, and in the one before
	chunks      []sentChunk
}

// region is a rectangle of chunks, which arrive nearest to its focus first.
type region struct {
	chunks image.Rectangle
	x, y   float64 // in chunks
}

// sentChunk is what a stream has said of a chunk. A client keeps what leaves its view,
// so a chunk that comes back unchanged costs nothing.
type sentChunk struct {
	version uint32 // or zero
	sentAt  uint32 // the snapshot in which it last went whole
	// owed is set while some follower of the stream lacks it. The others still get its edits.
	owed bool
}

// ShowTiles puts in the next snapshot the cells within radius of (x, y) along each axis,
// and the rest of their chunks. All three count cells. Each call adds a region.
func (v *View) ShowTiles(tilemap int, x, y, radius float64) {
	m, s := v.encoder.tilemaps[tilemap].tilemap, &v.tilemaps[tilemap]
	x, y, radius = finite(x), finite(y), finite(radius)
	if radius < 0 || x+radius < 0 || y+radius < 0 || x-radius >= float64(m.Width) || y-radius >= float64(m.Height) {
		return
	}
	chunk := func(at float64, cells int) int { return int(min(max(at, 0), float64(cells-1))) / ChunkSide }
	chunks := image.Rect(chunk(x-radius, m.Width), chunk(y-radius, m.Height), chunk(x+radius, m.Width)+1, chunk(y+radius, m.Height)+1)
	s.shown = append(s.shown, region{chunks, x / ChunkSide, y / ChunkSide})
}

// waitingChunk is a chunk that a snapshot may take in whole.
type waitingChunk struct {
	tilemap, chunk int32
	sentAt         uint32
	distance       float64 // squared
}

// tileWriter writes the tiles of a view's snapshot: a list of chunks, each edited or whole.
type tileWriter struct {
	*View
	w *writer
}

// writeSnapshot writes the edits of chunks that the viewer has, and then those that it lacks
// until w holds limit bits. It reports whether it wrote any.
func (t tileWriter) writeSnapshot(keyframe bool, limit int) (wrote bool) {
	e, start := t.encoder, t.w.len()
	e.waiting = e.waiting[:0]
	for i := range t.tilemaps {
		s := &t.tilemaps[i]
		if s.last, s.shown = s.shown, s.last[:0]; s.chunks == nil {
			s.chunks = make([]sentChunk, e.tilemaps[i].tilemap.chunks)
		}
		for j := 0; keyframe && j < len(s.chunks); j++ {
			s.chunks[j].version = 0
		}
		t.eachChunk(i, func(c waitingChunk, now *chunkHistory) {
			sent := &s.chunks[c.chunk]
			if sent.version > 0 && sent.version+1 == now.version && now.edits != (span{}) && t.w.len()-start+int(now.edits.bits) <= 8*burstBytes {
				t.write(c, now.edits)
				sent.version++
			}
			if sent.owed || sent.version != now.version {
				// The one that has waited longest goes first, so that no stream of keyframes or changes starves a far one.
				if !keyframe {
					c.sentAt = sent.sentAt
				}
				e.waiting = append(e.waiting, c)
			}
		})
	}
	switch {
	case t.Budget > 0:
		limit = min(limit, t.w.len()+8*burstBytes)
	case keyframe:
		limit = t.w.len() + 8*burstBytes
	default:
		limit = t.w.len() + 8*streamBytes
	}
	for _, c := range t.writeWaiting(limit) {
		h := &e.tilemaps[c.tilemap]
		t.tilemaps[c.tilemap].chunks[c.chunk] = sentChunk{version: h.chunks[c.chunk].version, sentAt: h.number}
	}
	wrote = t.w.len() > start
	t.w.flag(false)
	return wrote
}

// writeForNewcomer writes the nearest chunks of the last snapshot, and owes the rest.
func (t tileWriter) writeForNewcomer() {
	e := t.encoder
	e.waiting = e.waiting[:0]
	for i := range t.tilemaps {
		t.eachChunk(i, func(c waitingChunk, _ *chunkHistory) { e.waiting = append(e.waiting, c) })
	}
	// A chunk that was owed to an earlier newcomer stays so.
	written := slices.DeleteFunc(t.writeWaiting(t.w.len()+8*burstBytes), func(c waitingChunk) bool { return t.tilemaps[c.tilemap].chunks[c.chunk].owed })
	for i := range t.tilemaps {
		for j := range t.tilemaps[i].chunks {
			t.tilemaps[i].chunks[j].owed = true
		}
	}
	for _, c := range written {
		t.tilemaps[c.tilemap].chunks[c.chunk].owed = false
	}
	t.w.flag(false)
}

// eachChunk visits each chunk of a tile map that the snapshot shows, once.
func (t tileWriter) eachChunk(tilemap int, visit func(waitingChunk, *chunkHistory)) {
	e := t.encoder
	h := &e.tilemaps[tilemap]
	e.stamp += stampKinds
	for _, r := range t.tilemaps[tilemap].last {
		for y := r.chunks.Min.Y; y < r.chunks.Max.Y; y++ {
			for x := r.chunks.Min.X; x < r.chunks.Max.X; x++ {
				chunk := y*h.tilemap.across + x
				if h.now.received != nil && !h.now.received[chunk] { // a decoder's tiles are being sent on
					continue
				}
				if now := h.look(chunk); now.stamp != e.stamp {
					now.stamp = e.stamp
					dx, dy := float64(x)+0.5-r.x, float64(y)+0.5-r.y
					visit(waitingChunk{tilemap: int32(tilemap), chunk: int32(chunk), distance: float64(dx*dx) + float64(dy*dy)}, now)
				}
			}
		}
	}
}

// writeWaiting writes waiting chunks whole until w holds limit bits, but at least one, and returns them.
func (t tileWriter) writeWaiting(limit int) []waitingChunk {
	list := t.encoder.waiting
	slices.SortFunc(list, func(a, b waitingChunk) int {
		return cmp.Or(cmp.Compare(a.sentAt, b.sentAt), cmp.Compare(a.distance, b.distance), int(a.tilemap-b.tilemap), int(a.chunk-b.chunk))
	})
	const mostHeaderBits = 34
	for i, c := range list {
		whole := t.encoder.tilemaps[c.tilemap].whole(int(c.chunk))
		if i > 0 && t.w.len()+int(whole.bits)+mostHeaderBits > limit {
			return list[:i]
		}
		t.write(c, whole)
	}
	return list
}

func (t tileWriter) write(c waitingChunk, bits span) {
	e, before := t.encoder, t.w.len()
	t.w.flag(true)
	t.w.count(uint32(c.tilemap))
	t.w.put(uint32(c.chunk), e.tilemaps[c.tilemap].tilemap.chunkBits())
	t.w.copy(&e.shared, bits)
	e.spent[len(e.tables)+len(e.grids)+int(c.tilemap)] += t.w.len() - before
}
