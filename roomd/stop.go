package roomd

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/proto"
	"github.com/roomtide/roomtide/roomd/internal/roster"
)

const (
	// longestMoveWait is the longest period that a move waits out.
	longestMoveWait = 100 * time.Millisecond
	// lastEventsPoll is how often a room that is ending looks for acknowledgements.
	lastEventsPoll = 10 * time.Millisecond
)

// move hands the room over, and reports whether it had gone before ctx ended. The room stops
// just after its next tick, which leaves the move a whole period before any snapshot is missed.
// If no other worker is free by then, it starts again here, unless it may wait.
func (r *room) move(ctx context.Context, to store.Destination) bool {
	if r.awaitsShard() {
		return false
	}
	r.do(ctx, func() {
		r.bound = to
		r.enter(lastTick)
		if r.game.period > longestMoveWait || r.driver.atRest() {
			r.stopForMove()
		}
	})
	return await(ctx, r.done)
}

// awaitsShard reports whether a playing room's shard has stopped taking its writes, so that a
// move would leave the room waiting. Without a Cluster, whoever moves it has just heard from all of Redis.
func (r *room) awaitsShard() bool {
	return r.worker.Store.Sharded() && r.driver.queue.Failing(r.worker.Clock.Now())
}

func (r *room) stopForMove() {
	r.enter(moving)
	r.stopTicking()
	var err error
	if r.lastWrite, err = r.driver.saveForMove(); err != nil {
		r.fail("the room could not be saved for a move: %v", err)
	}
	r.bound.Alarm = r.core.Alarm()
}

// handOver stores the last write, which assigns the room to a worker or to none.
func (r *room) handOver() {
	w := r.worker
	var next ident.Owner
	request := func() (err error) {
		next, err = w.Store.RoomState.Handover(r.ctx, w.ID, w.lease.Length, r.lastWrite.Write, r.bound)
		r.bound.Unsure = r.bound.Unsure || !store.Answered(err)
		return err
	}
	err := r.retry(request)
	if errors.Is(err, store.ErrOutdated) && w.Clock.Sleep(r.ctx, store.WriteBackTime) {
		err = r.retry(func() error { r.bound.Unsure = false; return request() })
	}
	if errors.Is(err, store.ErrBehind) && w.Clock.Sleep(r.ctx, bus.RequestTimeout) { // it has no checkpoint, and overtook a write
		err = r.retry(request)
	}
	if errors.Is(err, store.ErrBehind) {
		r.fail("the room could not be saved for a move: %v", err)
		return
	}
	r.exit = engine.Moved
	if err != nil {
		return
	}
	r.driver.closeHeld(r.lastWrite.Held)
	r.movedTo = next.Worker
	if next.Worker == w.ID {
		return
	}
	if r.bound.Sleep {
		r.exit = engine.Slept
		r.driver.roster.Viewers.CloseSpectators(errAsleep)
		r.driver.sendEffects()
		w.outbox.Flush()
		r.game.metrics.stops.WithLabelValues(slept).Inc()
		r.log.Info("room asleep", "game", r.game.name, "bytes", r.stateBytes.Load())
		return
	}
	if r.announceOwner(next) {
		r.game.metrics.stops.WithLabelValues(handedOver).Inc()
		r.log.Info("room moved", "game", r.game.name, "to", next.Worker)
		return
	}
	r.game.metrics.stops.WithLabelValues(parked).Inc()
	level := slog.LevelWarn
	if r.worker.flags.DrainWait == 0 {
		level = slog.LevelInfo // no other worker was expected
	}
	r.log.Log(r.ctx, level, "no worker is free, so the room is saved and waits for one", "game", r.game.name)
}

// announceOwner tells the room's next worker, and reports whether there is one. If not, it tells gateways.
func (r *room) announceOwner(next ident.Owner) bool {
	address := bus.Room{ID: r.id, Fence: next.Fence}
	if next.Worker == "" {
		r.announce(bus.Gateways, address, bus.Waiting, "")
	} else {
		r.announce(bus.Worker(next.Worker), address, bus.Host, "")
	}
	return next.Worker != ""
}

