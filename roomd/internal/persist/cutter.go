// Package persist keeps a room saved, and brings it back. After each tick a Cutter says what
// there is to save, a Queue holds that until the worker's saver writes it to Redis, and a Feed
// gives it to witnesses meanwhile. On the next owner a Restorer rebuilds the room from Redis, and
// a Recovery adds what the witnesses hold. None of them does I/O or reads a clock.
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
	// quietJournalEvery spaces the cuts of the journal while viewers are sent nothing. A crash
	// then undoes only ticks that nobody saw, and a room at rest costs Redis little.
	quietJournalEvery = 2 * time.Second
	// A checkpoint comes early once the journal is this many times its size, which
	// bounds a small game's memory in Redis, but not sooner than earlyCheckpoint.
	journalPerCheckpoint = 4
	earlyCheckpoint      = time.Second
	// checkpointRetry spaces the checkpoints that make up for a failed write.
	checkpointRetry = 250 * time.Millisecond
	// A room whose checkpoints fail tries again ever less often, down to once in slowestRetry. Its journal
	// stands in for them until it is as long or as large as this, and after that only its seats are saved.
	slowestRetry   = time.Minute
	longestJournal = 5 * time.Minute
	largestJournal = 8 << 20
	// slowestRepair is the longest that a Cluster's directory goes without a room's roster.
	slowestRepair = 5 * time.Minute
	// TrialTime is how long a room must run on another release before that is trusted with it.
	TrialTime = 30 * time.Second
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
	// Journal is what the room consumed since the last Ready, up to Position. It is valid until the next cut.
	Journal  []byte
	Position uint64
	// Checkpoint is sealed, and is the state at the end of Journal. StateSize is the core's part of it.
	Checkpoint []byte
	StateSize  int
	Roster     *roster.Update
	// Stable is set once the room has run for ProvingTime.
	Stable bool
	// Trial comes with a checkpoint, and is the Cutter's.
	Trial bool
	// SeatsOnly means that the room's state can no longer be kept.
	SeatsOnly bool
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
	// OnCut is given each piece of journal as it is cut. The piece may be empty.
	OnCut func(now time.Duration, piece []byte)
	// Unsettled is set on a Cluster, whose directory hears only of writes with a roster. A checkpoint
	// then comes with one only if the directory has something to learn, or Unsettled returns true.
	Unsettled func() bool
	// Started is when the room came to this worker.
	Started time.Duration
	// Every is the time between checkpoints. The first such time is shorter by
	// Stagger, so that rooms that arrived together drift apart.
	Every, Stagger time.Duration
	// Trial starts as the claim's, and Step clears it after TrialTime, if checkpoints can be taken.
	Trial bool
	// Journal is what has been cut and not yet put in a Ready, and Journaled counts the
	// bytes since the last checkpoint. Both start with what the room was restored from.
	Journal   []byte
	Journaled int

	// passed is how much of Journal has gone to OnCut. So the first piece has all that Redis lacks.
	passed    int
	lastReady time.Duration

	// lastRepair is when a checkpoint last came with a roster, and repairedOnTrial what Trial was then.
	lastRepair      time.Duration
	repairedOnTrial bool

	lastCheckpoint, nextCheckpoint time.Duration
	stateSize                      int           // of the last checkpoint
	failures                       int           // checkpoints in a row that could not be taken
	failingSince                   time.Duration // the first of those
}

// Cut ends the journal's current piece. Whatever rests on it may then leave the room.
func (c *Cutter) Cut(now time.Duration) {
	c.Journal = c.Core.AppendJournal(c.Journal)
	c.OnCut(now, c.Journal[c.passed:])
	c.passed = len(c.Journal)
}

// Repair makes a checkpoint with the roster due.
func (c *Cutter) Repair(now time.Duration) { c.nextCheckpoint, c.lastRepair = now, 0 }

// Failing reports whether the last checkpoint could not be taken.
func (c *Cutter) Failing() bool { return c.failures > 0 }

