package relay

import (
	"maps"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/ident"
)

// keepShown is the least time for which a room is remembered after its last frame. A viewer
// who has lost its socket may come back through another gateway, having seen that frame.
const keepShown = time.Minute

// shown is how far in a room's journal this gateway's viewers may have seen.
type shown struct {
	fence    ident.Fence
	position uint64
	at       time.Duration
}

// shownLog holds that for each room that has viewers, or had some lately.
type shownLog struct {
	rooms    map[string]*shown
	forgotAt time.Duration
}

func (l *shownLog) of(room string) *shown {
	if l.rooms[room] == nil {
		l.rooms[room] = new(shown)
	}
	return l.rooms[room]
}

func (l *shownLog) forgetOld(now time.Duration, open map[string]*room) {
	if now-l.forgotAt >= keepShown {
		l.forgotAt = now
		maps.DeleteFunc(l.rooms, func(id string, s *shown) bool { return open[id] == nil && now-s.at >= keepShown })
	}
}

// note takes an item from the room's current owner.
func (s *shown) note(now time.Duration, batch *bus.Batch) {
	if batch.Fence != s.fence {
		*s = shown{fence: batch.Fence}
	}
	s.position = max(s.position, batch.Position)
	s.at = now
}

func (s *shown) point() bus.Point { return bus.Point{Epoch: s.fence.Epoch, Position: s.position} }

// beyond reports whether a batch has been overtaken, as one can be when its sender reconnects to the bus.
func (s *shown) beyond(batch *bus.Batch) bool {
	return batch.Fence == s.fence && batch.Position != 0 && batch.Position < s.position
}

// recover answers a worker that is taking a room over after a crash. The old owner
// may be alive, so the gateway first stops forwarding what that one sends.
func (r *Relay) recover(now time.Duration, batch *bus.Batch) {
	id, answer := string(batch.RoomID), bus.Item{Kind: bus.Shown}
	if room := r.roomsByID[id]; room != nil {
		room.follow(now, ident.Owner{Worker: batch.From.ID(), Fence: batch.Fence})
	}
	if s := r.shown.rooms[id]; s != nil {
		answer.Stream, answer.Number = s.fence.Epoch, s.position
	}
	r.config.Outbox.Send(batch.From, bus.Room{ID: id, Fence: batch.Fence}, answer)
}
