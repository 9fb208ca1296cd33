package simnet

import (
	"math/rand/v2"
	"time"
)

// A hop between two hosts takes their own latencies, and from minHop to maxHop more.
const (
	minHop = 100 * time.Microsecond
	maxHop = 300 * time.Microsecond
)

// link is the way from one host to another. Faults on it nest, so that each can end by itself.
type link struct {
	from, to   *Host
	random     *rand.Rand
	partitions int
	delay      time.Duration
}

func (n *Net) link(from, to *Host) *link {
	l := n.links[[2]*Host{from, to}]
	if l == nil {
		l = &link{from: from, to: to, random: n.Rand(from.Name + ">" + to.Name)}
		n.links[[2]*Host{from, to}] = l
	}
	return l
}

func (l *link) cut() bool {
	return l.from != l.to && l.partitions+l.from.isolations+l.to.isolations > 0
}

func (l *link) latency() time.Duration {
	return l.from.latency + l.to.latency + l.delay + minHop + time.Duration(l.random.Int64N(int64(maxHop-minHop)))
}

// Partition stops all traffic between two hosts until heal is called. Streams keep
// their bytes, as TCP does, and the bus loses its messages between the two.
func (n *Net) Partition(a, b *Host) (heal func()) {
	return n.nest(func(by int) {
		n.link(a, b).partitions += by
		n.link(b, a).partitions += by
	})
}

// Delay adds to the latency from one host to another until heal is called.
func (n *Net) Delay(from, to *Host, d time.Duration) (heal func()) {
	return n.nest(func(by int) { n.link(from, to).delay += time.Duration(by) * d })
}

// nest calls change with 1 now, and with -1 when the returned function is called.
func (n *Net) nest(change func(by int)) (undo func()) {
	apply := func(by int) {
		n.mu.Lock()
		defer n.mu.Unlock()
		change(by)
		n.unblock()
	}
	apply(1)
	return func() { apply(-1) }
}

func (n *Net) unblock() {
	blocked := n.blocked
	n.blocked = nil
	for _, q := range blocked {
		n.schedule(0, q.deliver)
	}
}

// queue is one direction of a connection. It delivers in order and loses nothing.
type queue struct {
	*link
	waiting []delivery
}

type delivery struct {
	at time.Duration
	// unsent is for what a frozen host wrote. It leaves only once that has thawed.
	unsent bool
	arrive func()
}

// send has arrive called at the far end.
func (q *queue) send(arrive func()) {
	n := q.from.net
	q.waiting = append(q.waiting, delivery{n.Elapsed() + q.latency(), q.from.frozen(), arrive})
	if len(q.waiting) == 1 {
		n.schedule(q.waiting[0].at, q.deliver)
	}
}

func (q *queue) deliver() {
	n, first := q.from.net, q.waiting[0]
	if q.cut() || q.to.frozen() || first.unsent && q.from.frozen() {
		n.blocked = append(n.blocked, q)
		return
	}
	q.waiting = q.waiting[1:]
	if len(q.waiting) > 0 {
		n.schedule(q.waiting[0].at, q.deliver)
	}
	if !first.unsent || !q.from.diedFrozen || q.to == q.from {
		first.arrive()
	}
}
