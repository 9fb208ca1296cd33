package roomd

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"
)

// movesAtOnce keeps a packed worker from stopping more rooms than Redis and their
// new owners can take at once. The others play on until their turn.
const movesAtOnce = 16

// drain moves every room to another worker. While there is none, rooms play on for
// DrainWait and are then saved to wait for one. While Redis is unreachable they
// play on until DrainTimeout, and then recover as from a crash.
func (w *worker) drain() {
	ctx, cancel := context.WithTimeout(w.life, max(w.flags.DrainTimeout, w.flags.DrainWait+time.Second))
	defer cancel()
	w.draining.Store(true)
	_ = w.renew(ctx) // so that no new room comes; the next renewal tries again

	parkAt := w.Clock.Now() + w.flags.DrainWait
	for {
		rooms := w.appendRooms(nil)
		if len(rooms) == 0 {
			return
		}
		w.moveSome(ctx, rooms, w.Clock.Now() >= parkAt)
		if !w.Clock.Sleep(ctx, 50*time.Millisecond) {
			w.Log.Error("the drain timed out; rooms that are left will recover from their journals", "rooms", len(w.appendRooms(nil)))
			return
		}
	}
}

func (w *worker) moveSome(ctx context.Context, rooms []*room, park bool) {
	byGame := map[*hosted][]*room{}
	for _, r := range rooms {
		if r.playing.Load() {
			byGame[r.game] = append(byGame[r.game], r)
		}
	}
	for game, rooms := range byGame {
		free, err := w.Store.Directory.Vacancies(ctx, game.name, w.ID)
		if err != nil {
			return
		}
		if !park {
			rooms = rooms[:min(free, len(rooms))]
		}
		var moves errgroup.Group
		moves.SetLimit(movesAtOnce)
		for _, r := range rooms {
			moves.Go(func() error { r.move(ctx); return nil })
		}
		_ = moves.Wait()
	}
}
