//go:build unix

package process

import (
	"math"
	"syscall"
	"time"
)

// CPUTime returns what this process has used so far, in the kernel too.
func CPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // cannot fail
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// Descriptors returns how many this process may have open.
func Descriptors() int {
	var limit syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // cannot fail
	return int(min(limit.Cur, math.MaxInt32))
}
