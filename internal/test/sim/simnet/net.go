// Package simnet is a network for a testing/synctest bubble: hosts with their own
// clocks, byte streams between them, and a stand-in for NATS. Latencies come from a
// seed, and any link or host can be made to fail.
//
// synctest fixes time, but not the order of timers that are due together. So every
// delivery and every wake-up here has an instant of its own, and all that one sets
// off has come to rest before the next begins.
package simnet

import (
	"container/heap"
	"hash/fnv"
	"math/rand/v2"
	"sync"
	"time"
)

// Net is one network. It and all that belongs to it are safe for concurrent use:
// one lock guards them, and nothing waits while holding it.
type Net struct {
	seed  uint64
	start time.Time
	timer *time.Timer
	stop  chan struct{}

	mu     sync.Mutex
	events events
	added  uint64
	digest uint64
	hosts  map[string]*Host
	links  map[[2]*Host]*link
	// blocked are the queues whose first delivery waits for a link to heal or a host to thaw.
	blocked []*queue
}

// New starts a network. Call it inside a bubble, and Close before leaving that.
func New(seed uint64) *Net {
	n := &Net{
		seed: seed, start: time.Now(), timer: time.NewTimer(time.Hour), stop: make(chan struct{}),
		hosts: map[string]*Host{}, links: map[[2]*Host]*link{},
	}
	n.timer.Stop()
	go n.dispatch()
	return n
}

// Close stops all deliveries and wake-ups.
func (n *Net) Close() { close(n.stop) }

// Elapsed is the true time since New, whatever any host's clock says.
func (n *Net) Elapsed() time.Duration { return time.Since(n.start) }

// Digest is a hash of the instant of everything that has happened. Two runs with
// the same digest went the same way, to the nanosecond.
func (n *Net) Digest() uint64 {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.digest
}

// Rand returns the random source that the seed gives to a name. Each user has its
// own, so that one's draws do not shift another's.
func (n *Net) Rand(name string) *rand.Rand {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return rand.New(rand.NewPCG(n.seed, hash.Sum64()))
}

// schedule has run called at a time on Elapsed, under the lock, which the caller holds too.
func (n *Net) schedule(at time.Duration, run func()) {
	n.added++
	heap.Push(&n.events, &event{at, n.added, run})
	if n.events[0].order == n.added {
		n.setTimer()
	}
}

func (n *Net) setTimer() {
	if len(n.events) > 0 {
		n.timer.Reset(max(n.events[0].at-n.Elapsed(), time.Nanosecond))
	}
}

func (n *Net) dispatch() {
	for {
		select {
		case <-n.stop:
			return
		case <-n.timer.C:
		}
		n.mu.Lock()
		n.digest = (n.digest ^ uint64(n.Elapsed())) * 0x100000001b3
		heap.Pop(&n.events).(*event).run()
		n.setTimer()
		n.mu.Unlock()
	}
}

type event struct {
	at    time.Duration
	order uint64
	run   func()
}

// events is a heap, soonest first.
type events []*event

func (e events) Len() int      { return len(e) }
func (e events) Swap(i, j int) { e[i], e[j] = e[j], e[i] }
func (e *events) Push(x any)   { *e = append(*e, x.(*event)) }

func (e events) Less(i, j int) bool {
	return e[i].at < e[j].at || e[i].at == e[j].at && e[i].order < e[j].order
}

func (e *events) Pop() any {
	last := (*e)[len(*e)-1]
	*e = (*e)[:len(*e)-1]
	return last
}
