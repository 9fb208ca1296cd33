//go:build !unix

package process

import "time"

// CPUTime is not measured on this system, so a load counts only the time in ticks and on sockets.
func CPUTime() time.Duration { return 0 }

// Descriptors returns zero, for no limit.
func Descriptors() int { return 0 }
