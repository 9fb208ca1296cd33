package room

import (
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/save"
	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	// keepEvents is how long the spectators' events outlive their acknowledgement,
	// for a gateway that comes back after a move.
	keepEvents = 5 * time.Second
	// What the spectators' queue holds at most, delayed events included.
	maxSpectatorEvents     = 1 << 16
	maxSpectatorEventBytes = 4 << 20
)

// sharedView is a stream of snapshots for spectators. It is encoded once, however many gateways take it.
type sharedView struct {
	viewers []*viewer // one for each gateway
	stream  state.Stream
	number  uint32 // of the last snapshot
}

// spectators is the views that spectators share, and the events that they all get.
type spectators struct {
	sim     *simulation
	encoder *encoder

	viewers  []*viewer // of all views
	common   sharedView
	followed []*sharedView // each has a viewer
	released uint32        // the last event whose tick the stream has reached
	delay    delay
}

func newSpectators(e *encoder, delayTicks proto.Tick) *spectators {
	s := &spectators{sim: e.sim, encoder: e, common: sharedView{stream: state.Stream{View: e.NewView(0)}}}
	if delayTicks > 0 {
		s.delay = newDelay(e, delayTicks)
		s.common.stream.View = s.delay.encoder.NewView(0)
	}
	s.common.stream.Budget = e.sim.game.spec.Budget
	return s
}

// advance follows the simulation to its present tick, whether or not anyone watches.
// It drops events that are old and acknowledged, and past the limits whatever it must.
func (s *spectators) advance() {
	if s.delay.ticks > 0 {
		s.delay.store(s.encoder)
	}
	s.releaseEvents()
	q, acked := &s.sim.spectatorEvents, s.released
	for _, v := range s.viewers {
		acked = min(acked, v.events.acked)
	}
	shown, keep := s.delay.shown(s.sim.tick), proto.Tick(s.sim.game.ticks(keepEvents))
	for q.dropped < acked && q.tickOf(q.dropped+1)+keep < shown || q.len() > maxSpectatorEvents || q.bytes() > maxSpectatorEventBytes {
		q.dropThrough(q.dropped + 1)
	}
	s.released = max(s.released, q.dropped)
}

func (s *spectators) releaseEvents() {
	q := &s.sim.spectatorEvents
	for s.released < q.last() && q.tickOf(s.released+1) <= s.delay.shown(s.sim.tick) {
		s.released++
	}
}

// keepReplayedTick stores a tick of a replay that delayed spectators have yet to see.
func (s *spectators) keepReplayedTick() error {
	if s.delay.ticks == 0 || !s.sim.isSnapshotTick() {
		return nil
	}
	err := s.encoder.capture()
	if err == nil {
		s.delay.store(s.encoder)
	}
	return err
}

// show puts in the common view what spectators see now. It reports false if there is nothing to send.
func (s *spectators) show() (bool, error) {
	switch {
	case len(s.common.viewers) == 0:
		return false, nil
	case s.delay.ticks > 0:
		return s.delay.play(s.sim.tick, s.common.stream.View, s.common.keyframeDue(s.sim.tick))
	}
	s.encoder.show(&s.common.stream, 0)
	return true, nil
}

// remove takes a viewer from its view, and drops a player's view that has no other.
func (s *spectators) remove(v *viewer) {
	same := func(other *viewer) bool { return other == v }
	s.viewers = slices.DeleteFunc(s.viewers, same)
	v.shares.viewers = slices.DeleteFunc(v.shares.viewers, same)
	s.followed = slices.DeleteFunc(s.followed, func(view *sharedView) bool { return len(view.viewers) == 0 })
}

func (s *sharedView) keyframeDue(tick proto.Tick) bool {
	return slices.ContainsFunc(s.viewers, func(v *viewer) bool { return v.keyframeDue(tick) })
}

// emitSnapshot sends everyone the same snapshot, and then newcomers the same state as a keyframe.
func (s *sharedView) emitSnapshot(e *encoder, out engine.Sink) {
	newcomers := s.keyframeDue(e.sim.tick)
	if newcomers {
		s.stream.Wake()
	}
	kind, ok := e.encode(&s.stream)
	if !ok {
		return
	}
	s.number++
	for _, v := range s.viewers {
		out.Frame(v.id, kind, s.number, e.message)
		if kind == wire.Keyframe {
			v.grantKeyframe(e.sim)
		}
	}
	if !newcomers || kind == wire.Keyframe {
		return
	}
	e.message = s.stream.AppendKeyframe(e.message[:0])
	for _, v := range s.viewers {
		if v.keyframeDue(e.sim.tick) {
			v.grantKeyframe(e.sim)
			out.Frame(v.id, wire.Keyframe, s.number, e.message)
		}
	}
}

func (s *spectators) save(w *save.Writer) {
	s.sim.spectatorEvents.save(w)
	w.Uint(uint64(s.released))
	w.Uint(uint64(s.sim.game.schema.Hash))
	s.delay.snapshots.save(w)
}

// restore keeps the delayed snapshots only if this release can decode them.
func (s *spectators) restore(in *save.Reader) {
	events := &s.sim.spectatorEvents
	events.restore(in)
	s.released = max(uint32(in.UpTo(uint64(events.last()))), events.dropped)
	schema := in.Uint32()
	s.delay.snapshots.restore(in)
	if schema != s.sim.game.schema.Hash || s.delay.ticks == 0 {
		s.delay.snapshots = queue{}
	}
}
