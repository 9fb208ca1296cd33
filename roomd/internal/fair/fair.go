// Package fair shares a worker's cores among its rooms. It runs about as many turns at once as
// there are cores, so the worker's other goroutines never queue behind rooms. Of the tasks that
// wait, the one that has lately used least goes first, so overload slows only the heavy ones.
package fair

import (
	"container/heap"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/clock"
)

const (
	// memory is the time over which a task's use of the cores is forgotten, by a factor of e.
	memory = time.Second
	// Slice is the turn from which a task counts as heavy.
	Slice = 2 * time.Millisecond
	// A turn cannot be interrupted, so a task that has waited for long starts beside it: a light one
	// after a Slice, and a heavy one after heavyPatience. Each such extra turn doubles the next wait.
	heavyPatience = 128 * Slice
	mostDoublings = 7
)

// Task is something that takes turns. It has at most one at a time.
type Task struct {
	// Turn is called on one of the scheduler's goroutines.
	Turn func()

	// The scheduler's mutex guards these.
	waiting, running bool
	again            bool // it was submitted during its turn
	began            time.Duration
	longTurns        int // in a row
	// rank is the time at which its recent use, as it is forgotten, comes to one second. So
	// ranks compare as the uses do, whenever each was last brought up to date.
	rank time.Duration
}

func (t *Task) charge(now, spent time.Duration) {
	used := math.Exp(float64(t.rank-now)/float64(memory)) + max(spent, time.Microsecond).Seconds()
	t.rank = now + time.Duration(math.Log(used)*float64(memory))
	if t.longTurns++; spent < Slice {
		t.longTurns = 0
	}
}

// Scheduler is safe for concurrent use. Its goroutines end when no task waits.
type Scheduler struct {
	clock clock.Clock
	cores int
	idle  func()

	mu      sync.Mutex
	waiting queue
	running []*Task     // in the order in which they began
	review  *time.Timer // runs while tasks wait
	armed   bool
}

// New returns a scheduler that calls idle, which must not wait, whenever its last turn has ended.
func New(c clock.Clock, cores int, idle func()) *Scheduler {
	s := &Scheduler{clock: c, cores: max(cores, 1), idle: idle}
	s.review = time.AfterFunc(time.Hour, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.armed = false
		s.dispatch()
	})
	s.review.Stop()
	return s
}

// Submit gives each task a turn that begins after this call.
func (s *Scheduler) Submit(tasks ...*Task) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range tasks {
		s.enqueue(t)
	}
	s.dispatch()
}

// Do runs f in a turn, after the light tasks, and waits for it.
func (s *Scheduler) Do(f func()) {
	done := make(chan struct{})
	t := &Task{Turn: func() { defer close(done); f() }, longTurns: 1}
	t.charge(s.clock.Now(), Slice)
	s.Submit(t)
	<-done
}

// Contended reports whether any task waits for a turn.
func (s *Scheduler) Contended() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.waiting) > 0
}

func (s *Scheduler) enqueue(t *Task) {
	if t.running {
		t.again = true
	} else if !t.waiting {
		t.waiting = true
		heap.Push(&s.waiting, t)
	}
}

func (s *Scheduler) dispatch() {
	now := s.clock.Now()
	for t := s.next(now); t != nil; t = s.next(now) {
		go s.serve(t)
	}
}

// serve runs a turn, and then others for as long as it may.
func (s *Scheduler) serve(t *Task) {
	for t != nil {
		t.Turn()
		now := s.clock.Now()
		s.mu.Lock()
		s.finish(now, t)
		t = s.next(now)
		idle := len(s.running) == 0
		s.mu.Unlock()
		if idle {
			s.idle()
		}
	}
}

func (s *Scheduler) finish(now time.Duration, t *Task) {
	i := slices.Index(s.running, t)
	s.running = slices.Delete(s.running, i, i+1)
	t.running = false
	t.charge(now, now-t.began)
	if t.again {
		t.again = false
		s.enqueue(t)
	}
}

// next begins the turn of the first task that waits, if it may have one now.
func (s *Scheduler) next(now time.Duration) (t *Task) {
	if len(s.waiting) > 0 && s.mayBegin(now, s.waiting[0].task) {
		t = heap.Pop(&s.waiting).(*Task)
		t.waiting, t.running = false, true
		t.began = now
		s.running = append(s.running, t)
	}
	switch backlog := len(s.waiting) > 0; {
	case backlog && !s.armed:
		s.review.Reset(Slice)
	case !backlog && s.armed:
		s.review.Stop()
	}
	s.armed = len(s.waiting) > 0
	return t
}

func (s *Scheduler) mayBegin(now time.Duration, t *Task) bool {
	extra := len(s.running) - s.cores
	if extra < 0 {
		return true
	}
	patience := Slice << min(extra, mostDoublings)
	if t.longTurns >= 2 {
		patience = heavyPatience << min(extra, mostDoublings/2)
	}
	return now-s.running[len(s.running)-1].began >= patience
}

// queue implements heap.Interface, with the lowest rank first. It has the ranks itself, since thousands of tasks do not stay in the cache.
type queue []place

type place struct {
	rank time.Duration
	task *Task
}

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].rank < q[j].rank }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(t any)        { *q = append(*q, place{t.(*Task).rank, t.(*Task)}) }

func (q *queue) Pop() any {
	last := len(*q) - 1
	t := (*q)[last].task
	*q = slices.Delete(*q, last, last+1)
	return t
}
