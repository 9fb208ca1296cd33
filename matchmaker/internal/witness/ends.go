package witness

import (
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/proto"
)

const (
	// maxEnds is how many ended rooms are remembered.
	maxEnds = 100_000
	// endsAtOnce bounds one sweep's work.
	endsAtOnce = 5_000
)

// Ends remembers the rooms that have ended, so that a Redis which has lost writes can be told again.
// Each end is repeated in one sweep, and all of them after Redis has forgotten a sweep.
type Ends struct {
	rooms []store.EndedRoom // oldest first
	byID  map[string]*proto.Error
	told  int // how many of them Redis is known to have
}

// Add notes an end.
func (e *Ends) Add(room store.EndedRoom) {
	if e.byID == nil {
		e.byID = map[string]*proto.Error{}
	}
	e.byID[room.ID] = room.Reason
	if e.rooms = append(e.rooms, room); len(e.rooms) > maxEnds {
		delete(e.byID, e.rooms[0].ID)
		e.rooms = e.rooms[1:]
		e.told = max(e.told-1, 0)
	}
}

// Reason returns why a room has ended, or nil.
func (e *Ends) Reason(room []byte) *proto.Error { return e.byID[string(room)] }

// Untold returns some of the ends that Redis may lack, oldest first.
func (e *Ends) Untold() []store.EndedRoom {
	return e.rooms[e.told:min(e.told+endsAtOnce, len(e.rooms))]
}

// Told says that Redis has the first n that were untold.
func (e *Ends) Told(n int) { e.told = min(e.told+n, len(e.rooms)) }

// Forgotten says that Redis has lost writes.
func (e *Ends) Forgotten() { e.told = 0 }
