package room

import (
	"fmt"
	"math"
	"time"

	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// delayKeyframeEvery bounds how many snapshots are kept, and decoded for a first
// spectator, before the moment that is shown.
const delayKeyframeEvery = 2 * time.Second

// delay holds the spectators' view back. It stores that view as snapshots, which are
// small enough to keep for minutes and to checkpoint. While anyone watches, it decodes
// them and encodes the state of that moment again, so a newcomer's keyframe is as old
// as everybody's deltas.
type delay struct {
	ticks proto.Tick // zero without a delay

	// Storing the present.
	present      state.Stream
	snapshots    queue // starts with a keyframe
	nextKeyframe proto.Tick
	reached      uint32 // the last snapshot that is old enough to show

	// Playing the past.
	decoder  *codec.Decoder
	decoded  uint32 // the last snapshot that the decoder has had
	interval int
	encoder  *codec.Encoder
	played   bool
	playedAt proto.Tick

	parts []int // scratch
}

func newDelay(present *encoder, ticks proto.Tick) delay {
	schema := present.sim.game.schema.Wire
	return delay{ticks: ticks, present: state.Stream{View: present.NewView(0)}, decoder: codec.NewDecoder(schema), encoder: codec.NewEncoder(schema)}
}

// shown returns the tick that spectators have reached when the room is at now.
func (d *delay) shown(now proto.Tick) proto.Tick { return now - min(d.ticks, now) }

// store adds the tick that e has captured, and drops what comes before the last
// keyframe that spectators have reached.
func (d *delay) store(e *encoder) {
	now := e.sim.tick
	if now >= d.nextKeyframe {
		d.nextKeyframe = now + proto.Tick(e.sim.game.ticks(delayKeyframeEvery))
		d.present.Reset()
	}
	e.show(&d.present, 0)
	if _, ok := e.encode(&d.present); ok {
		d.snapshots.push(now, e.message)
	}
	d.parts = e.PartBytes(d.parts[:0]) // these bytes reach no viewer, so they are not reported

	// A new room shows its first moment until the delay is up.
	d.reached = max(d.reached, d.snapshots.dropped+1)
	for d.reached < d.snapshots.last() && d.snapshots.tickOf(d.reached+1) <= d.shown(now) {
		d.reached++
		if message := d.snapshots.at(d.reached); len(message) > 0 && message[0] == wire.DownKeyframe {
			d.snapshots.dropThrough(d.reached - 1)
		}
	}
}

// play shows stream the state that spectators have reached. It reports false if there
// is nothing to encode, because that is no later than last time and no keyframe is due.
func (d *delay) play(now proto.Tick, stream *codec.View, keyframeDue bool) (bool, error) {
	before := d.decoded
	for d.decoded = max(d.decoded, d.snapshots.dropped); d.decoded < d.reached; d.decoded++ {
		header, err := d.decoder.Decode(d.snapshots.at(d.decoded + 1))
		if err != nil {
			return false, fmt.Errorf("play the spectators' delayed view: %w", err)
		}
		d.interval = header.Interval
	}
	frame := *d.decoder.Frame()
	if d.played && d.decoded == before {
		// The room was at rest, or some ticks were not stored, or the delay is not yet up.
		if !keyframeDue && d.shown(now) < d.playedAt+proto.Tick(d.interval) {
			return false, nil
		}
		frame.Tick = max(frame.Tick, d.shown(now))
	}
	frame.Tick = max(frame.Tick, d.playedAt)
	d.played = true
	d.playedAt = frame.Tick
	if err := d.encoder.Advance(&frame, d.interval); err != nil {
		return false, err
	}
	for table := range frame.Tables {
		stream.ShowAll(table)
	}
	for tilemap := range frame.Tilemaps {
		stream.ShowTiles(tilemap, 0, 0, math.Inf(1))
	}
	stream.Focus = d.present.Focus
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
