//go:build linux

package load

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Usage returns the CPU time that a process has used, in all its threads, and its resident bytes
// without the pages of its program's files.
func Usage(pid int) (cpu time.Duration, resident int, err error) {
	var used unix.Timespec
	// The id of a process's CPU clock, as clock_getcpuclockid(3) makes it.
	if err := unix.ClockGettime(int32(^pid<<3|2), &used); err != nil {
		return 0, 0, fmt.Errorf("CPU time of process %d: %w", pid, err)
	}
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	if err != nil {
		return 0, 0, err
	}
	var size, pages, shared int
	_, err = fmt.Sscan(string(statm), &size, &pages, &shared)
	return time.Duration(used.Nano()), (pages - shared) * os.Getpagesize(), err
}
