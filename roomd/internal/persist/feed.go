package persist

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/roomd/internal/roster"
)

// summaryEvery is how often an unchanged summary is sent again, for a witness that has just started.
const summaryEvery = time.Second

// Summary is what a new owner needs to know beside the journal.
type Summary struct {
	Timeline string `json:"timeline"`
	Release  string `json:"release"`
	Build    string `json:"build"`
	// Gateways are all whose viewers may have seen more than Redis has.
	Gateways []bus.Peer    `json:"gateways"`
	Roster   roster.Memory `json:"roster"`
}

// Remembering is the part of a roster that witnesses hear of.
type Remembering interface {
	Revision() uint64
	Acknowledged() uint64
	Remember(since time.Duration) roster.Memory
}

// Feed tells witnesses what Redis has yet to hear of a room. It belongs to the
// goroutine that drives the core, which sets the exported fields once.
type Feed struct {
	// Summary is filled in with the gateways and the roster.
	Summary Summary
	Roster  Remembering
	Send    func(position uint64, item bus.Item)

	gateways []gateway
	position uint64 // at the end of the last piece

	// These describe the last summary. A new version is a change that a new owner must not miss.
	version, revision, acknowledged uint64
	text                            []byte
	summarizedAt                    time.Duration
	newGateway                      bool
}

// gateway is when a gateway was last sent anything, and on what position that rested.
type gateway struct {
	peer     bus.Peer
	at       time.Duration
	position uint64
}

// Position returns the end of the last piece.
func (f *Feed) Position() uint64 { return f.position }

// Showing notes that something which rests on a position is about to go to a gateway.
// It reports whether the journal must be cut first.
func (f *Feed) Showing(now time.Duration, to bus.Peer, position uint64) bool {
	i := slices.IndexFunc(f.gateways, func(g gateway) bool { return g.peer == to })
	if i < 0 {
		i, f.gateways, f.newGateway = len(f.gateways), append(f.gateways, gateway{}), true
	}
	f.gateways[i] = gateway{to, now, position}
	return position != f.position || f.changed()
}

func (f *Feed) changed() bool {
	return f.version == 0 || f.newGateway || f.Roster.Revision() != f.revision
}

// Put sends a piece of journal that ends at a position, after a summary if one is due.
func (f *Feed) Put(now time.Duration, piece []byte, position uint64, saved Progress) {
	f.position = position
	if changed := f.changed(); changed || now-f.summarizedAt >= summaryEvery {
		f.summarize(now, saved, changed)
	} else if len(piece) == 0 {
		return
	}
	f.Send(position, bus.Item{Kind: bus.Journal, Stream: f.version, Number: saved.Position, Data: piece})
}

func (f *Feed) summarize(now time.Duration, saved Progress, changed bool) {
	if changed {
		f.version++
	}
	listed, acknowledged := len(f.gateways), f.Roster.Acknowledged()
	f.gateways = slices.DeleteFunc(f.gateways, func(g gateway) bool { return now-g.at >= summaryEvery && g.position <= saved.Position })
	if changed || len(f.gateways) != listed || acknowledged != f.acknowledged {
		f.text = f.encode(saved)
	}
	f.revision, f.acknowledged, f.summarizedAt, f.newGateway = f.Roster.Revision(), acknowledged, now, false
	f.Send(f.position, bus.Item{Kind: bus.Summary, Stream: f.version, Data: f.text})
}

func (f *Feed) encode(saved Progress) []byte {
	summary := f.Summary
	for _, g := range f.gateways {
		summary.Gateways = append(summary.Gateways, g.peer)
	}
	// A departure may wait behind a checkpoint before it is queued.
	summary.Roster = f.Roster.Remember(saved.At - time.Second)
	text, _ := json.Marshal(summary) // cannot fail
	return text
}
