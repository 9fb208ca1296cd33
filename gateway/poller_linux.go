package gateway

import (
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/roomtide/roomtide/internal/service"
)

const (
	// busySockets is the load from which polling pays. Below it, a message is read as it arrives.
	busySockets = 48
	// busLead is how long before the beat inputs leave, to be at their worker by then.
	busLead = 800 * time.Microsecond
	// pollBytes is the most that one poll reads from a socket, and holds for its reader.
	pollBytes = 16 << 10
)

// poller reads all of a busy gateway's sockets at once, just before each beat.
// Waking a thread for every input costs more than the rest of its journey, and
// an input has to wait for its room's tick in any case.
type poller struct {
	epoll   int
	flush   func()
	loaded  atomic.Bool
	adopted chan struct{}
	// reading counts the readers that have yet to finish with the last poll, which began at began.
	reading     atomic.Int32
	began, took atomic.Int64

	mu    sync.Mutex
	conns map[int32]*polledConn

	// Owned by run.
	events  []unix.EpollEvent
	ready   []*polledConn
	scratch [pollBytes]byte
}

// newPoller returns a poller that calls flush when the readers have handled a poll.
func newPoller(flush func()) (*poller, error) {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("create a poller: %w", err)
	}
	return &poller{epoll: epoll, flush: flush, adopted: make(chan struct{}, 1), conns: map[int32]*polledConn{}}, nil
}

func (p *poller) setLoad(sockets int) { p.loaded.Store(sockets >= busySockets) }
func (p *poller) busy() bool          { return p.loaded.Load() }

// adopt takes a connection out of Go's poller, which would otherwise still wake
// for every packet. It returns nil, and leaves the connection alone, if it cannot.
func (p *poller) adopt(conn net.Conn) (net.Conn, func([]byte) (int, error)) {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return nil, nil
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return nil, nil
	}
	c := &polledConn{Conn: conn, poller: p}
	c.arrived.L = &c.mu
	if raw.Control(func(fd uintptr) { c.fd, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) }) != nil || err != nil {
		return nil, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if unix.EpollCtl(p.epoll, unix.EPOLL_CTL_ADD, c.fd, &unix.EpollEvent{Events: unix.EPOLLIN, Fd: int32(c.fd)}) != nil {
		_ = unix.Close(c.fd)
		return nil, nil
	}
	_ = conn.Close()
	p.conns[int32(c.fd)] = c
	select {
	case p.adopted <- struct{}{}:
	default:
	}
	return c, c.tryWrite
}

func (p *poller) forget(fd int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.conns, int32(fd))
	_ = unix.EpollCtl(p.epoll, unix.EPOLL_CTL_DEL, fd, nil)
}

func (p *poller) run(ctx context.Context) {
	defer unix.Close(p.epoll)
	beat := service.Grid{Rate: service.BeatRate}
	var work time.Duration // how long a poll takes, smoothed
	var round int64
	for ctx.Err() == nil {
		if !p.poll() {
			select {
			case <-p.adopted:
			case <-ctx.Done():
			}
		}
		work += (min(time.Duration(p.took.Load()), 4*time.Millisecond) - work) / 8
		now := service.Now()
		round = max(round+1, beat.Round(now+busLead+work)+1)
		time.Sleep(beat.Due(round) - busLead - work - now)
	}
}

// poll reads what has arrived and then wakes the readers. It reports false if there are no sockets.
func (p *poller) poll() bool {
	start := service.Now()
	p.mu.Lock()
	if len(p.events) < len(p.conns) {
		p.events = make([]unix.EpollEvent, 2*len(p.conns))
	}
	some := len(p.conns) > 0
	p.ready = p.ready[:0]
	if some {
		n, _ := unix.EpollWait(p.epoll, p.events, 0) // interrupted at worst, until the next beat
		for _, event := range p.events[:max(n, 0)] {
			p.ready = append(p.ready, p.conns[event.Fd])
		}
	}
	p.mu.Unlock()

	waiting := p.ready[:0]
	for _, c := range p.ready {
		if c.fill(p.scratch[:]) {
			waiting = append(waiting, c)
		}
	}
	p.began.Store(int64(start))
	p.reading.Store(int32(len(waiting)))
	for _, c := range waiting {
		c.arrived.Signal()
	}
	clear(p.ready)
	return some
}

// readerDone is called by a woken reader that wants more.
func (p *poller) readerDone() {
	if p.reading.Add(-1) == 0 {
		p.flush()
		p.took.Store(int64(service.Now()) - p.began.Load())
	}
}
