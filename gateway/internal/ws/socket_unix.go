//go:build unix

package ws

import (
	"errors"
	"net"
	"syscall"
)

// directLink writes to the descriptor. Calls of tryWrite must not overlap.
type directLink struct {
	net.Conn
	raw syscall.RawConn
	// attempt is made once, with these for its arguments, so that a write allocates nothing.
	attempt func(fd uintptr) bool
	data    []byte
	written int
	failure error
}

func newLink(conn net.Conn) link {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return portableLink{conn}
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return portableLink{conn}
	}
	l := &directLink{Conn: conn, raw: raw}
	l.attempt = func(fd uintptr) bool {
		l.written, l.failure = syscall.Write(int(fd), l.data)
		return true
	}
	return l
}

func (l *directLink) tryWrite(p []byte) (int, error) {
	l.data = p
	err := l.raw.Write(l.attempt)
	l.data = nil
	switch {
	case err != nil:
		return 0, err
	case l.failure == nil:
		return l.written, nil
	case errors.Is(l.failure, syscall.EAGAIN), errors.Is(l.failure, syscall.EINTR):
		return 0, nil
	}
	return 0, l.failure
}
