package persist

import (
	"encoding/json"
	"slices"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/roomd/internal/roster"
)

// Break is why a room cannot go on in its timeline. It is a metric's label.
type Break string

// The breaks.
const (
	Unbroken     Break = ""
	TailLost     Break = "tail_lost"     // no witness had all that viewers may have seen
	Unconfirmed  Break = "unconfirmed"   // a gateway did not say what its viewers had seen
	OtherRelease Break = "other_release" // other rules replayed the journal
	Diverged     Break = "diverged"      // the same rules came to another state
	Forked       Break = "forked"        // after the room had gone on, a gateway turned out to have shown more
)

// Recovery brings a room that was restored after a crash up to what its viewers saw. It
// takes the answers of witnesses and gateways, in any order and any number of times.
type Recovery struct {
	From *Restorer
	// Release and Build are this worker's.
	Release, Build string

	// Journal is what was replayed beyond Redis's.
	Journal []byte

	tail     *bus.Tail // the furthest that has a current summary
	summary  Summary
	furthest bus.Point // that any witness or gateway has named
	answered []bus.Peer
}

func (r *Recovery) note(p bus.Point) {
	if p.After(r.furthest) {
		r.furthest = p
	}
}

// Recalled takes a witness's tail, and replays it. It runs the game's code.
func (r *Recovery) Recalled(data []byte) {
	var tail bus.Tail
	var summary Summary
	if json.Unmarshal(data, &tail) != nil || tail.Epoch < r.From.Header.Epoch {
		return
	}
	summarized := json.Unmarshal(tail.Summary, &summary) == nil
	end := bus.Point{Epoch: tail.Epoch, Position: tail.Position}
	r.note(end)
	if summarized && summary.Timeline != r.From.Header.Timeline {
		return
	}
	for _, piece := range tail.Journal {
		r.From.Progress()
		before := r.From.Core.Position()
		if r.From.replay(piece) == nil && r.From.Core.Position() > before {
			r.Journal = append(r.Journal, piece...)
		}
	}
	if summarized && !tail.Stale && end == r.furthest {
		r.tail, r.summary = &tail, summary
	}
}

// Shown takes a gateway's answer: it has forwarded nothing beyond that, and will not.
func (r *Recovery) Shown(gateway bus.Peer, epoch, position uint64) {
	r.answered = append(r.answered, gateway)
	r.note(bus.Point{Epoch: epoch, Position: position})
}

// reached reports whether the core has all that the last owner is known to have let out. Redis may
// have more, from an owner that lost only the bus, or from a later one that told witnesses nothing.
func (r *Recovery) reached() bool {
	position := r.From.Core.Position()
	return r.tail != nil && r.furthest.Epoch == r.tail.Epoch && position >= r.furthest.Position &&
		(position == r.tail.Position || r.From.Header.Epoch != 0)
}

// Point returns how far the core has come, if nothing stands against its timeline.
func (r *Recovery) Point() bus.Point {
	return bus.Point{Epoch: r.furthest.Epoch, Position: r.From.Core.Position()}
}

// Break returns what stands against going on in the same timeline, and whether more answers could mend that.
func (r *Recovery) Break() (why Break, mayMend bool) {
	switch {
	case !r.reached():
		return TailLost, true
	case slices.ContainsFunc(r.summary.Gateways, func(g bus.Peer) bool { return !slices.Contains(r.answered, g) }):
		return Unconfirmed, true
	case r.summary.Release != r.Release || r.summary.Build != r.Build:
		return OtherRelease, false
	case r.From.Diverged > 0:
		return Diverged, false
	}
	return Unbroken, false
}

// Memory returns what the last owner's roster knew, if the core has all that it rests on. Another witness's
// journal must not have gone further, since neither Redis's seats nor this memory would know what happened there.
func (r *Recovery) Memory() roster.Memory {
	if position := r.From.Core.Position(); r.tail == nil || position < r.tail.Position || position > r.tail.Position && len(r.Journal) > 0 {
		return roster.Memory{}
	}
	return r.summary.Roster
}
