package gateway

import (
	"net"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/roomtide/roomtide/internal/fleet/rawio"
)

// polledConn is a socket that a poller reads. It has no read deadline.
type polledConn struct {
	// mu is held during every system call, so that none can meet a reused descriptor.
	mu     sync.Mutex
	fd     int32
	closed bool
	// parked is served by the poller. Otherwise what arrives waits in `in` for a goroutine's Read.
	parked  receiver
	readErr error

	in       []byte
	arrived  sync.Cond
	deadline time.Time
	poller   *poller
}

// serve reads what has arrived. The poller is told only of new data, so a socket
// that may hold more, or its end, asks to be reported again.
func (c *polledConn) serve(p *poller, events uint32, now time.Duration) {
	c.mu.Lock()
	if c.readErr != nil {
		c.mu.Unlock()
		return
	}
	n, more := 0, events != unix.EPOLLIN
	if c.parked == nil && len(c.in) >= pollBytes {
		more = true
	} else {
		n, c.readErr = rawio.Receive(int(c.fd), p.scratch[:])
	}
	if more || n == pollBytes {
		_ = p.watch(unix.EPOLL_CTL_MOD, c.fd) // cannot fail while the descriptor is watched
	}
	r, open := c.parked, c.readErr == nil
	c.mu.Unlock()

	data := p.scratch[:n]
	if open && r != nil && p.framer.unframe(data, func(message []byte) { r.receive(message, now) }) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.in = append(c.in, data...)
	c.wake()
}

func (c *polledConn) park(r receiver) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.poller == nil || len(c.in) > 0 || c.readErr != nil {
		return false
	}
	c.parked, c.in = r, nil
	return true
}

// wake finds a reader for what the poller cannot deal with.
func (c *polledConn) wake() {
	if c.parked != nil {
		go c.parked.serve() // its owner waits for it
		c.parked = nil
	}
	c.arrived.Broadcast()
}

func (c *polledConn) Read(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.in) == 0 {
		if c.readErr != nil {
			return 0, c.readErr
		}
		c.arrived.Wait()
	}
	n := copy(p, c.in)
	c.in = c.in[n:]
	return n, nil
}

func (c *polledConn) tryWrite(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return 0, net.ErrClosed
	}
	return rawio.Send(int(c.fd), p)
}

// Write waits for room by trying again, since only a client that is far behind gets here.
func (c *polledConn) Write(p []byte) (written int, err error) {
	for {
		n, err := c.tryWrite(p[written:])
		if written += n; err != nil || written == len(p) {
			return written, err
		}
		c.mu.Lock()
		deadline := c.deadline
		c.mu.Unlock()
		if !deadline.IsZero() && time.Now().After(deadline) {
			return written, os.ErrDeadlineExceeded
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (c *polledConn) SetWriteDeadline(t time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.deadline = t
	return nil
}

func (c *polledConn) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return net.ErrClosed
	}
	c.closed, c.readErr = true, net.ErrClosed
	c.wake()
	c.poller.forget(c.fd)
	return unix.Close(int(c.fd))
}
