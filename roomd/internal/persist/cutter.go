// Package persist keeps a room saved, and brings it back. After each tick a Cutter says what
// there is to save, a Queue holds that until the worker's saver writes it to Redis, and
// on the next owner a Restorer rebuilds the room. None of them talks to Redis or reads a clock.
package persist

import (
	"fmt"
	"log/slog"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/roomd/internal/roster"
)

const (
	// maxCheckpoint is the size in bytes of the largest state that can be saved.
	maxCheckpoint = 32 << 20
	// journalEvery spaces the cuts of the journal, each of which hashes the state.
	journalEvery = 60 * time.Millisecond
	// quietJournalEvery spaces them while viewers are sent nothing. A crash then
	// undoes only ticks that nobody saw, and a room at rest costs Redis little.
	quietJournalEvery = 2 * time.Second
	// A checkpoint comes early once the journal is this many times its size, which
	// bounds a small game's memory in Redis, but not sooner than earlyCheckpoint.
	journalPerCheckpoint = 4
	earlyCheckpoint      = time.Second
	// checkpointRetry spaces the checkpoints that make up for a failed write.
	checkpointRetry = 250 * time.Millisecond
	// ProvingTime is how long a recovered room must run before the crash is no
	// longer held against it.
	ProvingTime = 500 * time.Millisecond
)

// Seats is the part of a roster that is saved.
type Seats interface {
	Changed() bool
	TakeUpdate() *roster.Update
}

// Ready is what a tick leaves to be saved. Most ticks leave nothing.
type Ready struct {
	// Journal is what the room consumed since the last cut, and is valid until the next.
	Journal []byte
	// Checkpoint is sealed, and is the state at the end of Journal. StateSize is the core's part of it.
	Checkpoint []byte
	StateSize  int
	Roster     *roster.Update
	// Stable is set once the room has run for ProvingTime.
	Stable bool
	// Err is why a checkpoint that was due could not be taken.
	Err error
}

// Cutter decides when to cut a room's journal and when to take a checkpoint. It
// belongs to the goroutine that drives the core, which sets the exported fields once.
type Cutter struct {
	Core   engine.Room
	Seats  Seats
	Header func() Header
	Log    *slog.Logger
	// Started is when the room came to this worker.
	Started time.Duration
	// Every is the time between checkpoints. The first such time is shorter by
	// Stagger, so that rooms that arrived together drift apart.
	Every, Stagger time.Duration

	journal []byte
	lastCut time.Duration
	shown   bool // a frame has gone out since lastCut

	lastCheckpoint, nextCheckpoint time.Duration
	stateSize                      int  // of the last checkpoint
	journaled                      int  // bytes since the last checkpoint
	failing                        bool // the last checkpoint could not be taken
}

// NoteFrame records that a viewer has been shown something, which a crash should not undo.
func (c *Cutter) NoteFrame() { c.shown = true }

// Step returns what to save after a tick, given the state of the room's Queue. While Redis
// is down it takes no checkpoints, which cost much and could not be stored.
func (c *Cutter) Step(now time.Duration, queue State, redisUp bool) (ready Ready) {
	if queue == CheckpointWaiting {
		return ready // the core keeps the journal that follows that checkpoint
	}
	due := now >= c.nextCheckpoint || queue == NeedsCheckpoint && now-c.lastCheckpoint >= checkpointRetry
	early := c.journaled > journalPerCheckpoint*max(c.stateSize, 1<<10) && now-c.lastCheckpoint >= earlyCheckpoint && !c.failing
	if redisUp && (due || early) {
		if due {
			c.nextCheckpoint = now + c.Every - c.Stagger
			c.Stagger = 0
		}
		c.lastCheckpoint = now
		ready = c.checkpoint()
		if ready.Err != nil && !c.failing {
			c.Log.Error("the room cannot be saved, and would not survive a move", "error", ready.Err)
		}
		c.failing = ready.Err != nil
	}

	every := journalEvery
	if !c.shown && c.lastCut-c.Started >= ProvingTime {
		every = quietJournalEvery
	}
	if ready.Checkpoint != nil || c.Seats.Changed() || now-c.lastCut >= every {
		// A checkpoint that is due repairs Redis's seats as well. An early one need not.
		c.cut(now, &ready, c.Seats.Changed() || ready.Checkpoint != nil && due)
	}
	return ready
}

// Final returns all that a planned move needs, unless its Err is set.
func (c *Cutter) Final(now time.Duration) Ready {
	ready := c.checkpoint()
	if ready.Err == nil {
		c.cut(now, &ready, true)
	}
	return ready
}

func (c *Cutter) cut(now time.Duration, ready *Ready, withRoster bool) {
	c.lastCut = now
	c.shown = false
	c.journal = c.Core.AppendJournal(c.journal[:0])
	if ready.Checkpoint == nil {
		c.journaled += len(c.journal)
	}
	ready.Journal = c.journal
	ready.Stable = now-c.Started >= ProvingTime
	if withRoster {
		ready.Roster = c.Seats.TakeUpdate()
	}
}

func (c *Cutter) checkpoint() Ready {
	state, err := c.Core.AppendCheckpoint(make([]byte, 0, c.stateSize+c.stateSize/8))
	if err != nil {
		return Ready{Err: err}
	}
	if len(state) > maxCheckpoint {
		return Ready{Err: fmt.Errorf("its state is %d bytes, and the limit is %d", len(state), maxCheckpoint)}
	}
	c.stateSize = len(state)
	c.journaled = 0
	sealed, err := sealCheckpoint(c.Header(), state)
	return Ready{Checkpoint: sealed, StateSize: len(state), Err: err}
}
