package room

import (
	"fmt"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// Emit implements engine.Room.
func (r *Room) Emit(out engine.Sink) (*engine.Report, error) {
	if r.due {
		r.due = false
		if err := r.snapshot(out); err != nil {
			return nil, fmt.Errorf("snapshot of tick %d: %w", r.tick, err)
		}
	}
	// Two reports take turns, so that one can fill while the caller reads the other.
	r.report, r.reported = engine.Report{
		Kicked: r.reported.Kicked[:0], Overflowed: r.reported.Overflowed[:0], PartBytes: r.reported.PartBytes[:0],
	}, r.report
	r.reported.PartBytes = r.encoder.PartBytes(r.reported.PartBytes)
	r.crowd.delay.addPartBytes(r.reported.PartBytes)
	r.reported.Ended, r.reported.Result, r.reported.Warnings = r.ended, r.result, r.world.Warnings.Take()
	return &r.reported, nil
}

// snapshot sends every viewer the present tick, and then its events, so that an
// event never speaks of a row that has not arrived.
func (r *Room) snapshot(out engine.Sink) error {
	if len(r.viewers) > 0 || r.crowd.delay.ticks > 0 {
		if err := r.capture(); err != nil {
			return err
		}
	}
	if err := r.crowd.emit(r, out); err != nil {
		return err
	}
	for _, p := range r.players {
		if v := p.viewer; v != nil {
			r.emitSnapshot(v, out)
			r.emitEvents(v, &p.events, p.events.last(), out)
			r.ackCommands(v, out)
		}
	}
	return nil
}

func (r *Room) capture() error {
	r.frame.Tick = r.tick
	r.world.Capture(r.frame)
	return r.encoder.Advance(r.frame, r.interval)
}

func (r *Room) emitSnapshot(v *viewer, out engine.Sink) {
	if r.keyframeDue(v) {
		r.grantKeyframe(v)
		v.stream.Reset()
	}
	q := &v.player.inputs
	v.stream.Input, v.stream.Lead, q.leadFresh = q.taken, q.lead, false
	v.stream.Budget = r.game.spec.Budget
	r.look(&v.stream, v.player.ID)
	if kind, ok := r.encode(v.stream.View); ok {
		v.number++
		out.Frame(v.id, kind, v.number, r.message)
	}
}

// look shows a stream what the rules let a player, or the spectators, see.
func (r *Room) look(stream *state.Stream, p proto.PlayerID) {
	r.rules.View.Open(r.world, stream, p, r.tick)
	if r.rules.Look != nil {
		r.rules.Look()
	}
	r.rules.View.Close(r.world)
}

// encode leaves a stream's next snapshot in r.message, unless it is at rest.
func (r *Room) encode(stream *codec.View) (wire.FrameKind, bool) {
	message, kind := stream.Append(r.message[:0])
	r.message = message
	if kind == codec.SnapshotKeyframe {
		return wire.Keyframe, true
	}
	return wire.Delta, kind == codec.SnapshotDelta
}
