package roomd

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/roomtide/roomtide/internal/service"
)

// slotsPerPeriod trades the size of batches against the wait within one.
const slotsPerPeriod = 4

// schedule wakes rooms in a few aligned slots for each tick rate. Its set of slots
// is fixed before the worker starts.
type schedule struct{ slots map[int][]*slot }

// slot is a grid of instants, phase + n/rate. Each is computed from n alone, so
// neither rounding nor the work in a tick makes the period drift.
type slot struct {
	rate  int64
	phase time.Duration
	// pending counts the rooms that have yet to finish the current round.
	pending atomic.Int32
	joined  chan struct{}

	mu    sync.Mutex
	rooms []*room
	fired time.Duration
}

func newSchedule() *schedule { return &schedule{slots: map[int][]*slot{}} }

func (s *schedule) addRate(rate int) {
	for i := len(s.slots[rate]); i < slotsPerPeriod; i++ {
		phase := time.Second * time.Duration(i) / time.Duration(rate*slotsPerPeriod)
		s.slots[rate] = append(s.slots[rate], &slot{rate: int64(rate), phase: phase, joined: make(chan struct{}, 1)})
	}
}

func (s *schedule) loops() (loops []func(context.Context)) {
	for _, slots := range s.slots {
		for _, slot := range slots {
			loops = append(loops, slot.run)
		}
	}
	return loops
}

// running reports whether every slot with rooms has fired within its period and slack.
func (s *schedule) running(now, slack time.Duration) bool {
	for _, slots := range s.slots {
		for _, slot := range slots {
			if size, fired := slot.state(); size > 0 && now-fired > time.Second/time.Duration(slot.rate)+slack {
				return false
			}
		}
	}
	return true
}

// emptiest returns the slot of that rate with the fewest rooms.
func (s *schedule) emptiest(rate int) *slot {
	return slices.MinFunc(s.slots[rate], func(a, b *slot) int {
		m, _ := a.state()
		n, _ := b.state()
		return m - n
	})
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
		s.fired = service.Now()
		signal(s.joined)
	}
}

func (s *slot) remove(r *room) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rooms = slices.DeleteFunc(s.rooms, func(other *room) bool { return other == r })
}

// round returns the number of the last instant at or before now.
func (s *slot) round(now time.Duration) int64 {
	t := int64(now - s.phase)
	return t/1e9*s.rate + t%1e9*s.rate/1e9
}

// due returns the instant of a round.
func (s *slot) due(round int64) time.Duration {
	return s.phase + time.Duration(round/s.rate*1e9+(round%s.rate*1e9+s.rate-1)/s.rate)
}

func (s *slot) run(ctx context.Context) {
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.joined:
		case <-timer.C:
		}
		now := service.Now()
		if s.fire(now) {
			timer.Reset(s.due(s.round(now)+1) - service.Now())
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
		signal(r.wake)
	}
	return len(s.rooms) > 0
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
