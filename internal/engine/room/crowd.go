package room

import (
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	// keepEvents is how long the spectators' events outlive their acknowledgement,
	// for a gateway that comes back after a move.
	keepEvents = 5 * time.Second
	// What the spectators' queue holds at most, delayed events included.
	maxCrowdEvents     = 1 << 16
	maxCrowdEventBytes = 4 << 20
)

// crowd is the one stream that all spectators share. It is encoded once, however
// many gateways take it.
type crowd struct {
	viewers []*viewer
	stream  state.Stream
	number  uint32
	delay   delay

	events   queue
	released uint32 // the last event whose tick the stream has reached
}

func (c *crowd) open(r *Room, delayTicks proto.Tick) {
	c.stream.View = r.encoder.NewView(0)
	if delayTicks > 0 {
		c.delay.open(r, delayTicks)
		c.stream.View = c.delay.encoder.NewView(0)
	}
	c.stream.Budget = r.game.spec.Budget
}

func (c *crowd) emit(r *Room, out engine.Sink) error {
	shown := c.delay.shown(r)
	if c.delay.ticks > 0 {
		c.delay.record(r)
	}
	c.releaseEvents(shown)
	c.trimEvents(r, shown)
	if len(c.viewers) == 0 {
		return nil
	}
	if c.delay.ticks == 0 {
		r.look(&c.stream, 0)
	} else if fresh, err := c.delay.play(r, shown, c.stream.View); !fresh {
		return err
	}
	c.emitSnapshot(r, out)
	for _, v := range c.viewers {
		r.emitEvents(v, &c.events, c.released, out)
	}
	return nil
}

func (c *crowd) emitSnapshot(r *Room, out engine.Sink) {
	newcomers := slices.ContainsFunc(c.viewers, r.keyframeDue)
	if newcomers {
		c.stream.Wake()
	}
	kind, ok := r.encode(c.stream.View)
	if !ok {
		return
	}
	c.number++
	for _, v := range c.viewers {
		out.Frame(v.id, kind, c.number, r.message)
		if kind == wire.Keyframe {
			r.grantKeyframe(v)
		}
	}
	if !newcomers || kind == wire.Keyframe {
		return
	}
	r.message = c.stream.AppendKeyframe(r.message[:0])
	for _, v := range c.viewers {
		if r.keyframeDue(v) {
			r.grantKeyframe(v)
			out.Frame(v.id, wire.Keyframe, c.number, r.message)
		}
	}
}

func (c *crowd) releaseEvents(shown proto.Tick) {
	for c.released < c.events.last() && c.events.tickOf(c.released+1) <= shown {
		c.released++
	}
}

// trimEvents drops what is old and acknowledged, and past the limits whatever it
// must, with the viewers that still needed it.
func (c *crowd) trimEvents(r *Room, shown proto.Tick) {
	q, acked := &c.events, c.released
	for _, v := range c.viewers {
		acked = min(acked, v.events.acked)
	}
	keep := proto.Tick(r.game.ticks(keepEvents))
	for q.dropped < acked && q.tickOf(q.dropped+1)+keep < shown || q.len() > maxCrowdEvents || q.bytes() > maxCrowdEventBytes {
		q.dropThrough(q.dropped + 1)
	}
	c.released = max(c.released, q.dropped)
	for i := len(c.viewers) - 1; i >= 0; i-- {
		if v := c.viewers[i]; v.events.acked < q.dropped {
			r.overflow(v)
		}
	}
}
