package room

import (
	"fmt"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// tapeKeyframeEvery bounds how much of the tape is kept, and decoded for a first
// spectator, before the moment that is shown.
const tapeKeyframeEvery = 2 * time.Second

// delay holds the spectators' view back. The view is recorded on a tape, as
// snapshots, which are small enough to keep for minutes and to checkpoint. While
// anyone watches, the tape is decoded and the state of that moment encoded again,
// so a newcomer's keyframe is as old as everybody's deltas.
type delay struct {
	ticks proto.Tick // zero without a delay

	recorder     state.Stream
	tape         queue // starts with a keyframe
	nextKeyframe proto.Tick
	scanned      uint32 // the last snapshot that is old enough to show

	decoder  *codec.Decoder
	decoded  uint32
	interval int
	encoder  *codec.Encoder
	played   bool
	playedAt proto.Tick
	parts    []int
}

func (d *delay) open(r *Room, ticks proto.Tick) {
	wire := r.game.schema.Wire
	*d = delay{ticks: ticks, decoder: codec.NewDecoder(wire), encoder: codec.NewEncoder(wire)}
	d.recorder.View = r.encoder.NewView(0)
}

// shown returns the tick that spectators have reached.
func (d *delay) shown(r *Room) proto.Tick { return r.tick - min(d.ticks, r.tick) }

// record adds the present to the tape, and drops what comes before the last
// keyframe that spectators have reached.
func (d *delay) record(r *Room) {
	if r.tick >= d.nextKeyframe {
		d.nextKeyframe = r.tick + proto.Tick(r.game.ticks(tapeKeyframeEvery))
		d.recorder.Reset()
	}
	r.look(&d.recorder, 0)
	if _, ok := r.encode(d.recorder.View); ok {
		d.tape.push(r.tick, r.message)
	}
	d.parts = r.encoder.PartBytes(d.parts[:0]) // the tape's bytes reach no viewer

	// A new tape shows its first moment until the delay is up.
	d.scanned = max(d.scanned, d.tape.dropped+1)
	for d.scanned < d.tape.last() && d.tape.tickOf(d.scanned+1) <= d.shown(r) {
		d.scanned++
		if _, message := d.tape.at(d.scanned); len(message) > 0 && message[0] == wire.DownKeyframe {
			d.tape.dropThrough(d.scanned - 1)
		}
	}
}

// play shows stream the state at shown. It reports false if there is nothing to
// encode, because that is no later than last time and nobody needs it again.
func (d *delay) play(r *Room, shown proto.Tick, stream *codec.View) (bool, error) {
	before := d.decoded
	for d.decoded = max(d.decoded, d.tape.dropped); d.decoded < d.scanned; d.decoded++ {
		_, message := d.tape.at(d.decoded + 1)
		header, err := d.decoder.Decode(message)
		if err != nil {
			return false, fmt.Errorf("play the spectators' delayed view: %w", err)
		}
		d.interval = header.Interval
	}
	frame := *d.decoder.Frame()
	if d.played && d.decoded == before {
		// The tape is at rest, has a gap, or has not begun to roll.
		if !slices.ContainsFunc(r.crowd.viewers, r.keyframeDue) && shown < d.playedAt+proto.Tick(d.interval) {
			return false, nil
		}
		frame.Tick = max(frame.Tick, shown)
	}
	frame.Tick = max(frame.Tick, d.playedAt)
	d.played, d.playedAt = true, frame.Tick
	if err := d.encoder.Advance(&frame, d.interval); err != nil {
		return false, err
	}
	for table := range frame.Tables {
		stream.ShowAll(table)
	}
	stream.Focus = d.recorder.Focus
	return true, nil
}

func (d *delay) addPartBytes(to []int) {
	if d.ticks > 0 {
		d.parts = d.encoder.PartBytes(d.parts[:0])
		for i, n := range d.parts {
			to[i] += n
		}
	}
}
