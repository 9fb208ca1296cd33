package roomd

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/store"
)

// movesAtOnce keeps a packed worker from stopping more rooms than Redis and their
// new owners can take at once. The others play on until their turn.
const movesAtOnce = 16

// drain moves every room to another worker. While there is none, rooms play on for
// DrainWait and are then saved to wait for one. While Redis is unreachable they
// play on until DrainTimeout, and then recover as from a crash.
func (w *worker) drain() {
	timeout := max(w.flags.DrainTimeout, w.flags.DrainWait+time.Second)
	ctx, cancel := context.WithTimeout(w.life, timeout)
	defer cancel()
	// Once half its time is gone, a drain no longer waits for slow workers. A longer pause is better than a crash.
	patience, endPatience := context.WithTimeout(ctx, timeout/2)
	defer endPatience()
	w.draining.Store(true)
	_ = w.renew(ctx) // so that no new room comes; the next renewal tries again

	parkAt := w.Clock.Now() + w.flags.DrainWait
	for len(w.rooms.all()) > 0 {
		park := w.Clock.Now() >= parkAt
		for _, rooms := range w.movable() {
			if w.moveSome(ctx, patience, rooms, park) != nil {
				break
			}
		}
		if !w.Clock.Sleep(ctx, 50*time.Millisecond) {
			w.Log.Error("the drain timed out; rooms that are left will recover from their journals", "rooms", len(w.rooms.all()))
			return
		}
	}
}

// movable returns the playing rooms, in groups that could go to the same workers.
func (w *worker) movable() (groups [][]*room) {
	for _, r := range w.rooms.all() {
		if !r.isPlaying() || r.awaitsShard() {
			continue
		}
		if i := slices.IndexFunc(groups, func(g []*room) bool { return g[0].game == r.game && g[0].claim.Hosts == r.claim.Hosts }); i >= 0 {
			groups[i] = append(groups[i], r)
		} else {
			groups = append(groups, []*room{r})
		}
	}
	return groups
}

// moveSome moves as many of a group as other workers have slots for, or all of them if park is set.
// Until patience ends, a move makes way for another only when its room plays again.
func (w *worker) moveSome(ctx, patience context.Context, rooms []*room, park bool) error {
	free, err := w.Store.Directory.Vacancies(ctx, rooms[0].id, w.ID)
	if err != nil {
		return err
	}
	if !park {
		rooms = rooms[:min(free, len(rooms))]
	}
	var moves errgroup.Group
	moves.SetLimit(movesAtOnce)
	for i, r := range rooms {
		moves.Go(func() error {
			awaited := i+movesAtOnce < len(rooms) // no move waits behind the last ones
			if r.move(ctx, store.Destination{MayWait: park}) && awaited {
				w.awaitStart(patience, r.id, r.movedTo)
			}
			return nil
		})
	}
	return moves.Wait()
}

// awaitStart returns once a room plays on its next worker, or that worker has failed to say so.
func (w *worker) awaitStart(ctx context.Context, room, next string) {
	if next == "" || ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, bus.RequestTimeout)
	defer cancel()
	_, _ = bus.Inspect.Request(ctx, w.Bus, bus.Worker(next), bus.RoomOrder{Room: room})
}
