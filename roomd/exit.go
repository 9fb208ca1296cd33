package roomd

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/proto"
)

// move hands the room over, and returns when that is done or ctx ends.
func (r *room) move(ctx context.Context) {
	if r.order(ctx, r.startMove) {
		select {
		case <-r.done:
		case <-ctx.Done():
		}
	}
}

// longestMoveWait is the longest period that a move waits out.
const longestMoveWait = 100 * time.Millisecond

// startMove has the room stop just after its next tick, which leaves the move a
// whole period before any snapshot is missed.
func (r *room) startMove() {
	if r.moving = true; r.game.period > longestMoveWait {
		r.stopForMove()
	}
}

// stopForMove takes the last checkpoint. Inputs that are still queued are not in
// it: gateways send them to the new owner again.
func (r *room) stopForMove() {
	now := r.worker.Clock.Now()
	r.stopPlaying()
	r.readMail(now)
	checkpoint, err := r.checkpoint()
	if err != nil {
		r.fail("the room could not be saved for a move: %v", err)
		return
	}
	u := &r.unsaved
	u.mu.Lock()
	if u.checkpoint != nil || u.needCheckpoint {
		u.seq++ // the journal here does not follow the one in Redis
	}
	u.journal, u.checkpoint, u.seats = r.core.AppendJournal(u.journal), checkpoint, r.listSeats()
	farewells := slices.Concat(u.farewells, u.unanswered)
	last := r.takeWrite(new([]byte))
	u.mu.Unlock()
	for _, f := range farewells {
		r.refuse(f.to, f.reason)
	}
	r.leaving = &last
}

func (r *room) handOver(last store.Write) {
	var next ident.Owner
	var err error
	if !r.insist(func() error {
		if next, err = r.worker.Store.RoomState.Handover(r.ctx, r.worker.ID, r.worker.lease.Length, last); errors.Is(err, store.ErrLost) {
			return nil
		}
		return err
	}) || err != nil {
		return
	}
	r.movedTo = next.Worker
	address := bus.Room{ID: r.id, Fence: next.Fence}
	if next.Worker == "" {
		r.broadcast(bus.Waiting, address, "")
		r.game.metrics.stopped(parked)
		level := slog.LevelWarn
		if r.worker.flags.DrainWait == 0 {
			level = slog.LevelInfo // no other worker was expected
		}
		r.log.Log(r.ctx, level, "no worker is free, so the room is saved and waits for one", "game", r.game.name)
		return
	}
	r.worker.outbox.Send(bus.Worker(next.Worker), address, bus.Item{Kind: bus.Host})
	r.worker.outbox.Flush()
	r.game.metrics.stopped(handedOver)
	r.log.Info("room moved", "game", r.game.name, "to", next.Worker)
}

// end removes the room and stores its result, and only then tells its viewers.
func (r *room) end(reason *proto.Error) {
	var stands *proto.Error
	var err error
	if !r.insist(func() error {
		if stands, err = r.worker.Store.RoomState.End(r.ctx, r.id, r.claim, reason, r.worker.flags.ResultTTL); errors.Is(err, store.ErrLost) {
			return nil
		}
		return err
	}) || err != nil {
		return
	}
	r.worker.outbox.SendJSON(bus.Gateways, r.address, bus.Ended, 0, stands)
	if r.game != nil {
		r.game.metrics.ended(stands.Code)
	}
	r.log.Info("room ended", "game", r.claim.Game, "code", stands.Code, "reason", stands.Message)
}