// giveBack takes a room that has failed its trial away from this release. It reports
// false if the room must end instead. An untouched room is as a planned move left it.
func (r *room) giveBack(untouched bool) bool {
	var next ident.Owner
	err := r.retry(func() (err error) {
		next, err = r.worker.Store.RoomState.Return(r.ctx, r.worker.ID, r.id, r.claim, untouched)
		return err
	})
	if err != nil {
		return !errors.Is(err, store.ErrNoOtherRelease)
	}
	if r.game != nil {
		r.game.metrics.stops.WithLabelValues(returned).Inc()
	}
	if r.announceOwner(next) {
		r.log.Error("the room failed on this release, and goes to another", "game", r.claim.Game, "to", next.Worker)
	} else {
		r.log.Error("the room failed on this release, and waits for a worker of another", "game", r.claim.Game)
	}
	return true
}

// finish removes a room that is ending.
func (r *room) finish() {
	var seated []store.Seat
	if r.driver != nil && !r.failed() {
		r.deliverLastEvents()
		seated = r.driver.roster.Staying()
	}
	switch removed := r.remove(r.endReason, seated...); {
	case removed && r.failed():
		r.exit = engine.Failed
		if r.core != nil && r.claim.Life.Closes && !r.claim.SleepsAfter(r.endReason) {
			r.guard(func() { r.core.Shut(engine.Broken) })
		}
	case removed:
		r.exit = engine.Ended
	}
}

// deliverLastEvents waits a little for viewers to acknowledge their events, which nobody could send again after the end.
func (r *room) deliverLastEvents() {
	clock := r.worker.Clock
	for deadline := clock.Now() + roster.LastEventsTime; !r.driver.resendLastEvents(clock.Now()); {
		r.worker.outbox.Flush()
		if clock.Now() >= deadline || !clock.Sleep(r.ctx, lastEventsPoll) {
			return
		}
	}
}

// remove takes the room out of Redis and stores its result, and only then tells its viewers.
// It reports false if the room has another owner.
func (r *room) remove(reason *proto.Error, seated ...store.Seat) bool {
	var stored *proto.Error // differs from reason if the room had ended already
	if r.retry(func() (err error) {
		stored, err = r.worker.Store.RoomState.End(r.ctx, r.id, r.claim, reason, r.worker.flags.ResultTTL, seated...)
		return err
	}) != nil {
		return false
	}
	sleeps := r.claim.SleepsAfter(stored)
	if !sleeps {
		r.worker.outbox.SendJSON(bus.Witnesses, r.address, bus.Ended, 0, proto.Error{Code: stored.Code, Message: stored.Message})
	}
	r.worker.outbox.SendJSON(bus.Gateways, r.address, bus.Ended, 0, stored)
	switch {
	case r.game == nil:
	case stored.Code == proto.CodeRoomFailed:
		r.game.metrics.stops.WithLabelValues(failed).Inc()
	default:
		r.game.metrics.stops.WithLabelValues(finished).Inc()
	}
	if sleeps {
		r.log.Warn("the room has failed, and sleeps as it was last saved", "game", r.claim.Game, "reason", stored.Message)
	} else {
		r.log.Info("room ended", "game", r.claim.Game, "code", stored.Code, "reason", stored.Message)
	}
	return true
}

// closeCore tells the layers around the core, such as a recorder, why the room stopped.
func (r *room) closeCore() {
	if r.core != nil {
		r.core.Close(r.exit)
	}
}

// release forgets the room. The watchdog calls it for a goroutine that never will.
func (r *room) release() {
	r.released.Do(func() {
		r.lose()
		r.transfers.Wait()
		r.worker.forget(r)
		close(r.done)
	})
}