// Step returns what to save after a tick, given the state of the room's Queue. While Redis
// is down it takes no checkpoints, which cost much and could not be stored.
func (c *Cutter) Step(now time.Duration, queue State, redisUp bool) (ready Ready) {
	if queue == CheckpointWaiting {
		return ready // what follows that checkpoint stays here
	}
	if c.Trial && now-c.Started >= TrialTime && !c.Failing() {
		c.Trial = false
		c.nextCheckpoint = now
	}
	repairs := queue == NeedsCheckpoint && now-c.lastCheckpoint >= checkpointRetry
	due := redisUp && (now >= c.nextCheckpoint || repairs && !c.Failing())
	early := redisUp && c.Journaled > journalPerCheckpoint*max(c.stateSize, 1<<10) && now-c.lastCheckpoint >= earlyCheckpoint && !c.Failing()
	if due || early {
		ready = c.checkpoint(now, due)
	}
	ready.SeatsOnly = c.Failing() && (queue != Appending || now-c.failingSince > longestJournal || c.Journaled > largestJournal)

	justProven := c.lastReady-c.Started < ProvingTime && now-c.Started >= ProvingTime
	if len(c.Journal) > 0 || due || early || justProven || c.Seats.Changed() || now-c.lastReady >= quietJournalEvery {
		// A checkpoint that is due repairs Redis's seats as well. An early one need not.
		c.fill(now, &ready, c.Seats.Changed() || due && c.repairsSeats(now, queue) || justProven && c.Unsettled != nil)
	}
	return ready
}

func (c *Cutter) repairsSeats(now time.Duration, queue State) bool {
	return c.Unsettled == nil || c.Unsettled() || queue != Appending || c.Trial != c.repairedOnTrial || c.lastRepair == 0 || now-c.lastRepair >= slowestRepair
}

// Whole returns a checkpoint with the roster, as an epoch's first write and its last need.
// If the checkpoint cannot be taken, Err is set and the rest is there.
func (c *Cutter) Whole(now time.Duration) Ready {
	ready := c.checkpoint(now, true)
	c.fill(now, &ready, true)
	return ready
}

func (c *Cutter) fill(now time.Duration, ready *Ready, withRoster bool) {
	c.Cut(now)
	c.lastReady = now
	if ready.Checkpoint == nil {
		c.Journaled += len(c.Journal)
	}
	ready.Journal, c.Journal = c.Journal, c.Journal[:0]
	c.passed = 0
	ready.Position = c.Core.Position()
	ready.Stable = now-c.Started >= ProvingTime
	if withRoster {
		ready.Roster = c.Seats.TakeUpdate()
	}
	if withRoster && ready.Checkpoint != nil {
		c.lastRepair, c.repairedOnTrial = now, c.Trial
	}
}

// checkpoint takes one. A regular one also sets the time of the next.
func (c *Cutter) checkpoint(now time.Duration, regular bool) Ready {
	c.lastCheckpoint = now
	if regular {
		c.nextCheckpoint = now + c.Every - c.Stagger
		c.Stagger = 0
	}
	sealed, err := beginCheckpoint(c.Header(), c.stateSize+c.stateSize/8)
	if err != nil {
		return Ready{Err: err}
	}
	size := -len(sealed)
	sealed, err = c.Core.AppendCheckpoint(sealed)
	if size += len(sealed); err == nil && size > maxCheckpoint {
		err = fmt.Errorf("its state is %d bytes, and the limit is %d", size, maxCheckpoint)
	}
	if err != nil {
		c.backOff(now, err)
		return Ready{Err: err}
	}
	c.failures = 0
	c.stateSize = size
	c.Journaled = 0
	return Ready{Checkpoint: endSeal(sealed, 0), StateSize: size, Trial: c.Trial}
}

func (c *Cutter) backOff(now time.Duration, err error) {
	if !c.Failing() {
		c.failingSince = now
		c.Log.Error("the room's state cannot be saved, and soon would not survive a move or a crash", "error", err)
	}
	c.nextCheckpoint = now + max(min(c.Every<<min(c.failures, 10), slowestRetry), c.Every)
	c.failures++
}
