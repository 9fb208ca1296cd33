package rawio

import (
	"net"
	"syscall"
)

// Wrap returns a TCP connection that behaves as before, deadlines included. It
// waits in Go's poller, and makes its calls from this package.
func Wrap(conn net.Conn) net.Conn {
	if tcp, ok := conn.(*net.TCPConn); ok {
		if raw, err := tcp.SyscallConn(); err == nil {
			return &rawConn{conn, raw}
		}
	}
	return conn
}

type rawConn struct {
	net.Conn
	raw syscall.RawConn
}

func (c *rawConn) Read(p []byte) (n int, err error) {
	if len(p) == 0 {
		return 0, nil
	}
	if failure := c.raw.Read(func(fd uintptr) bool {
		n, err = Receive(int(fd), p)
		return n > 0 || err != nil
	}); failure != nil {
		return 0, failure
	}
	return n, err
}

func (c *rawConn) Write(p []byte) (written int, err error) {
	if failure := c.raw.Write(func(fd uintptr) bool {
		for n := 1; n > 0 && written < len(p); written += n {
			n, err = Send(int(fd), p[written:])
		}
		return written == len(p) || err != nil
	}); failure != nil {
		return written, failure
	}
	return written, err
}
