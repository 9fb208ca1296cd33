package gateway

import (
	"io"
	"net"
	"os"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// keptBuffer is the largest read buffer that an idle socket holds on to.
const keptBuffer = 128

// polledConn is a socket that a poller reads. It has no read deadline.
type polledConn struct {
	net.Conn // closed, and kept for its addresses
	poller   *poller

	// mu is held during every system call, so that none can meet a reused descriptor.
	mu       sync.Mutex
	arrived  sync.Cond
	fd       int
	closed   bool
	in       []byte
	taken    int // of in
	readErr  error
	waiting  bool // the reader is in Read
	woken    bool // the poller counts on the reader's return
	deadline time.Time
}

// transfer makes a call that cannot block, so it skips the scheduler's bookkeeping.
// It returns -1 if the socket is not ready.
func (c *polledConn) transfer(call uintptr, p []byte) (int, error) {
	if c.closed {
		return 0, net.ErrClosed
	}
	n, _, errno := unix.RawSyscall6(call, uintptr(c.fd), uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)), unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL, 0, 0)
	switch errno {
	case 0:
		return int(n), nil
	case unix.EAGAIN, unix.EINTR:
		return -1, nil
	}
	return 0, errno
}

// fill reads what has arrived, and reports whether the reader needs waking.
func (c *polledConn) fill(scratch []byte) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.readErr != nil || len(c.in) >= pollBytes {
		return false
	}
	switch n, err := c.transfer(unix.SYS_RECVFROM, scratch); {
	case err != nil:
		c.readErr = err
	case n == 0:
		c.readErr = io.EOF
	case n > 0:
		c.in = append(c.in, scratch[:n]...)
	}
	c.woken = c.waiting
	return c.waiting
}

func (c *polledConn) Read(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.in) == 0 {
		if c.woken {
			c.woken = false
			c.poller.readerDone()
		}
		if c.readErr != nil {
			return 0, c.readErr
		}
		c.waiting = true
		c.arrived.Wait()
		c.waiting = false
	}
	n := copy(p, c.in[c.taken:])
	if c.taken += n; c.taken == len(c.in) {
		if c.in, c.taken = c.in[:0], 0; cap(c.in) > keptBuffer {
			c.in = nil
		}
	}
	return n, nil
}

func (c *polledConn) tryWrite(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	n, err := c.transfer(unix.SYS_SENDTO, p)
	return max(n, 0), err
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
	c.arrived.Broadcast()
	c.poller.forget(c.fd)
	return unix.Close(c.fd)
}
