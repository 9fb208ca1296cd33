package gametest

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/room"
)

// copy returns a room restored from a checkpoint, which it leaves in r.buffer.
func (r *Room[W, I]) copy(g engine.Game) *room.Room {
	r.tb.Helper()
	r.core.Edited()
	r.core.AppendJournal(r.buffer[:0])
	var err error
	r.buffer, err = r.core.AppendCheckpoint(r.buffer[:0])
	r.check(err)
	restored, err := g.Restore(r.buffer)
	r.check(err)
	return restored.(*room.Room)
}

// twinned takes a step that runs the rules, and has the twin replay it.
func (r *Room[W, I]) twinned(step func()) {
	if !r.config.Twin {
		r.core.Edited()
		step()
		if r.Tick()%journalEvery == 0 {
			r.buffer = r.core.AppendJournal(r.buffer[:0])
		}
		return
	}
	r.tb.Helper()
	twin := r.copy(r.game)
	if diff := r.core.Diff(twin); diff != "" {
		r.tb.Fatalf("gametest: after tick %d the room and its restored checkpoint differ: %s\n"+
			"Derive must change only derived fields, and UnmarshalBinary must undo MarshalBinary.", r.Tick(), diff)
	}
	step()
	r.buffer = r.core.AppendJournal(r.buffer[:0])
	var err error
	onAnotherDay(r.tb, func() { _, err = twin.Replay(r.buffer) })
	r.check(err)
	if diff := r.core.Diff(twin); diff != "" {
		r.tb.Fatalf("gametest: in tick %d the room and its twin differ: %s\n"+
			"Look for state in a derived field or a global, a loop over a map, time.Now, a random source other than Room.Rand, or a View that changes the state.", r.Tick(), diff)
	}
}

// journalEvery is about how often a worker takes the journal, in ticks.
const journalEvery = 4

// onAnotherDay runs f in a synctest bubble, whose clock starts in the year 2000.
// It cannot from a benchmark, or from within another bubble.
func onAnotherDay(tb testing.TB, f func()) {
	if t, ok := tb.(*testing.T); ok && time.Now().Year() > 2020 {
		synctest.Test(t, func(*testing.T) { f() })
	} else {
		f()
	}
}
