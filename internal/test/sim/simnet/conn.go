package simnet

import (
	"io"
	"net"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/loop"
)

// window is how many bytes may be unread before a Write waits.
const window = 256 << 10

// conn is one end of a stream.
type conn struct {
	host *Host
	peer *conn
	out  queue

	in             []byte
	unread         int // of what this end wrote
	closed         bool
	reader, writer waiter
}

// waiter is the reading or the writing side of a conn.
type waiter struct {
	changed  chan struct{}
	deadline time.Time
	err      error
}

func (h *Host) newConn(to *Host) *conn {
	c := &conn{host: h, out: queue{link: h.net.link(h, to)}}
	c.reader.changed, c.writer.changed = make(chan struct{}, 1), make(chan struct{}, 1)
	h.conns = append(h.conns, c)
	return c
}

func (w *waiter) fail(err error) {
	w.err = err
	loop.Wake(w.changed)
}

// wait gives up the network's lock until something may have changed.
func (w *waiter) wait(n *Net) error {
	var expired <-chan time.Time
	if !w.deadline.IsZero() {
		left := time.Until(w.deadline)
		if left <= 0 {
			return os.ErrDeadlineExceeded
		}
		timer := time.NewTimer(left)
		defer timer.Stop()
		expired = timer.C
	}
	n.mu.Unlock()
	defer n.mu.Lock()
	select {
	case <-w.changed:
	case <-expired:
	}
	return nil
}

func (c *conn) Read(p []byte) (int, error) {
	n := c.host.net
	n.mu.Lock()
	defer n.mu.Unlock()
	for len(c.in) == 0 {
		if c.reader.err != nil {
			return 0, c.reader.err
		}
		if err := c.reader.wait(n); err != nil {
			return 0, err
		}
	}
	read := copy(p, c.in)
	c.in = c.in[read:]
	c.peer.unread -= read
	loop.Wake(c.peer.writer.changed)
	return read, nil
}

func (c *conn) Write(p []byte) (int, error) {
	n := c.host.net
	n.mu.Lock()
	defer n.mu.Unlock()
	for c.writer.err == nil && c.unread >= window {
		if err := c.writer.wait(n); err != nil {
			return 0, err
		}
	}
	if c.writer.err != nil {
		return 0, c.writer.err
	}
	data := slices.Clone(p)
	c.unread += len(data)
	c.out.send(func() { c.peer.receive(data) })
	return len(p), nil
}

func (c *conn) receive(data []byte) {
	if !c.closed {
		c.in = append(c.in, data...)
		loop.Wake(c.reader.changed)
	}
}

func (c *conn) Close() error {
	c.host.net.mu.Lock()
	defer c.host.net.mu.Unlock()
	c.close()
	return nil
}

func (c *conn) close() {
	if c.closed {
		return
	}
	c.closed, c.in = true, nil
	c.reader.fail(net.ErrClosed)
	c.writer.fail(net.ErrClosed)
	c.host.conns = slices.DeleteFunc(c.host.conns, func(other *conn) bool { return other == c })
	c.out.send(func() {
		if !c.peer.closed {
			c.peer.reader.fail(io.EOF)
			c.peer.writer.fail(syscall.EPIPE)
		}
	})
}

func (c *conn) SetDeadline(t time.Time) error      { return c.setDeadline(t, &c.reader, &c.writer) }
func (c *conn) SetReadDeadline(t time.Time) error  { return c.setDeadline(t, &c.reader) }
func (c *conn) SetWriteDeadline(t time.Time) error { return c.setDeadline(t, &c.writer) }

func (c *conn) setDeadline(t time.Time, sides ...*waiter) error {
	c.host.net.mu.Lock()
	defer c.host.net.mu.Unlock()
	for _, w := range sides {
		w.deadline = t
		loop.Wake(w.changed)
	}
	return nil
}

func (c *conn) LocalAddr() net.Addr  { return address(c.host.Name + ":0") }
func (c *conn) RemoteAddr() net.Addr { return address(c.peer.host.Name + ":0") }

// SyscallConn lets go-redis see that a pooled connection has ended, as it does by
// peeking at a real socket. There is no descriptor behind it.
func (c *conn) SyscallConn() (syscall.RawConn, error) {
	c.host.net.mu.Lock()
	defer c.host.net.mu.Unlock()
	return noDescriptor{}, c.reader.err
}

type noDescriptor struct{}

func (noDescriptor) Control(func(uintptr)) error    { return nil }
func (noDescriptor) Read(func(uintptr) bool) error  { return nil }
func (noDescriptor) Write(func(uintptr) bool) error { return nil }

type address string

func (address) Network() string  { return "tcp" }
func (a address) String() string { return string(a) }
