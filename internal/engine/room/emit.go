package room

import (
	"fmt"
	"slices"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// Emit implements engine.Room.
func (r *replication) Emit(out engine.Sink) (*engine.Report, error) {
	sim := r.sim
	for _, v := range slices.Backward(r.playerViewers) {
		if v.cutOff() {
			r.Detach(v.id)
		}
	}
	if sim.snapshotDue {
		sim.snapshotDue = false
		if err := r.emitTick(out); err != nil {
			return nil, fmt.Errorf("snapshot of tick %d: %w", sim.tick, err)
		}
	}
	for _, v := range r.playerViewers {
		if v.player.left && !v.cutOff() {
			r.emitEvents(v, out)
		}
	}
	// Two reports take turns, so that one can fill while the caller reads the other.
	emptied := engine.Report{Kicked: r.reported.Kicked[:0], Overflowed: r.reported.Overflowed[:0], PartBytes: r.reported.PartBytes[:0]}
	r.reported, sim.report = sim.report, emptied
	r.reported.PartBytes = r.encoder.PartBytes(r.reported.PartBytes)
	r.spectators.delay.addPartBytes(r.reported.PartBytes)
	r.reported.Ended = sim.ended
	r.reported.Result = sim.result
	r.reported.Warnings = sim.world.Warnings.Take()
	return &r.reported, nil
}

// emitTick sends every viewer the present tick, and then its events, so that an
// event never speaks of a row that has not arrived.
func (r *replication) emitTick(out engine.Sink) error {
	if len(r.viewers) > 0 || r.spectators.delay.ticks > 0 {
		if err := r.encoder.capture(); err != nil {
			return err
		}
	}
	if err := r.emitToSpectators(out); err != nil {
		return err
	}
	for _, v := range r.playerViewers {
		if !v.player.left && !v.cutOff() { // a View may have sent an event too many
			r.emitToPlayer(v, out)
		}
	}
	return nil
}

func (r *replication) emitToSpectators(out engine.Sink) error {
	s := r.spectators
	s.advance()
	for _, v := range slices.Backward(s.viewers) {
		if v.events.acked < r.sim.spectatorEvents.dropped {
			r.sim.report.Overflowed = append(r.sim.report.Overflowed, v.id)
			r.Detach(v.id)
		}
	}
	r.emitToFollowers(out)
	ready, err := s.show()
	if ready {
		r.emitShared(&s.common, out)
	}
	return err
}

func (r *replication) emitShared(view *sharedView, out engine.Sink) {
	view.emitSnapshot(r.encoder, out)
	for _, v := range view.viewers {
		r.emitEvents(v, out)
	}
}

func (r *replication) emitToPlayer(v *viewer, out engine.Sink) {
	p := v.player
	if v.keyframeDue(r.sim.tick) {
		v.grantKeyframe(r.sim)
		v.stream.Reset()
	}
	v.stream.Input = p.inputs.taken
	v.stream.Lead = p.inputs.lead
	p.inputs.leadFresh = false
	r.encoder.show(&v.stream, p.ID)
	if kind, ok := r.encoder.encode(&v.stream); ok {
		v.number++
		out.Frame(v.id, kind, v.number, r.encoder.message)
	}
	r.emitEvents(v, out)
	if p.commandAckDue {
		p.commandAckDue = false
		r.buffer = wire.AppendAck(r.buffer[:0], wire.DownCommandAck, p.commands.dropped)
		out.Frame(v.id, wire.Notice, p.commands.dropped, r.buffer)
	}
}

// encoder makes snapshots of a simulation's present state.
type encoder struct {
	*codec.Encoder
	sim     *simulation
	frame   *codec.Frame
	message []byte // the last message that was encoded
}

// capture makes the present tick the one that streams encode next.
func (e *encoder) capture() error {
	e.frame.Tick = e.sim.tick
	e.sim.world.Capture(e.frame)
	return e.Advance(e.frame, e.sim.interval)
}

// show puts in a stream the rows that the rules let a player, or the spectators, see.
func (e *encoder) show(stream *state.Stream, p proto.PlayerID) {
	rules := &e.sim.rules
	rules.View.Open(e.sim.world, stream, p, e.sim.tick)
	if rules.Narrow != nil {
		rules.Narrow()
	}
	rules.View.Close(e.sim.world)
}

// encode leaves a stream's next snapshot in e.message. It reports false if the stream is at rest.
func (e *encoder) encode(stream *state.Stream) (wire.FrameKind, bool) {
	message, kind := stream.Append(e.message[:0])
	e.message = message
	if kind == codec.SnapshotKeyframe {
		return wire.Keyframe, true
	}
	return wire.Delta, kind == codec.SnapshotDelta
}
