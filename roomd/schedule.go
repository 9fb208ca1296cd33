package roomd

import (
	"context"
	"hash/crc32"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/clock"
	"github.com/roomtide/roomtide/internal/fleet/loop"
)

// slotsPerPeriod trades the size of batches against the wait within one.
const slotsPerPeriod = 8

// schedule wakes rooms in a few aligned slots for each tick rate. Its set of slots
// is fixed before the worker starts.
type schedule struct {
	clock clock.Clock
	slots map[int][]*slot
}

// slot is the rooms that tick at the same instants.
type slot struct {
	clock.Grid
	clock clock.Clock
	// pending counts the rooms that have yet to finish the current round.
	pending atomic.Int32
	joined  chan struct{}

	mu    sync.Mutex
	rooms []*room
	fired time.Duration
}

func newSchedule(c clock.Clock) *schedule { return &schedule{clock: c, slots: map[int][]*slot{}} }

func (s *schedule) addRate(rate int) {
	// A period has this many instants to choose from: beats, if it is a whole number of them.
	instants := slotsPerPeriod
	if clock.SyncRate%rate == 0 {
		instants = clock.SyncRate / rate
	}
	count := min(instants, slotsPerPeriod)
	for i := len(s.slots[rate]); i < count; i++ {
		phase := time.Second * time.Duration(i*instants/count) / time.Duration(rate*instants)
		s.slots[rate] = append(s.slots[rate], &slot{clock: s.clock, Grid: clock.Grid{Rate: int64(rate), Phase: phase}, joined: make(chan struct{}, 1)})
	}
}

func (s *schedule) loops() (loops []func(context.Context)) {
	for _, slots := range s.slots {
		for _, slot := range slots {
			loops = append(loops, func(ctx context.Context) { slot.run(ctx, s.clock.Alarm(ctx)) })
		}
	}
	return loops
}

// running reports whether every slot with rooms has fired within its period and slack.
func (s *schedule) running(now, slack time.Duration) bool {
	for _, slots := range s.slots {
		for _, slot := range slots {
			if size, fired := slot.state(); size > 0 && now-fired > time.Second/time.Duration(slot.Rate)+slack {
				return false
			}
		}
	}
	return true
}

// slotOf returns a room's slot. It is the same on every worker, so a move that
// takes less than a period does not disturb the room's rhythm.
func (s *schedule) slotOf(room string, rate int) *slot {
	slots := s.slots[rate]
	return slots[crc32.Checksum([]byte(room), castagnoli)%uint32(len(slots))]
}

func (s *slot) state() (rooms int, fired time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.rooms), s.fired
}

func (s *slot) add(r *room) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rooms = append(s.rooms, r); len(s.rooms) == 1 {
		s.fired = s.clock.Now()
		loop.Wake(s.joined)
	}
}

func (s *slot) remove(r *room) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rooms = slices.DeleteFunc(s.rooms, func(other *room) bool { return other == r })
}

func (s *slot) run(ctx context.Context, sleepUntil func(time.Duration)) {
	for ctx.Err() == nil {
		if now := s.clock.Now(); s.fire(now) {
			sleepUntil(s.Due(s.Round(now) + 1))
			continue
		}
		select {
		case <-ctx.Done():
		case <-s.joined:
		}
	}
}

// fire wakes the rooms without waiting for any, and reports whether there are some.
func (s *slot) fire(now time.Duration) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fired = now
	s.pending.Store(int32(len(s.rooms)))
	for _, r := range s.rooms {
		loop.Wake(r.wake)
	}
	return len(s.rooms) > 0
}
