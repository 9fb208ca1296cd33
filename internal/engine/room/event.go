package room

import (
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

const (
	// eventWindow is the most events that are on their way to a viewer.
	eventWindow = 1024
	// Events are sent again after two round trips and firstResend without an
	// acknowledgement, and then less often, down to once in lastResend.
	firstResend = 300 * time.Millisecond
	lastResend  = 2 * time.Second
)

// eventCursor is where a viewer stands in its queue of events.
type eventCursor struct {
	acked, sent uint32
	// since is when the viewer last made progress or was sent everything again.
	since   time.Duration
	resends int
}

// eventsOf returns a viewer's queue of events, and the last one in it that the viewer may have.
func (r *replication) eventsOf(v *viewer) (q *queue, last uint32) {
	if v.player == nil {
		return &r.sim.spectatorEvents, r.spectators.released
	}
	return &v.player.events, v.player.events.last()
}

// emitEvents sends a viewer the events that it lacks, and again those that it is slow to acknowledge.
func (r *replication) emitEvents(v *viewer, out engine.Sink) {
	c, now := &v.events, r.inputs.now
	switch {
	case c.sent == c.acked:
		c.since = now
	case now-c.since >= 2*v.roundTrip+min(firstResend<<min(c.resends, 8), lastResend):
		c.sent = c.acked
		c.since = now
		c.resends++
	}
	q, last := r.eventsOf(v)
	for c.sent < last && c.sent-c.acked < eventWindow {
		c.sent++
		r.buffer = codec.AppendEvent(r.buffer[:0], c.sent, q.at(c.sent))
		out.Frame(v.id, wire.Event, c.sent, r.buffer)
	}
}

// Resend implements engine.Room.
func (r *replication) Resend(now time.Duration, out engine.Sink) {
	r.inputs.now = now
	for _, v := range slices.Concat(r.spectators.viewers, r.playerViewers) {
		if !v.cutOff() {
			r.emitEvents(v, out)
		}
	}
}

// Undelivered implements engine.Room.
func (r *replication) Undelivered(id engine.ViewerID) bool {
	v := r.viewers[id]
	if v == nil || v.cutOff() {
		return false
	}
	_, last := r.eventsOf(v)
	return v.events.acked < last
}

// receiveAck ignores a number that was never sent: it may be of an older timeline.
func (r *replication) receiveAck(v *viewer, message []byte) error {
	number, err := codec.MessageNumber(message)
	if q, last := r.eventsOf(v); err == nil && number > v.events.acked && number <= last {
		v.events = eventCursor{acked: number, sent: max(v.events.sent, number), since: r.inputs.now}
		if v.player != nil {
			q.dropThrough(number)
		}
	}
	return err
}

// Acknowledged implements engine.Room.
func (s *simulation) Acknowledged(id proto.PlayerID) uint32 {
	if p := s.players.get(id); p != nil {
		return p.events.dropped
	}
	return 0
}

// Acknowledge implements engine.Room. The player must have no viewer.
func (s *simulation) Acknowledge(id proto.PlayerID, event uint32) {
	if p := s.players.get(id); p != nil {
		p.events.dropThrough(event)
	}
}

// NewTimeline implements engine.Room. Delayed spectators still get the events that
// they have not reached.
func (r *replication) NewTimeline() {
	for _, p := range r.sim.players {
		p.events.dropThrough(p.events.last())
	}
	r.spectators.releaseEvents()
	r.sim.spectatorEvents.dropThrough(r.spectators.released)
	for _, v := range r.viewers {
		_, last := r.eventsOf(v)
		v.events = eventCursor{acked: last, sent: last}
	}
}
