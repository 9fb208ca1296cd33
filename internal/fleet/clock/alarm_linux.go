package clock

import (
	"context"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// alarm wakes one goroutine on time. An idle Go process on Linux sleeps in whole
// milliseconds, so its timers fire up to one late; a timer descriptor does not.
type alarm struct {
	system
	ctx  context.Context
	file *os.File
	raw  syscall.RawConn // nil if there is no descriptor to be had
	// ring is a.set, made once so that sleeping allocates nothing.
	ring func(fd uintptr) bool
	spec unix.ItimerSpec // zero once it has been set
}

func (s system) Alarm(ctx context.Context) func(time.Duration) {
	a := &alarm{system: s, ctx: ctx}
	if fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC); err == nil {
		a.file, a.ring = os.NewFile(uintptr(fd), "alarm"), a.set
		a.raw, _ = a.file.SyscallConn() // fails only for a nil file
		context.AfterFunc(ctx, func() { _ = a.file.Close() })
	}
	return a.sleepUntil
}

func (a *alarm) sleepUntil(at time.Duration) {
	if wait := at - a.Now(); wait > 0 && a.raw != nil {
		// A busy process looks at descriptors seldom, and at its timers all the time.
		_ = a.file.SetReadDeadline(time.Now().Add(wait + time.Millisecond))
		a.spec.Value = unix.NsecToTimespec(int64(wait))
		_ = a.raw.Read(a.ring)
	}
	if wait := at - a.Now(); wait > 0 {
		a.Sleep(a.ctx, wait)
	}
}

// set starts the timer when it is first called, and ends the wait when called again.
func (a *alarm) set(fd uintptr) (done bool) {
	if a.spec == (unix.ItimerSpec{}) {
		return true
	}
	_, _, errno := unix.RawSyscall6(unix.SYS_TIMERFD_SETTIME, fd, 0, uintptr(unsafe.Pointer(&a.spec)), 0, 0, 0)
	a.spec = unix.ItimerSpec{}
	return errno != 0
}
