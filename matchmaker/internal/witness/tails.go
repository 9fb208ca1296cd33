// Package witness is what a matchmaker remembers of the fleet beside Redis: the end of each
// room's journal, which rooms have ended, and when each worker last spoke. All of it is a
// second copy. It has no I/O, goroutines, locks or clock.
package witness

import (
	"bytes"
	"maps"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/ident"
)

// The most journal that is held, in bytes. Past either limit, a room's further pieces are not kept until Redis catches up.
const (
	maxRoomBytes = 8 << 20
	maxBytes     = 64 << 20
	// pieceOverhead is counted with each piece.
	pieceOverhead = 16
)

// Tails holds the journal of each room that Redis may not have yet.
type Tails struct {
	rooms map[string]*tail
	bytes int
}

type tail struct {
	fence ident.Fence
	// data holds the pieces, one after another.
	data     []byte
	pieces   []piece
	position uint64
	heardAt  time.Duration

	summary []byte
	// has is the summary's version, and latest the highest that the owner has named.
	has, latest uint64
}

type piece struct {
	position uint64 // at its end
	size     int
}

func (t *tail) bytes() int { return len(t.data) + pieceOverhead*len(t.pieces) }

// Bytes returns how much journal is held.
func (ts *Tails) Bytes() int { return ts.bytes }

// Add takes a Journal or a Summary item. A higher owner's first replaces all of the owner before.
// It returns the highest fence that it has seen, and ignores the item if that is not the sender's.
func (ts *Tails) Add(now time.Duration, batch *bus.Batch, item bus.Item) ident.Fence {
	t := ts.rooms[string(batch.RoomID)]
	if t == nil || batch.Fence.Above(t.fence) {
		t = ts.start(string(batch.RoomID), batch.Fence)
	}
	switch {
	case batch.Fence != t.fence:
		return t.fence
	case item.Kind == bus.Summary:
		t.summary = append(t.summary[:0], item.Data...)
		t.has = item.Stream
	default:
		ts.addPiece(t, batch.Position, item)
	}
	t.latest = item.Stream
	t.heardAt = now
	return t.fence
}

func (ts *Tails) addPiece(t *tail, position uint64, item bus.Item) {
	ts.bytes -= t.bytes()
	t.trim(item.Number)
	if size := t.bytes() + len(item.Data); size <= maxRoomBytes && ts.bytes+size <= maxBytes {
		t.data = append(t.data, item.Data...)
		t.pieces = append(t.pieces, piece{position, len(item.Data)})
	}
	ts.bytes += t.bytes()
	t.position = position
}

func (ts *Tails) start(room string, fence ident.Fence) *tail {
	if ts.rooms == nil {
		ts.rooms = map[string]*tail{}
	}
	ts.Remove(room)
	ts.rooms[room] = &tail{fence: fence}
	return ts.rooms[room]
}

// trim drops the pieces that Redis has.
func (t *tail) trim(saved uint64) {
	var count, size int
	for ; count < len(t.pieces) && t.pieces[count].position <= saved; count++ {
		size += t.pieces[count].size
	}
	switch {
	case count == 0:
	case size > 64<<10: // the memory of an outage is given back
		t.data = bytes.Clone(t.data[size:])
		t.pieces = append([]piece(nil), t.pieces[count:]...)
	default:
		t.data = append(t.data[:0], t.data[size:]...)
		t.pieces = append(t.pieces[:0], t.pieces[count:]...)
	}
}

// Recall returns what is held of a room. It is valid until the next Add.
func (ts *Tails) Recall(room string) (bus.Tail, bool) {
	t := ts.rooms[room]
	if t == nil {
		return bus.Tail{}, false
	}
	answer := bus.Tail{Epoch: t.fence.Epoch, Position: t.position, Summary: t.summary, Stale: t.has != t.latest}
	rest := t.data
	for _, p := range t.pieces {
		answer.Journal = append(answer.Journal, rest[:p.size])
		rest = rest[p.size:]
	}
	return answer, true
}

// Remove forgets a room.
func (ts *Tails) Remove(room string) {
	if t := ts.rooms[room]; t != nil {
		ts.bytes -= t.bytes()
		delete(ts.rooms, room)
	}
}

// RemoveOlder forgets the rooms whose last piece came before a time.
func (ts *Tails) RemoveOlder(than time.Duration) {
	for room := range maps.Keys(ts.rooms) {
		if ts.rooms[room].heardAt < than {
			ts.Remove(room)
		}
	}
}
