package gateway

import (
	"encoding/json"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// fanOut writes a batch to the sockets that it is for. It never waits for one.
func (g *gateway) fanOut(batch *bus.Batch) {
	var r *room // locked
	var now time.Duration
	for record, ok := batch.Next(); ok; record, ok = batch.Next() {
		if record.Kind == bus.Changed {
			g.polls.stir(string(record.Data))
			continue
		}
		if r != nil && (r.id != string(batch.RoomID) || record.Kind == bus.Banned) {
			r.unlock()
			r = nil
		}
		if record.Kind == bus.Banned {
			g.ban(string(record.Data))
			continue
		}
		if r == nil {
			if r = g.findRoom(batch.RoomID); r == nil {
				g.disown(batch, record)
				continue
			}
			r.mu.Lock()
			now = g.Clock.Now()
		}
		r.receive(batch, record, now)
	}
	if r != nil {
		r.unlock()
	}
}

func (r *room) receive(batch *bus.Batch, record bus.Item, now time.Duration) {
	switch record.Kind {
	case bus.Moved, bus.Waiting:
		r.follow(ident.Owner{Worker: string(record.Data), Fence: batch.Fence}, now)
		return
	case bus.Ended:
		r.closeAll(reasonIn(record))
		return
	}
	if r.owner.Above(batch.Fence) {
		r.depose(batch.From, now)
		return
	}
	if batch.Fence != r.owner.Fence || r.worker == "" {
		r.follow(ident.Owner{Worker: batch.From.ID(), Fence: batch.Fence}, now)
	}
	r.waiting, r.missing = false, 0

	switch s := r.streams[record.Stream]; {
	case s == nil:
		r.gateway.disown(batch, record)
	case record.Kind == bus.Closed:
		s.closeAll(reasonIn(record))
	case record.Kind == bus.Welcome:
		s.welcome(record.Data, now)
	case s.open:
		s.receive(record, now)
	}
}

// disown tells a worker that a stream is gone, in case the first word of it was lost.
func (g *gateway) disown(batch *bus.Batch, record bus.Item) {
	if record.Stream != 0 && record.Kind != bus.Closed {
		g.outbox.Send(batch.From, bus.Room{ID: string(batch.RoomID), Fence: batch.Fence}, bus.Item{Kind: bus.Detach, Stream: record.Stream})
	}
}

func reasonIn(record bus.Item) *proto.Error {
	reason := wire.Errorf(proto.CodeUnavailable, "the room closed the stream")
	_ = json.Unmarshal(record.Data, reason) // an unreadable reason leaves the general one
	return reason
}

// ban closes a session's sockets. The caller holds no room's lock.
func (g *gateway) ban(session string) {
	for _, r := range g.appendRooms(nil) {
		r.mu.Lock()
		for _, s := range r.streams {
			for _, c := range s.conns {
				if c.identity.Session == session {
					c.close(wire.Errorf(proto.CodeBanned, "this session is banned"))
				}
			}
		}
		r.unlock()
	}
}
