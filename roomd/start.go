package roomd

import (
	"context"
	"errors"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/roomd/internal/persist"
)

const (
	// maxCrashes is how many workers may die under one room in quick succession:
	// the first with it, the second restoring it among others, the third restoring it alone.
	maxCrashes = 3
	// maxMissed is the longest pause that a planned move makes up for.
	maxMissed = time.Second
)

// takeClaim starts this worker's epoch, or finds that the room is another's.
func (r *room) takeClaim() {
	w, nonce := r.worker, ident.NewNonce()
	claim := func(takeSuspect bool) error {
		return r.retry(func() (err error) {
			r.claim, err = w.Store.Directory.Claim(r.ctx, r.id, w.ID, nonce, takeSuspect)
			return err
		})
	}
	err := claim(false)
	if errors.Is(err, store.ErrSuspect) && w.awaitProbation(r.ctx) {
		err = claim(true)
	}
	r.address = bus.Room{ID: r.id, Fence: r.claim.Fence}
	r.game = w.games[r.claim.Game]
	switch {
	case err != nil:
		r.lose()
	case r.game == nil:
		r.fail("its worker does not host %s", r.claim.Game)
	default:
		r.group = groupOf(r.id, r.game.groups)
		r.enter(restoring)
	}
}

// awaitProbation waits for a suspect's turn, and reports false if ctx ended first. A suspect is
// a room whose last worker died just after recovering it. Suspects start one at a time, so
// that the one that kills workers does not get its neighbours ended with it.
func (w *worker) awaitProbation(ctx context.Context) bool {
	select {
	case w.probation <- struct{}{}:
		go func() { // ends with w.life
			w.Clock.Sleep(w.life, persist.ProvingTime+3*saveEvery)
			<-w.probation
		}()
		return true
	case <-ctx.Done():
		return false
	}
}

// restore builds the room's core, new or from what was saved, and starts to play.
func (r *room) restore() {
	if r.claim.Crashes >= maxCrashes {
		r.fail("the room crashed its worker again after being restored")
		return
	}
	var saved store.Saved
	var seats map[string]store.Seat
	if r.retry(func() (err error) {
		if saved, err = r.worker.Store.RoomState.Load(r.ctx, r.id, false); err == nil {
			seats, err = r.worker.Store.Directory.Seats(r.ctx, r.id)
		}
		return err
	}) != nil {
		return
	}
	from := &persist.Restorer{
		Game: r.game.Game, Claim: r.claim, Log: r.log, Progress: func() { r.inRules.Add(2) },
		Setup: engine.Setup{ID: r.id, Seed: ident.Rand.Uint64(), Seats: r.claim.Seats, Options: r.claim.Options},
	}
	var damage error
	r.guard(func() { damage = from.FromLatest(saved) })
	if errors.Is(damage, persist.ErrNeedsPrevious) {
		if r.retry(func() (err error) {
			saved, err = r.worker.Store.RoomState.Load(r.ctx, r.id, true)
			return err
		}) != nil {
			return
		}
		damage = nil // a panic ends the room with its own reason
		r.guard(func() { damage = from.FromPrevious(saved) })
	}
	r.core = from.Core
	if damage != nil {
		r.fail("the room's state could not be restored: %v", damage)
	} else if r.phase() == restoring {
		r.guard(func() { r.begin(from, seats) })
	}
}

// begin readies a restored room for its first tick, and tells gateways where it is.
func (r *room) begin(from *persist.Restorer, seats map[string]store.Seat) {
	if from.Diverged > 0 {
		r.game.metrics.divergences.Inc()
		r.log.Warn("the replay diverged", "game", r.game.name, "ticks", from.Diverged, "saved_by_build", from.Header.Build, "build", r.game.build)
	}
	now, saved := r.worker.Clock.Now(), from.Header
	if from.Origin != persist.Moved {
		saved.Timeline = ident.New()
		r.core.NewTimeline()
	}
	r.driver = newDriver(now, r, saved, seats)
	if missed := r.worker.Clock.Wall().Sub(saved.LastTick); from.Origin == persist.Moved && missed < maxMissed {
		for range (missed - (now - r.group.Due(r.driver.round)) + r.game.period/2) / r.game.period {
			r.core.Step(now)
		}
	}
	if from.Origin != persist.Created || r.claim.Crashes > 0 {
		r.announce(bus.Gateways, r.address, bus.Moved, r.worker.ID)
	}
	r.game.metrics.starts.WithLabelValues(string(from.Origin)).Inc()
	r.log.Info("room started", "game", r.game.name, "origin", from.Origin, "epoch", r.claim.Fence.Epoch, "tick", r.core.Tick(), "players", r.driver.roster.Len())
	r.enter(playing)
}
