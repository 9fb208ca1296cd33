package roomd

import (
	"fmt"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/loop"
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
	// provingTime is how long a recovered room must run before the crash is no
	// longer held against it.
	provingTime = 500 * time.Millisecond
)

type checkpointTimes struct {
	last, next time.Duration
	journal    time.Duration // when it was last cut
	shown      bool          // a frame has gone out since then
	size       int           // of the last, to allocate once
	journaled  int           // bytes since the last
	failing    bool          // so that one fault is logged once
}

// record passes the journal to the saver, with a checkpoint if one is due.
func (r *room) record(now time.Duration) {
	u, c := &r.unsaved, &r.checkpoints
	needed, waiting := u.checkpointState()
	if waiting {
		return // the core keeps the journal that follows that checkpoint
	}
	var checkpoint []byte
	due := now >= c.next || needed && now-c.last >= checkpointRetry
	early := c.journaled > journalPerCheckpoint*max(c.size, 1<<10) && now-c.last >= earlyCheckpoint && !c.failing
	if (due || early) && r.worker.Store.Ready() == nil {
		if due {
			period := r.worker.flags.CheckpointEvery
			if c.last == 0 {
				period -= time.Duration(ident.Rand.Int64N(int64(period / 2))) // rooms that arrived together drift apart
			}
			c.next = now + period
		}
		c.last = now
		var err error
		if checkpoint, err = r.checkpoint(); err != nil {
			r.game.metrics.checkpointErrors.Inc()
			if !c.failing {
				r.log.Error("the room cannot be saved, and would not survive a move", "game", r.game.name, "error", err)
			}
		}
		c.failing = err != nil
	}

	every := journalEvery
	if !c.shown && c.journal-r.started >= provingTime {
		every = quietJournalEvery
	}
	if checkpoint == nil && !r.changed && now-c.journal < every {
		return
	}
	c.journal, c.shown = now, false
	u.mu.Lock()
	defer u.mu.Unlock()
	needed = u.needCheckpoint
	c.journaled -= len(u.journal)
	u.journal = r.core.AppendJournal(u.journal)
	c.journaled += len(u.journal)
	u.proven = now-r.started >= provingTime
	if checkpoint != nil {
		u.checkpoint, u.needCheckpoint, c.journaled = checkpoint, false, 0
	} else if u.needCheckpoint {
		u.journal = u.journal[:0] // Redis would not take it
	}
	if r.changed || checkpoint != nil && (due || needed) {
		u.seats, r.changed = r.listSeats(), false
		u.farewells, u.unanswered = append(u.farewells, u.unanswered...), nil
		if len(u.farewells) > 0 {
			loop.Wake(r.worker.saveNow)
		}
	}
}

func (r *room) checkpoint() ([]byte, error) {
	state, err := r.core.AppendCheckpoint(make([]byte, 0, r.checkpoints.size+r.checkpoints.size/8))
	if err != nil {
		return nil, err
	}
	if len(state) > maxCheckpoint {
		return nil, fmt.Errorf("its state is %d bytes, and the limit is %d", len(state), maxCheckpoint)
	}
	r.checkpoints.size = len(state)
	r.game.metrics.checkpointBytes.Observe(float64(len(state)))
	h := header{
		Timeline: r.timeline, Build: r.game.build, Away: map[string]time.Duration{},
		LastTick: r.worker.Clock.Wall().Add(r.slot.Due(r.round) - r.worker.Clock.Now()).UTC(),
	}
	for session, s := range r.seats {
		if s.away > 0 {
			h.Away[session] = s.away
		}
	}
	return sealCheckpoint(h, state)
}
