//go:build unix

package gateway

import (
	"errors"
	"net"
	"syscall"
)

// directWriter returns a write that does not wait. Calls must not overlap.
func directWriter(conn net.Conn) func([]byte) (int, error) {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return noDirectWrite
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return noDirectWrite
	}
	// The inner function is made once, so that a write allocates nothing.
	var data []byte
	var written int
	var failure error
	attempt := func(fd uintptr) bool {
		written, failure = syscall.Write(int(fd), data)
		return true
	}
	return func(p []byte) (int, error) {
		data = p
		err := raw.Write(attempt)
		data = nil
		switch {
		case err != nil:
			return 0, err
		case failure == nil:
			return written, nil
		case errors.Is(failure, syscall.EAGAIN), errors.Is(failure, syscall.EINTR):
			return 0, nil
		}
		return 0, failure
	}
}
