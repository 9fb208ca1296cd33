package service

import (
	"context"
	"time"
)

var start = time.Now()

// Now reads the process's monotonic clock. It starts far above zero, so that a
// zero time is long ago, also on the clock of testing/synctest, which starts in 2000.
func Now() time.Duration { return time.Since(start) + 100*365*24*time.Hour }

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Every returns a loop that calls f once a period until its context ends.
func Every(period time.Duration, f func(context.Context)) func(context.Context) {
	return func(ctx context.Context) {
		ticker := time.NewTicker(period)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				f(ctx)
			}
		}
	}
}
