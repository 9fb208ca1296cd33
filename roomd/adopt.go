package roomd

import (
	"errors"
	"fmt"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/store"
)

const (
	// maxCrashes is how many workers may die under one room in quick succession:
	// the first with it, the second restoring it among others, the third restoring it alone.
	maxCrashes = 3
	// maxMissed is the longest pause that a planned move makes up for.
	maxMissed = time.Second
)

// adopt claims the room and builds its core, new or restored. It reports false if
// the room is not this worker's. If the room cannot run, ending says why.
func (r *room) adopt() bool {
	if !r.takeClaim() {
		return false
	}
	r.address = bus.Room{ID: r.id, Fence: r.claim.Fence}
	if r.game = r.worker.games[r.claim.Game]; r.game == nil {
		r.fail("its worker does not host %s", r.claim.Game)
		return true
	}
	if r.claim.Crashes >= maxCrashes {
		r.fail("the room crashed its worker again after being restored")
		return true
	}
	r.slot = r.worker.schedule.slotOf(r.id, r.game.rate)

	var latest store.Saved
	var seats map[string]store.Seat
	if !r.insist(func() (err error) {
		if latest, err = r.worker.Store.RoomState.Load(r.ctx, r.id, false); err == nil {
			seats, err = r.worker.Store.Directory.Seats(r.ctx, r.id)
		}
		return err
	}) {
		return false
	}
	how, saved := r.build(latest)
	if r.core == nil || r.ending != nil {
		return r.ending != nil
	}
	r.guard(func() { r.begin(how, saved, seats) })
	return true
}

// takeClaim starts this worker's epoch. Rooms whose last worker died just after
// recovering them are suspects: they start one at a time, so that the one that
// kills workers does not get its neighbours ended with it.
func (r *room) takeClaim() bool {
	token, takeSuspect := ident.NewNonce(), false
	for {
		var refusal error
		if !r.insist(func() (err error) {
			r.claim, err = r.worker.Store.Directory.Claim(r.ctx, r.id, r.worker.ID, token, takeSuspect)
			if errors.Is(err, store.ErrLost) || errors.Is(err, store.ErrSuspect) {
				refusal, err = err, nil
			}
			return err
		}) {
			return false
		}
		if !errors.Is(refusal, store.ErrSuspect) {
			return refusal == nil
		}
		select {
		case r.worker.probation <- struct{}{}:
			time.AfterFunc(provingTime+3*saveEvery, func() { <-r.worker.probation })
			takeSuspect = true
		case <-r.ctx.Done():
			return false
		}
	}
}

// insist repeats a call to Redis until it succeeds, and reports false if the room stopped first.
func (r *room) insist(call func() error) bool {
	for attempt := 0; r.ctx.Err() == nil; attempt++ {
		r.worker.loading <- struct{}{}
		err := call()
		<-r.worker.loading
		if err == nil {
			return true
		}
		if attempt == 0 && r.ctx.Err() == nil {
			r.log.Warn("the room waits for Redis", "error", err)
		}
		r.worker.Clock.Sleep(r.ctx, 200*time.Millisecond)
	}
	return false
}

// origin is how a room came to a worker. It is a metric's label.
type origin string

const (
	created   origin = "created"
	moved     origin = "moved"
	recovered origin = "recovered"
	fellBack  origin = "fell_back" // to the checkpoint before the last
)

// build sets r.core, unless the room fails or stops.
func (r *room) build(latest store.Saved) (origin, header) {
	var saved header
	var damage error
	if latest.Checkpoint != nil {
		r.guard(func() { saved, damage = r.restore(latest.Checkpoint, latest.Journal) })
		if damage == nil && r.claim.Moved {
			return moved, saved
		} else if damage == nil {
			return recovered, saved
		}
		r.log.Error("the latest checkpoint is unusable", "game", r.game.name, "error", damage)
	}

	var previous store.Saved
	if r.claim.Crashes > 0 || r.claim.Moved {
		if !r.insist(func() (err error) { previous, err = r.worker.Store.RoomState.Load(r.ctx, r.id, true); return err }) {
			return "", saved
		}
	}
	how := created
	r.guard(func() {
		switch {
		case previous.Checkpoint != nil:
			how = fellBack
			saved, damage = r.restore(previous.Checkpoint, append(previous.Journal, latest.Journal...))
		case damage == nil:
			r.core, damage = r.game.NewRoom(engine.Setup{ID: r.id, Seed: ident.Rand.Uint64(), Seats: r.claim.Seats, Options: r.claim.Options})
		}
	})
	if damage != nil {
		r.fail("the room's state could not be restored: %v", damage)
	}
	return how, saved
}

// restore applies a checkpoint whole or not at all, and then as much of the journal as is sound.
func (r *room) restore(checkpoint []byte, journal [][]byte) (header, error) {
	saved, state, err := unsealCheckpoint(checkpoint)
	if err != nil {
		return saved, fmt.Errorf("the checkpoint is damaged: %w", err)
	}
	restored, err := r.game.Restore(state)
	if err != nil {
		return saved, err
	}
	r.core = restored
	diverged := 0
	for _, chunk := range journal {
		r.inRules.Add(2) // a long replay is progress, not a hang
		records, err := unseal(chunk)
		if err == nil {
			var ticks int
			ticks, err = r.core.Replay(records)
			diverged += ticks
		}
		if err != nil {
			r.log.Warn("the journal stops early", "tick", r.core.Tick(), "error", err)
			break
		}
	}
	if diverged > 0 {
		r.game.metrics.divergences.Inc()
		r.log.Warn("the replay diverged", "game", r.game.name, "ticks", diverged, "saved_by_build", saved.Build, "build", r.game.build)
	}
	return saved, nil
}

// begin readies a built room for its first tick, and tells gateways where it is.
func (r *room) begin(how origin, saved header, seats map[string]store.Seat) {
	now := r.worker.Clock.Now()
	r.started, r.tidied, r.round = now, now, r.slot.Round(now)
	r.unsaved.needCheckpoint, r.unsaved.saved = true, now
	r.timeline = saved.Timeline
	if how != moved {
		r.timeline = ident.New()
		r.core.NewTimeline()
	}
	r.matchSeats(seats, saved.Away)
	r.locks.Store(uint32(r.core.Locks()))
	if missed := r.worker.Clock.Wall().Sub(saved.LastTick); how == moved && missed < maxMissed {
		for range (missed - (now - r.slot.Due(r.round)) + r.game.period/2) / r.game.period {
			r.core.Step(now)
		}
	}
	if how != created || r.claim.Crashes > 0 {
		r.broadcast(bus.Moved, r.address, r.worker.ID)
	}
	r.game.metrics.started(how)
	r.log.Info("room started", "game", r.game.name, "origin", how, "epoch", r.claim.Fence.Epoch, "tick", r.core.Tick(), "players", len(r.seats))
}
