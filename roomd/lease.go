package roomd

import (
	"context"
	"errors"
	"slices"
	"time"
)

const renewalsPerLease = 5

// renew extends the lease if the worker can do its job, and starts any room that
// Redis has assigned to it, since the message that said so may have been lost.
// Rooms play on when it fails: they stop only on learning of a higher owner.
func (w *worker) renew(ctx context.Context) (err error) {
	defer func() { w.leased.Store(err == nil) }()
	ctx, cancel := context.WithTimeout(ctx, max(w.lease.Length/2, time.Second))
	defer cancel()

	if err := w.Bus.Ping(ctx); err != nil {
		w.gateways.listening.Store(0)
		return err
	}
	w.gateways.listening.CompareAndSwap(0, int64(w.Clock.Now()))
	if slices.ContainsFunc(w.schedule, func(g *tickGroup) bool { return g.stalled(w.lease.Length) }) {
		return errors.New("the scheduler has stalled")
	}
	lease := w.lease
	lease.Draining = w.draining.Load()
	assigned, err := w.Store.Directory.Renew(ctx, lease)
	for _, id := range assigned {
		w.host(id)
	}
	return err
}

// retire waits for the rooms that the drain left, and takes the worker out of Redis.
func (w *worker) retire() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	for _, r := range w.rooms.all() {
		await(ctx, r.done)
	}
	if err := w.Store.Directory.Retire(ctx, w.ID); err != nil {
		w.Log.Warn("the lease will have to lapse", "error", err)
	}
}
