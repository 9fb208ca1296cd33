package matchmaker

import (
	"context"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/store"
)

const (
	sweepsPerLease = 12
	// reconnectTime is how much later than this process a worker may find a server back.
	reconnectTime = time.Second
)

// sweeper recovers the rooms of dead workers and ends empty ones.
type sweeper struct {
	*matchmaker
	// NATS and Redis have answered without a break from steadySince to lastSweep.
	steadySince, lastSweep time.Duration
}

// sweep declares nobody dead just after an outage: leases lapsed because nobody
// could renew them, so workers get time to reconnect and then a full lease.
func (s *sweeper) sweep(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, s.lease/2)
	defer cancel()
	// Pinging first keeps a judgement from lying in a stalled Redis until it wakes.
	if s.Bus.Ping(ctx) != nil || s.Store.Ping(ctx) != nil {
		s.lastSweep = 0
		return
	}
	now := s.Clock.Now()
	if now-s.lastSweep > s.lease/2 {
		s.steadySince = now
	}
	changes, err := s.Store.Directory.Sweep(ctx, store.SweepRules{
		Judge: now-s.steadySince >= s.lease+reconnectTime, EmptyAfter: s.flags.EmptyAfter, WaitForWorker: s.flags.WaitForWorker,
	})
	if s.lastSweep = now; err != nil {
		s.lastSweep = 0
	}
	for _, change := range changes {
		s.announce(change)
	}
}

func (s *sweeper) announce(c store.Change) {
	s.metrics.sweeps.WithLabelValues(string(c.Kind)).Inc()
	switch c.Kind {
	case store.WorkerDied:
		s.Log.Warn("a worker's lease lapsed", "worker", c.Owner.Worker)
	case store.RoomPlaced:
		s.Log.Info("room rehomed", "room", c.Room, "worker", c.Owner.Worker)
		s.host(c.Room, c.Owner)
	default:
		s.Log.Info("room ended", "room", c.Room, "reason", c.Reason.Message)
		s.outbox.SendJSON(bus.Gateways, bus.Room{ID: c.Room}, bus.Ended, 0, c.Reason)
		if c.Owner.Worker != "" {
			s.outbox.SendJSON(bus.Worker(c.Owner.Worker), bus.Room{ID: c.Room}, bus.Ended, 0, c.Reason)
		}
	}
}
