//go:build !unix

package service

import "time"

func cpuTime() (used time.Duration, known bool) { return 0, false }
