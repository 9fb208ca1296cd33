package room

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/wire/codec"
)

const (
	// bankTime is how long a player may be silent and still catch up. It outlasts
	// a planned move.
	bankTime = 200 * time.Millisecond
	// maxInputAge is how long an input may wait, and how far behind its sender's
	// newest it may be.
	maxInputAge = 250 * time.Millisecond
	// A queue that holds more than backlogInputs after every tick of backlogTime
	// is lag rather than a margin for jitter.
	backlogTime   = 400 * time.Millisecond
	backlogInputs = 2
	// After more fillers in a row than this, the client has lost its place in time.
	briefSilence = 2
)

// inputQueue paces one player. Each tick earns a credit and each step spends one,
// filler or not, so a player moves neither faster nor slower than the clock.
type inputQueue struct {
	// Saved.
	taken   uint32       // the number of the last input that was applied or dropped
	held    codec.Record // the last one applied
	credits int
	fillers int // since the last input

	// waiting is oldest first. Past its length it keeps records to use again.
	waiting   []queuedInput
	journaled uint32 // the number of the last input that this copy of the room applied
	backlog   int    // ticks in a row that ended with too many waiting
	// lead is the least number of ticks by which an input came before its turn,
	// among those since the last snapshot that had any.
	lead      float64
	leadFresh bool
}

type queuedInput struct {
	codec.Input
	arrived time.Duration
}

func (g *Game) newInputQueue() inputQueue {
	return inputQueue{held: g.schema.Wire.Input.NewRecord()}
}

// pop returns the oldest input, which is valid until the next one is received.
func (q *inputQueue) pop() queuedInput {
	in := q.waiting[0]
	last := copy(q.waiting, q.waiting[1:])
	q.waiting[last] = in
	q.waiting, q.taken = q.waiting[:last], in.Number
	return in
}

func (r *Room) dropInput(q *inputQueue) {
	q.pop()
	r.report.InputsDropped++
}

func (r *Room) receiveInput(p *player, message []byte, now time.Duration) error {
	err := r.game.schema.Wire.DecodeInput(message, &r.input)
	if errors.Is(err, codec.ErrStale) {
		return nil
	}
	q := &p.inputs
	newest := q.taken
	if len(q.waiting) > 0 {
		newest = q.waiting[len(q.waiting)-1].Number
	}
	if err != nil || r.input.Number <= newest || r.rules.Apply == nil {
		return err
	}
	if len(q.waiting) == r.game.maxWaiting {
		r.dropInput(q)
	}
	q.waiting = slices.Grow(q.waiting, 1)[:len(q.waiting)+1]
	slot := &q.waiting[len(q.waiting)-1]
	slot.Input, r.input, slot.arrived = r.input, slot.Input, now
	return nil
}

// applyInputs runs the steps that a player is due in this tick.
func (r *Room) applyInputs(p *player) {
	q := &p.inputs
	q.credits++
	for len(q.waiting) > 0 && r.now-q.waiting[0].arrived > max(maxInputAge, 2*r.game.period) {
		r.dropInput(q)
	}
	// A client that starts, or starts again, sends at the pace of the clock. If its
	// bank stayed full, the first late input would bring a filler and a correction.
	switch {
	case len(q.waiting) > 0 && q.taken == 0:
		q.credits = min(q.credits, len(q.waiting))
	case len(q.waiting) > 0 && q.fillers > briefSilence:
		for q.credits > len(q.waiting) {
			r.fill(p)
		}
	case len(q.waiting) == 0 && q.credits > r.game.ticks(bankTime):
		r.fill(p)
	}
	for len(q.waiting) > 0 && q.credits > 0 {
		in := q.pop()
		wait := max(r.now-in.arrived, 0)
		in.Seen = r.clampSeen(p, in.Seen, wait)
		q.credits--
		if lead := float64(wait)/float64(r.game.period) - float64(q.credits); !q.leadFresh || lead < q.lead {
			q.lead, q.leadFresh = lead, true
		}
		r.apply(p, in.Input)
		r.report.InputsApplied++
	}
	if q.backlog++; len(q.waiting) <= backlogInputs {
		q.backlog = 0
	}
	for q.backlog >= r.game.ticks(backlogTime) && len(q.waiting) > 1 {
		r.dropInput(q)
	}
}

func (r *Room) apply(p *player, in codec.Input) {
	changed := !slices.Equal(p.inputs.held, in.Record)
	r.journalInput(p, in, changed)
	p.inputs.taken, p.inputs.fillers = in.Number, 0
	if changed {
		p.active = r.tick
	}
	copy(p.inputs.held, in.Record)
	r.game.schema.Input.Load(r.rules.Input, in.Record)
	r.rules.Apply(p.ID, in.Seen, false)
	r.world.RoundOwned(p.ID)
}

func (r *Room) fill(p *player) {
	r.journal.action(actionFiller, p.ID)
	p.inputs.credits = max(p.inputs.credits-1, 0)
	p.inputs.fillers = min(p.inputs.fillers+1, briefSilence+1)
	r.game.schema.Input.LoadHeld(r.rules.Input, p.inputs.held)
	r.rules.Apply(p.ID, float64(r.tick-1), true)
	r.world.RoundOwned(p.ID)
}

// clampSeen bounds the tick that a client claims to have seen. The result lies on
// the wire's grid of 1/256 tick, so the journal holds it exactly.
func (r *Room) clampSeen(p *player, seen float64, wait time.Duration) float64 {
	newest := float64(r.tick - 1)
	if p.viewer == nil || !p.viewer.measured {
		return newest
	}
	reach := min(p.viewer.roundTrip+r.longestInterpolation()+wait, r.game.spec.MaxRewind)
	oldest := float64(r.tick) - math.Floor(reach.Seconds()*float64(r.game.spec.Info.TickRate)*256)/256
	return min(max(seen, oldest), newest)
}

// longestInterpolation is the furthest behind its newest snapshot that the SDK
// draws at this send rate: 1.3 intervals within 45 to 130 ms, and its greatest
// margin for jitter.
func (r *Room) longestInterpolation() time.Duration {
	const ms = time.Millisecond
	return min(max(time.Duration(r.interval)*r.game.period*13/10, 45*ms), 130*ms) + 100*ms
}
