// Package ws carries a gateway's WebSockets, and knows nothing of rooms. It frames whole
// messages itself. The library, coder/websocket, has the handshake, control frames,
// fragments, everything malformed, and the close.
package ws

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/clock"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/proto"
)

const (
	// busySockets is the load from which polling pays. Below it, a message is read as it arrives.
	busySockets = 48
	// After a round of over longRound, a spectators' flusher rests half as long, and at most longestRest.
	longRound   = 10 * time.Millisecond
	longestRest = 20 * time.Millisecond
)

// Batcher is the part of a bus.Outbox with which the poller makes each poll one batch.
type Batcher interface {
	Hold()
	Flush()
}

// Hub is what all of a gateway's sockets share. Calls of Flush, and of Send and SetRole on
// any of its connections, must not overlap. Everything else is safe for concurrent use.
type Hub struct {
	// Loops must run for as long as there are connections.
	Loops []func(context.Context)

	clock  clock.Clock
	poller *poller // nil if there is none
	busy   atomic.Bool
	// polling is the time that the poller has worked so far.
	polling atomic.Int64
	// Each role has its own flushers, so that no player waits behind spectators.
	flushers  map[proto.Role][]*flusher
	buffers   sync.Pool // of *writeBuffer
	unflushed []*Conn
}

// NewHub returns a hub that has a poller if poll is set and the system has one. A hub
// without a poller opens no descriptors, and works on any kind of connection.
func NewHub(c clock.Clock, poll bool, outbox Batcher) (h *Hub, err error) {
	h = &Hub{clock: c, flushers: map[proto.Role][]*flusher{}, buffers: sync.Pool{New: func() any { return new(writeBuffer) }}}
	for _, role := range []proto.Role{proto.RolePlayer, proto.RoleSpectator} {
		for range min(max(runtime.NumCPU()/2, 1), 4) {
			f := &flusher{clock: c, wake: make(chan struct{}, 1), rests: role == proto.RoleSpectator}
			h.flushers[role] = append(h.flushers[role], f)
			h.Loops = append(h.Loops, f.run)
		}
	}
	if poll {
		err = h.addPoller(outbox)
	}
	return h, err
}

// SetLoad says how many sockets are open.
func (h *Hub) SetLoad(sockets int) { h.busy.Store(h.poller != nil && sockets >= busySockets) }

// Busy returns how long the poller and each of the players' flushers have worked so far, always in the same order.
func (h *Hub) Busy() []time.Duration {
	busy := []time.Duration{time.Duration(h.polling.Load())}
	for _, f := range h.flushers[proto.RolePlayer] {
		busy = append(busy, time.Duration(f.worked.Load()))
	}
	return busy
}

// Flush has all that Send has queued written, with one system call for each client. It does not wait.
func (h *Hub) Flush() {
	for _, c := range h.unflushed {
		c.flusher.add(&c.socket)
	}
	clear(h.unflushed)
	h.unflushed = h.unflushed[:0]
}

// flusher makes the system calls for sockets that have something queued. When it
// falls behind, later messages join those that wait and share their call, so a
// saturated gateway delays a message by one round of its sockets and no more.
type flusher struct {
	clock  clock.Clock
	wake   chan struct{}
	rests  bool // after a long round, which leaves a third of the time to others
	worked atomic.Int64

	mu      sync.Mutex
	waiting []*socket // each at most once
}

func (f *flusher) add(s *socket) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.waiting = append(f.waiting, s)
	if len(f.waiting) == 1 {
		loop.Wake(f.wake)
	}
}

func (f *flusher) run(ctx context.Context) {
	var round []*socket
	for {
		select {
		case <-ctx.Done():
			return
		case <-f.wake:
		}
		f.mu.Lock()
		round, f.waiting = f.waiting, round[:0]
		f.mu.Unlock()
		start := f.clock.Now()
		for _, s := range round {
			s.flush()
		}
		clear(round)
		took := f.clock.Now() - start
		f.worked.Add(int64(took))
		if f.rests && took > longRound {
			f.clock.Sleep(ctx, min(took/2, longestRest))
		}
	}
}
