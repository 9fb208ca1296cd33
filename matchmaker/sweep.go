package matchmaker

import (
	"context"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/fleet/store"
)

const (
	sweepsPerLease = 12
	// reconnectTime is how much later than this process a worker may find a server back.
	reconnectTime = time.Second
)

// sweeper recovers the rooms of dead workers and ends empty ones. One goroutine owns it.
type sweeper struct {
	*observer
	// NATS has answered without a break since busSince, and both it and Redis since steadySince.
	busSince, steadySince time.Duration
	// lastSweep is when the last sweep that succeeded began.
	lastSweep time.Duration
	failed    bool // the last attempt
}

// run sweeps at a steady pace, and at once when a worker seems dead.
func (s *sweeper) run(ctx context.Context) {
	loop.EveryAndWhen(s.Idleness.Slow(s.Clock, s.idleSweeps()), min(s.lease/sweepsPerLease, s.idleSweeps()), s.sweepNow, func(ctx context.Context, _ bool) { s.failed = !s.sweep(ctx) })(ctx)
}

// idleSweeps is the time between an idle fleet's sweeps, and the most between any. Half a lease would count as an outage, and a second as time without a sweeper.
func (m *matchmaker) idleSweeps() time.Duration { return min(m.lease*2/5, 800*time.Millisecond) }

// sweep enforces no timeout just after an outage. Leases will have lapsed because nobody
// could renew them, so workers first get time to reconnect and then a full lease.
func (s *sweeper) sweep(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, s.lease/2)
	defer cancel()
	if s.Bus.Ping(ctx) != nil {
		s.busSince = s.Clock.Now()
		return false
	}
	now := s.Clock.Now()
	if s.failed || now-s.lastSweep > s.lease/2 {
		s.steadySince = now
	}
	rules := store.SweepRules{
		EnforceTimeouts: now-s.steadySince >= s.lease+reconnectTime, EmptyAfter: s.flags.EmptyAfter, WatchedFor: s.flags.WatchedFor, WaitForWorker: s.flags.WaitForWorker,
		Lease: s.lease, Sweeper: s.ID, Stamp: s.stamp.Load(), SinceStamp: now - s.lastSweep,
	}
	s.locked(func(time.Duration) {
		rules.Ended = s.ends.Untold()
		if now-s.busSince >= reconnectTime {
			rules.Missing = s.workers.Suspects()
		}
	})
	found := s.Idleness.Check()
	swept, err := s.Store.Directory.Sweep(ctx, rules)
	if err != nil {
		return false
	}
	s.lastSweep = now
	found(swept.Idle)
	s.stamp.Store(swept.Stamp)
	s.locked(func(time.Duration) {
		s.ends.Told(len(rules.Ended))
		if swept.Rewound {
			s.ends.Forgotten()
		}
		for _, id := range swept.Unknown {
			s.workers.Remove(id)
		}
	})
	if swept.Rewound {
		s.metrics.rewinds.Inc()
		s.Log.Warn("Redis has lost writes, so the fleet writes back what it knows")
		loop.Wake(s.sweepNow)
	}
	for _, change := range swept.Changes {
		s.announce(change)
	}
	s.outbox.Flush()
	return !swept.Rewound && !swept.Late
}

// lastSeen describes a worker as of the last survey, which may not have had it.
func (s *sweeper) lastSeen(id string) store.Worker {
	if workers := s.surveyed.Load(); workers != nil {
		if i := slices.IndexFunc(*workers, func(w store.Worker) bool { return w.ID == id }); i >= 0 {
			return (*workers)[i]
		}
	}
	return store.Worker{}
}

func (s *sweeper) announce(c store.Change) {
	worker, room := bus.Worker(c.Owner.Worker), bus.Room{ID: c.Room}
	switch c.Kind {
	case store.RoomUnused:
		s.outbox.Send(worker, room, bus.Item{Kind: bus.Sleep})
		return
	case store.RoomClosing:
		s.outbox.SendJSON(worker, room, bus.Close, 0, c.Closing)
		return
	case store.RoomPutToSleep:
		s.Log.Warn("no worker came for the room, so it sleeps", "room", c.Room)
		s.outbox.SendJSON(bus.Gateways, room, bus.Ended, 0, c.Reason)
	case store.WorkerDied:
		last := s.lastSeen(c.Owner.Worker)
		s.Log.Warn("a worker is declared dead", "worker", c.Owner.Worker, "evidence", c.Evidence,
			"host", last.Host, "worker_release", last.Release, "rooms", last.Rooms)
	case store.RoomPlaced:
		s.Log.Info("room rehomed", "room", c.Room, "worker", c.Owner.Worker)
		s.announceRoom(c.Room, c.Owner)
	default:
		s.announceEnd(c.Room, c.Owner.Worker, c.Reason, c.Kind)
	}
	s.metrics.sweeps.WithLabelValues(string(c.Kind)).Inc()
}
