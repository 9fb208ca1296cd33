//go:build !unix

package process

import "time"

func cpuTime() (used time.Duration, known bool) { return 0, false }
