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

// sweeper recovers the rooms of dead workers and ends empty ones. One goroutine owns it.
type sweeper struct {
	*matchmaker
	// NATS and Redis have answered without a break from steadySince to lastSweep.
	steadySince, lastSweep time.Duration
}

// sweep enforces no timeout just after an outage. Leases will have lapsed because nobody
// could renew them, so workers first get time to reconnect and then a full lease.
func (s *sweeper) sweep(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, s.lease/2)
	defer cancel()
	// Without the ping, a sweep could wait in a stalled Redis and declare everyone dead when it wakes.
	if s.Bus.Ping(ctx) != nil || s.Store.Ping(ctx) != nil {
		s.lastSweep = 0
		return
	}
	now := s.Clock.Now()
	if now-s.lastSweep > s.lease/2 {
		s.steadySince = now
	}
	changes, err := s.Store.Directory.Sweep(ctx, store.SweepRules{
		EnforceTimeouts: now-s.steadySince >= s.lease+reconnectTime, EmptyAfter: s.flags.EmptyAfter, WaitForWorker: s.flags.WaitForWorker,
	})
	s.lastSweep = now
	if err != nil {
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
		s.announceRoom(c.Room, c.Owner)
	default:
		s.Log.Info("room ended", "room", c.Room, "reason", c.Reason.Message)
		s.outbox.SendJSON(bus.Gateways, bus.Room{ID: c.Room}, bus.Ended, 0, c.Reason)
		if c.Owner.Worker != "" {
			s.outbox.SendJSON(bus.Worker(c.Owner.Worker), bus.Room{ID: c.Room}, bus.Ended, 0, c.Reason)
		}
	}
}
