package room

import (
	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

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
