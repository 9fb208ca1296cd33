package persist

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/proto"
)

// Origin is how a room came to a worker. It is a metric's label.
type Origin string

// The origins.
const (
	Created   Origin = "created"
	Moved     Origin = "moved"
	Recovered Origin = "recovered"
	FellBack  Origin = "fell_back" // to the checkpoint before the last
	Returned  Origin = "returned"  // from a release that failed it
	Woken     Origin = "woken"     // which its owner says in place of another
)

// ErrNeedsPrevious asks the caller to load the checkpoint before the last, and call FromPrevious.
var ErrNeedsPrevious = errors.New("the latest checkpoint is missing or unusable")

// Restorer builds a room's core from what Redis holds. Its methods run the game's
// code, which may panic or hang, so the caller does the loading in between.
type Restorer struct {
	Game  engine.Game
	Claim store.Claim
	// Setup is for a room that was never saved.
	Setup engine.Setup
	Log   *slog.Logger
	// Progress is called for each chunk of journal, so that a long replay does not look like a hang.
	Progress func()

	// The results. Core is set before the replay, so that it can be closed after a panic.
	Core   engine.Room
	Origin Origin
	Header Header
	// HeaderTick is the tick of the checkpoint.
	HeaderTick proto.Tick
	Diverged   int // ticks whose replay differed from the recorded play
	// Whole means that all of Redis's journal was replayed, and JournalBytes is its size.
	Whole        bool
	JournalBytes int

	latest store.Saved
	damage error // what is wrong with latest
}

// FromLatest restores the room from its latest checkpoint and journal, or makes a new one.
func (r *Restorer) FromLatest(latest store.Saved) error {
	r.latest = latest
	if latest.Checkpoint != nil {
		r.Origin = Recovered
		if r.Claim.Moved {
			r.Origin = Moved
		}
		r.damage = r.restore(latest.Checkpoint, latest.Journal)
		if r.damage == nil {
			return nil
		}
		r.Log.Error("the latest checkpoint is unusable", "game", r.Claim.Game, "error", r.damage)
	}
	if r.Claim.Crashes > 0 || r.Claim.Moved {
		return ErrNeedsPrevious
	}
	return r.FromPrevious(store.Saved{})
}

// FromKept restores the state from before a trial, and replays all that the room has consumed
// since. So nothing that the failed release did to the state survives. It reports whether it did,
// and does not if an owner has saved the room since.
func (r *Restorer) FromKept(kept, latest store.Saved) bool {
	header, _, err := unsealCheckpoint(latest.Checkpoint)
	if err != nil || header.Epoch > r.Claim.FailedEpoch || r.restore(kept.Checkpoint, append(kept.Journal, latest.Journal...)) != nil || !r.Whole {
		return false
	}
	r.Origin = Returned
	r.Header = header
	return r.Core.Position() >= header.Position
}

// FromPrevious falls back to the checkpoint before the last, and replays both journals.
// A room that has no checkpoint at all starts anew, but one with a damaged checkpoint never does.
func (r *Restorer) FromPrevious(previous store.Saved) (err error) {
	switch {
	case previous.Checkpoint != nil:
		r.Origin = FellBack
		return r.restore(previous.Checkpoint, append(previous.Journal, r.latest.Journal...))
	case r.damage != nil:
		return r.damage
	}
	r.Origin = Created
	r.Core, err = r.Game.NewRoom(r.Setup)
	return err
}

// restore applies a checkpoint whole or not at all, and then as much of the journal as is sound.
func (r *Restorer) restore(checkpoint []byte, journal [][]byte) error {
	header, state, err := unsealCheckpoint(checkpoint)
	if err != nil {
		return fmt.Errorf("the checkpoint is damaged: %w", err)
	}
	core, err := r.Game.Restore(state)
	if err != nil {
		return err
	}
	r.Core = core
	r.Header, r.HeaderTick = header, core.Tick()
	r.Diverged, r.JournalBytes, r.Whole = 0, 0, true
	for _, chunk := range journal {
		r.Progress()
		r.JournalBytes += len(chunk)
		entries, err := unseal(chunk)
		if err == nil {
			err = r.replay(entries)
		}
		if err != nil {
			r.Log.Warn("the journal stops early", "tick", core.Tick(), "error", err)
			r.Whole = false
			break
		}
	}
	return nil
}

func (r *Restorer) replay(entries []byte) error {
	diverged, err := r.Core.Replay(entries)
	r.Diverged += diverged
	return err
}
