package roomd

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/proto"
)

const (
	// shedEvery is the least time between two orders that a worker obeys, however many matchmakers send them.
	shedEvery = 900 * time.Millisecond
	// stayAfterMove is how long a room that has changed workers is left where it is.
	stayAfterMove = 30 * time.Second
	// largeState is the size in bytes from which a room's move is too long a pause to cause only for evenness.
	largeState = 1 << 20
)

// shed moves the costliest rooms that an order allows to another worker.
func (w *worker) shed(ctx context.Context, o bus.ShedOrder) (futile bool, _ *proto.Error) {
	if w.draining.Load() || !w.sheds.AllowN(time.Unix(0, int64(w.Clock.Now())), 1) {
		return false, nil
	}
	rooms := w.sheddable(o)
	if len(rooms) == 0 {
		return true, nil
	}
	defer loop.Wake(w.renewNow)
	w.Log.Info("moving rooms for balance", "rooms", len(rooms), "target", o.To)
	var moves errgroup.Group
	moves.SetLimit(movesAtOnce)
	for _, r := range rooms {
		moves.Go(func() error {
			if r.move(ctx, store.Destination{Worker: o.To}) && r.movedTo == o.To {
				r.game.metrics.rebalanced.Inc()
			}
			return nil
		})
	}
	_ = moves.Wait() // none fails
	return false, nil
}

func (w *worker) sheddable(o bus.ShedOrder) (chosen []*room) {
	type candidate struct {
		*room
		cores float64
	}
	var candidates []candidate
	var total float64
	now := w.Clock.Now()
	for _, r := range w.rooms.all() {
		cost, measured := r.cost()
		if measured && cost <= o.Cores && r.mayMoveForBalance(now, o.Urgent) {
			total += cost
			candidates = append(candidates, candidate{r, cost})
		}
	}
	if total < o.Worthwhile && !o.Urgent {
		return nil
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.cores, a.cores) })
	for _, c := range candidates {
		if len(chosen) < o.Rooms && c.cores <= o.Cores {
			chosen = append(chosen, c.room)
			o.Cores -= c.cores
		}
	}
	return chosen
}

func (r *room) mayMoveForBalance(now time.Duration, urgent bool) bool {
	return now >= r.staysUntil && !r.onTrial.Load() && !r.gauges.isUnsaveable() && (urgent || r.stateBytes.Load() < largeState)
}
