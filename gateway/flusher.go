package gateway

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/clock"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/proto"
)

const (
	longRound   = 10 * time.Millisecond
	longestRest = 20 * time.Millisecond
)

// flusher makes the system calls for sockets that have something queued. When it
// falls behind, later messages join those that wait and share their call, so a
// saturated gateway delays a message by one round of its sockets and no more.
type flusher struct {
	clock clock.Clock
	wake  chan struct{}
	// rests leaves a third of the time to others, by resting after a long round.
	rests bool

	mu      sync.Mutex
	waiting []*socket // each at most once
}

func (f *flusher) add(s *socket) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.waiting = append(f.waiting, s); len(f.waiting) == 1 {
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
		if took := f.clock.Now() - start; f.rests && took > longRound {
			f.clock.Sleep(ctx, min(took/2, longestRest))
		}
	}
}

// flushers has its own for each role, so that no player waits behind a crowd, and
// a crowd cannot take a whole core from them.
type flushers map[proto.Role][]*flusher

func newFlushers(c clock.Clock) (all flushers, loops []func(context.Context)) {
	all = flushers{}
	for _, role := range []proto.Role{proto.RolePlayer, proto.RoleSpectator} {
		for range min(max(runtime.NumCPU()/2, 1), 4) {
			f := &flusher{clock: c, wake: make(chan struct{}, 1), rests: role == proto.RoleSpectator}
			all[role], loops = append(all[role], f), append(loops, f.run)
		}
	}
	return all, loops
}

func (all flushers) of(c *conn) *flusher { return all[c.role][c.id%uint64(len(all[c.role]))] }
