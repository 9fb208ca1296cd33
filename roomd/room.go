package roomd

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// room is the shell around one engine.Room. One goroutine runs it, from the claim to
// the end or the handover.
type room struct {
	worker *worker
	id     string
	log    *slog.Logger

	// Safe for any goroutine.
	ctx     context.Context
	stop    context.CancelFunc // for a room that is lost: it writes nothing more
	wake    chan struct{}
	orders  chan func()
	done    chan struct{}
	mail    mailbox
	unsaved unsaved
	playing atomic.Bool
	// inRules is odd while the game's code runs, and changes with every entry.
	inRules             atomic.Uint64
	players, spectators atomic.Int64 // as last added to the gauges
	released            sync.Once
	locks               atomic.Uint32  // the core's, as of the last tick
	sending             sync.WaitGroup // transfers, which end with ctx

	// Set before the game's code first runs, and constant from then on.
	game    *hosted
	claim   store.Claim
	address bus.Room
	slot    *slot

	// Owned by the room's goroutine.
	core     engine.Room
	timeline string
	round    int64 // the slot's round that the last tick was for
	started  time.Duration
	tidied   time.Duration
	roster
	audience
	checkpoints checkpointTimes
	usage       usage
	moving      bool // after the next tick
	// Either of these makes the room stop between ticks.
	ending  *proto.Error
	leaving *store.Write
	// movedTo may be read once done is closed.
	movedTo string
}

func newRoom(w *worker, id string) *room {
	r := &room{
		worker: w, id: id, log: w.Log.With("room", id), roster: newRoster(), audience: newAudience(),
		wake: make(chan struct{}, 1), orders: make(chan func()), done: make(chan struct{}),
	}
	r.ctx, r.stop = context.WithCancel(w.life)
	return r
}

func (r *room) run() {
	defer r.release()
	defer r.closeCore()
	if !r.adopt() {
		return
	}
	if r.ending == nil {
		r.play()
	}
	switch {
	case r.ctx.Err() != nil:
		if r.worker.life.Err() == nil {
			r.log.Info("the room has ended or has another owner")
		}
	case r.ending != nil:
		r.end(r.ending)
	default:
		r.handOver(*r.leaving)
	}
}

func (r *room) play() {
	r.game.metrics.rooms.Inc()
	r.playing.Store(true)
	r.slot.add(r)
	defer r.stopPlaying()
	tick := r.tick
	for r.ending == nil && r.leaving == nil {
		select {
		case <-r.ctx.Done():
			return
		case order := <-r.orders:
			r.guard(order)
		case <-r.wake:
			if r.ctx.Err() == nil {
				r.guard(tick)
			}
			if r.slot.pending.Add(-1) <= 0 {
				r.worker.outbox.Flush()
			}
			if r.moving && r.ending == nil {
				r.worker.outbox.Flush()
				r.guard(r.stopForMove)
			}
		}
	}
}

// guard runs code that may enter the game's rules, in sight of the watchdog. A
// panic ends this room only.
func (r *room) guard(f func()) {
	r.inRules.Add(1)
	defer func() {
		r.inRules.Add(1)
		if p := recover(); p != nil {
			r.log.Error("the game panicked", "game", r.game.name, "build", r.game.build, "panic", fmt.Sprint(p), "stack", string(debug.Stack()))
			r.ending = wire.Errorf(proto.CodeRoomFailed, "the game crashed in this room")
		}
	}()
	f()
}

// fail ends the room for a fault that is not a panic.
func (r *room) fail(format string, args ...any) {
	r.ending = wire.Errorf(proto.CodeRoomFailed, format, args...)
	r.log.Error("the room failed", "game", r.claim.Game, "error", r.ending.Message)
}

// order runs f on the room's goroutine between ticks, and reports whether it did.
func (r *room) order(ctx context.Context, f func()) bool {
	ran := make(chan struct{})
	select {
	case r.orders <- func() { defer close(ran); f() }:
	case <-r.done:
		return false
	case <-ctx.Done():
		return false
	}
	select {
	case <-ran:
		return true
	case <-ctx.Done():
		return false
	}
}

func (r *room) stopPlaying() {
	if r.playing.Swap(false) {
		r.slot.remove(r)
		r.game.metrics.rooms.Dec()
		r.count(0, 0)
	}
}

// count brings the room's share of the gauges up to date.
func (r *room) count(players, spectators int) {
	r.game.metrics.players.Add(float64(int64(players) - r.players.Swap(int64(players))))
	r.game.metrics.spectators.Add(float64(int64(spectators) - r.spectators.Swap(int64(spectators))))
}

// release forgets the room. The watchdog calls it for a goroutine that never will.
func (r *room) release() {
	r.released.Do(func() {
		r.stop()
		r.sending.Wait()
		r.worker.mu.Lock()
		delete(r.worker.rooms, r.id)
		r.worker.mu.Unlock()
		close(r.done)
	})
}

func (r *room) broadcast(kind bus.Kind, room bus.Room, data string) {
	r.worker.outbox.Send(bus.Gateways, room, bus.Item{Kind: kind, Data: []byte(data)})
	r.worker.outbox.Flush()
}
