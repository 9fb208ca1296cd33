package gateway

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/roomtide/roomtide/internal/fleet/clock"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/fleet/rawio"
)

const (
	// busySockets is the load from which polling pays. Below it, a message is read as it arrives.
	busySockets = 48
	// busLead is how long before the beat inputs leave, to be at their worker by then.
	busLead = 800 * time.Microsecond
	// pollBytes is the most that one poll reads from a socket, and holds for its reader.
	pollBytes = 16 << 10
)

// poller reads all of a busy gateway's sockets at once, just before each beat, and
// handles their messages itself. Waking a goroutine for every input costs more than
// the rest of its journey, and an input has to wait for its room's tick in any case.
type poller struct {
	clock   clock.Clock
	epoll   int
	outbox  batcher
	loaded  atomic.Bool
	adopted chan struct{}

	mu    sync.Mutex
	conns []*polledConn // by descriptor
	count int

	// Owned by run.
	framer  *framer
	events  []unix.EpollEvent
	ready   []*polledConn
	scratch [pollBytes]byte
}

func newPoller(c clock.Clock, outbox batcher) (*poller, error) {
	framer, err := newFramer()
	if err != nil {
		return nil, err
	}
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("create a poller: %w", err)
	}
	return &poller{clock: c, epoll: epoll, outbox: outbox, framer: framer, adopted: make(chan struct{}, 1)}, nil
}

func (p *poller) setLoad(sockets int) { p.loaded.Store(sockets >= busySockets) }
func (p *poller) busy() bool          { return p.loaded.Load() }

// adopt takes a connection out of Go's poller, which would otherwise still wake
// for every packet, and returns it as c. If it cannot, it returns it as it was.
func (p *poller) adopt(l link, c *polledConn) link {
	direct, ok := l.(*directLink)
	if !ok {
		return l
	}
	var fd int
	var err error
	if direct.raw.Control(func(own uintptr) { fd, err = unix.FcntlInt(own, unix.F_DUPFD_CLOEXEC, 0) }) != nil || err != nil {
		return l
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.watch(unix.EPOLL_CTL_ADD, int32(fd)) != nil {
		_ = unix.Close(fd)
		return l
	}
	_ = l.Close()
	c.poller, c.fd, c.arrived.L = p, int32(fd), &c.mu
	p.conns = append(p.conns, make([]*polledConn, max(fd+1-len(p.conns), 0))...)
	p.conns[fd] = c
	p.count++
	loop.Wake(p.adopted)
	return c
}

func (p *poller) watch(operation int, fd int32) error {
	return unix.EpollCtl(p.epoll, operation, int(fd), &unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLRDHUP | unix.EPOLLET, Fd: fd})
}

func (p *poller) forget(fd int32) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.conns[fd] = nil
	p.count--
	_ = p.watch(unix.EPOLL_CTL_DEL, fd)
}

func (p *poller) run(ctx context.Context) {
	defer unix.Close(p.epoll)
	sleepUntil := p.clock.Alarm(ctx)
	beat := clock.Grid{Rate: clock.SyncRate}
	var work time.Duration // how long a poll takes, smoothed
	var round int64
	for ctx.Err() == nil {
		start := p.clock.Now()
		if !p.poll(start) {
			select {
			case <-p.adopted:
			case <-ctx.Done():
			}
			continue
		}
		now := p.clock.Now()
		work += (min(now-start, 4*time.Millisecond) - work) / 8
		round = max(round+1, beat.Round(now+busLead+work)+1)
		sleepUntil(beat.Due(round) - busLead - work)
	}
}

// poll serves the sockets on which something has arrived. It reports false if there are no sockets.
func (p *poller) poll(now time.Duration) bool {
	p.mu.Lock()
	if p.count == 0 {
		p.mu.Unlock()
		return false
	}
	if len(p.events) < p.count {
		p.events = make([]unix.EpollEvent, 2*p.count)
	}
	events := rawio.Poll(p.epoll, p.events)
	p.ready = p.ready[:0]
	for _, event := range events {
		p.ready = append(p.ready, p.conns[event.Fd])
	}
	p.mu.Unlock()

	if len(events) > 0 {
		p.outbox.Hold()
		defer p.outbox.Flush()
	}
	for i, c := range p.ready {
		c.serve(p, events[i].Events, now)
	}
	clear(p.ready)
	return true
}
