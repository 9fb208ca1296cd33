package room

import (
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
)

const (
	// What a player may leave unacknowledged. Past either limit it loses them all.
	maxEvents     = 4096
	maxEventBytes = 1 << 20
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

// send queues an event from the rules.
func (r *Room) send(to state.Audience, e codec.Event) {
	e.Tick = r.tick
	r.message = r.game.schema.Wire.AppendEventBody(r.message[:0], e)
	if to.Spectators {
		r.crowd.events.push(r.tick, r.message)
	}
	if to.Players {
		for _, p := range r.players {
			r.sendTo(p, r.message)
		}
	} else if p := r.player(to.Player); p != nil {
		r.sendTo(p, r.message)
	}
}

func (r *Room) sendTo(p *player, body []byte) {
	if q := &p.events; q.len() >= maxEvents || q.bytes() >= maxEventBytes {
		q.dropThrough(q.last())
		if p.viewer != nil {
			r.overflow(p.viewer)
		}
	}
	p.events.push(r.tick, body)
}

func (r *Room) overflow(v *viewer) {
	r.report.Overflowed = append(r.report.Overflowed, v.id)
	r.Detach(v.id)
}

// receiveAck ignores a number that was never sent: it may be of an older timeline.
func (r *Room) receiveAck(v *viewer, message []byte) error {
	number, err := codec.MessageNumber(message)
	last := r.crowd.released
	if v.player != nil {
		last = v.player.events.last()
	}
	if c := &v.events; err == nil && number > c.acked && number <= last {
		*c = eventCursor{acked: number, sent: max(c.sent, number), since: r.now}
		if v.player != nil {
			v.player.events.dropThrough(number)
		}
	}
	return err
}

// emitEvents sends v what it lacks of q, up to last.
func (r *Room) emitEvents(v *viewer, q *queue, last uint32, out engine.Sink) {
	c := &v.events
	patience := 2*v.roundTrip + min(firstResend<<min(c.resends, 8), lastResend)
	switch {
	case c.sent == c.acked:
		c.since = r.now
	case r.now-c.since >= patience:
		c.sent, c.since = c.acked, r.now
		c.resends++
	}
	for c.sent < last && c.sent-c.acked < eventWindow {
		c.sent++
		_, body := q.at(c.sent)
		r.message = codec.AppendEvent(r.message[:0], c.sent, body)
		out.Frame(v.id, wire.Event, c.sent, r.message)
	}
}

// NewTimeline implements engine.Room. Delayed spectators still get the events that
// they have not reached.
func (r *Room) NewTimeline() {
	for _, p := range r.players {
		p.events.dropThrough(p.events.last())
	}
	r.crowd.releaseEvents(r.crowd.delay.shown(r))
	r.crowd.events.dropThrough(r.crowd.released)
	for _, v := range r.viewers {
		last := r.crowd.released
		if v.player != nil {
			last = v.player.events.last()
		}
		v.events = eventCursor{acked: last, sent: last}
	}
}
