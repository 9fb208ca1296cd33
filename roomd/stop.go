package roomd

import (
	"context"
	"log/slog"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/proto"
)

// longestMoveWait is the longest period that a move waits out.
const longestMoveWait = 100 * time.Millisecond

// move hands the room over, and reports whether it had gone before ctx ended. The room stops
// just after its next tick, which leaves the move a whole period before any snapshot is missed.
func (r *room) move(ctx context.Context) bool {
	r.do(ctx, func() {
		r.enter(lastTick)
		if r.game.period > longestMoveWait {
			r.stopForMove()
		}
	})
	return await(ctx, r.done)
}

func (r *room) stopForMove() {
	r.enter(moving)
	r.stopTicking()
	var err error
	if r.lastWrite, r.lastHeld, err = r.driver.saveForMove(); err != nil {
		r.fail("the room could not be saved for a move: %v", err)
	}
}

// handOver stores the last write, which assigns the room to another worker or to none.
func (r *room) handOver() {
	var next ident.Owner
	if r.retry(func() (err error) {
		next, err = r.worker.Store.RoomState.Handover(r.ctx, r.worker.ID, r.worker.lease.Length, r.lastWrite)
		return err
	}) != nil {
		return
	}
	r.driver.perform(r.lastHeld)
	r.movedTo = next.Worker
	address := bus.Room{ID: r.id, Fence: next.Fence}
	if next.Worker != "" {
		r.announce(bus.Worker(next.Worker), address, bus.Host, "")
		r.game.metrics.stops.WithLabelValues(handedOver).Inc()
		r.log.Info("room moved", "game", r.game.name, "to", next.Worker)
		return
	}
	r.announce(bus.Gateways, address, bus.Waiting, "")
	r.game.metrics.stops.WithLabelValues(parked).Inc()
	level := slog.LevelWarn
	if r.worker.flags.DrainWait == 0 {
		level = slog.LevelInfo // no other worker was expected
	}
	r.log.Log(r.ctx, level, "no worker is free, so the room is saved and waits for one", "game", r.game.name)
}

// remove takes the room out of Redis and stores its result, and only then tells its viewers.
func (r *room) remove(reason *proto.Error) {
	var stored *proto.Error // differs from reason if the room had ended already
	if r.retry(func() (err error) {
		stored, err = r.worker.Store.RoomState.End(r.ctx, r.id, r.claim, reason, r.worker.flags.ResultTTL)
		return err
	}) != nil {
		return
	}
	r.worker.outbox.SendJSON(bus.Gateways, r.address, bus.Ended, 0, stored)
	switch {
	case r.game == nil:
	case stored.Code == proto.CodeRoomFailed:
		r.game.metrics.stops.WithLabelValues(failed).Inc()
	default:
		r.game.metrics.stops.WithLabelValues(finished).Inc()
	}
	r.log.Info("room ended", "game", r.claim.Game, "code", stored.Code, "reason", stored.Message)
}

// closeCore tells the layers around the core, such as a recorder, why the room stopped.
func (r *room) closeCore() {
	switch {
	case r.core == nil:
	case r.endReason != nil && r.endReason.Code == proto.CodeRoomFailed:
		r.core.Close(engine.Failed)
	case r.endReason != nil:
		r.core.Close(engine.Ended)
	case r.lastWrite.Checkpoint != nil:
		r.core.Close(engine.Moved)
	default:
		r.core.Close(engine.Dropped)
	}
}

// release forgets the room. The watchdog calls it for a goroutine that never will.
func (r *room) release() {
	r.released.Do(func() {
		r.lose()
		r.transfers.Wait()
		r.worker.rooms.remove(r)
		close(r.done)
	})
}
