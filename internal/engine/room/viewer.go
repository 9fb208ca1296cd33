package room

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// resyncEvery is how often a viewer's requests for a keyframe are granted. One that
// comes sooner waits.
const resyncEvery = 200 * time.Millisecond

// viewer is one outgoing stream: a player's, or a gateway's for its spectators.
type viewer struct {
	id        engine.ViewerID
	player    *player // nil for spectators
	roundTrip time.Duration
	measured  bool
	events    eventCursor

	wantsKeyframe bool
	nextKeyframe  proto.Tick // the first tick at which it may have one

	// A player's own snapshots. Spectators share those of the crowd.
	stream state.Stream
	number uint32
}

// Attach implements engine.Room. It ignores a player who has no seat.
func (r *Room) Attach(id engine.ViewerID, who proto.PlayerID) engine.Cursors {
	r.Detach(id)
	p := r.player(who)
	if p == nil {
		return engine.Cursors{}
	}
	if p.viewer != nil {
		r.Detach(p.viewer.id)
	}
	event := p.events.dropped
	p.viewer = &viewer{id: id, player: p, stream: state.Stream{View: r.encoder.NewView(who)}, events: eventCursor{acked: event, sent: event}}
	r.viewers[id] = p.viewer
	p.inputs.waiting = p.inputs.waiting[:0]
	// The client numbers its commands afresh from the last that was applied.
	p.commands = commandQueue{waiting: queue{dropped: p.commands.waiting.dropped}}
	return engine.Cursors{Input: p.inputs.taken, Command: p.commands.waiting.dropped, Event: event}
}

// Watch implements engine.Room.
func (r *Room) Watch(id engine.ViewerID, lastEvent *uint32) engine.Cursors {
	r.Detach(id)
	c := &r.crowd
	event := c.released
	if lastEvent != nil && *lastEvent >= c.events.dropped && *lastEvent <= c.released {
		event = *lastEvent
	}
	v := &viewer{id: id, wantsKeyframe: true, events: eventCursor{acked: event, sent: event}}
	r.viewers[id], c.viewers = v, append(c.viewers, v)
	return engine.Cursors{Event: event}
}

// Detach implements engine.Room.
func (r *Room) Detach(id engine.ViewerID) {
	v := r.viewers[id]
	delete(r.viewers, id)
	switch {
	case v == nil:
	case v.player != nil:
		v.player.viewer = nil
	default:
		r.crowd.viewers = slices.DeleteFunc(r.crowd.viewers, func(other *viewer) bool { return other == v })
	}
}

// Receive implements engine.Room. A message from an unknown viewer is ignored.
func (r *Room) Receive(id engine.ViewerID, message []byte, now time.Duration) error {
	if len(message) == 0 {
		return errors.New("empty message")
	}
	switch v, kind := r.viewers[id], message[0]; {
	case len(message) > wire.MaxClientMessage:
		return fmt.Errorf("a message of %d bytes is over the limit of %d", len(message), wire.MaxClientMessage)
	case kind != wire.UpInput && kind != wire.UpCommand && kind != wire.UpEventAck:
		return fmt.Errorf("unknown message type %#02x", kind)
	case v != nil && kind == wire.UpEventAck:
		return r.receiveAck(v, message)
	case v == nil || v.player == nil:
		return nil
	case kind == wire.UpInput:
		return r.receiveInput(v.player, message, now)
	default:
		return r.receiveCommand(v.player, message)
	}
}

// SetRoundTrip implements engine.Room.
func (r *Room) SetRoundTrip(id engine.ViewerID, rtt time.Duration) {
	if v := r.viewers[id]; v != nil {
		v.roundTrip, v.measured = min(max(rtt, 0), time.Minute), true
	}
}

// Resync implements engine.Room.
func (r *Room) Resync(id engine.ViewerID) {
	if v := r.viewers[id]; v != nil {
		v.wantsKeyframe = true
	}
}

func (r *Room) keyframeDue(v *viewer) bool { return v.wantsKeyframe && r.tick >= v.nextKeyframe }

func (r *Room) grantKeyframe(v *viewer) {
	v.wantsKeyframe, v.nextKeyframe = false, r.tick+proto.Tick(r.game.ticks(resyncEvery))
}
