package rawio

import (
	"io"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Receive reads what has arrived, which may be nothing. p must not be empty.
func Receive(fd int, p []byte) (int, error) {
	n, ready, err := transfer(unix.SYS_RECVFROM, fd, p)
	if ready && n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

// Send writes what fits, which may be nothing. p must not be empty.
func Send(fd int, p []byte) (int, error) {
	n, _, err := transfer(unix.SYS_SENDTO, fd, p)
	return n, err
}

func transfer(call uintptr, fd int, p []byte) (n int, ready bool, err error) {
	for {
		done, _, errno := unix.RawSyscall6(call, uintptr(fd), uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)), unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL, 0, 0)
		switch errno {
		case 0:
			return int(done), true, nil
		case unix.EAGAIN:
			return 0, false, nil
		case unix.EINTR:
		default:
			return 0, true, errno
		}
	}
}

// Poll returns the events that an epoll instance has now, in the memory of events.
func Poll(epoll int, events []unix.EpollEvent) []unix.EpollEvent {
	n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(epoll), uintptr(unsafe.Pointer(&events[0])), uintptr(len(events)), 0, 0, 0)
	if errno != 0 {
		return nil // interrupted; the events wait for the next call
	}
	return events[:n]
}
