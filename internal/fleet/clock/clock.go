// Package clock is a service's source of time. The simulation gives each service
// its own, to skew it, step it and freeze it.
package clock

import (
	"context"
	"time"
)

// Clock is safe for concurrent use. Hold no lock while sleeping on it.
type Clock interface {
	// Now is monotonic, and starts at the wall clock's time since 1970. So a zero
	// time is long ago, and processes agree on a Grid.
	Now() time.Duration
	// Wall may jump.
	Wall() time.Time
	// Sleep waits for d, and reports false if ctx ended first.
	Sleep(ctx context.Context, d time.Duration) bool
	// Alarm returns a way for one goroutine to sleep until a time on Now, or until
	// ctx ends. It is more precise than Sleep.
	Alarm(ctx context.Context) (sleepUntil func(time.Duration))
}

// System returns the machine's clock.
func System() Clock { return system{time.Now()} }

type system struct{ start time.Time }

func (s system) Now() time.Duration { return time.Duration(s.start.UnixNano()) + time.Since(s.start) }
func (system) Wall() time.Time      { return time.Now() }

func (system) Sleep(ctx context.Context, d time.Duration) bool { return Sleep(ctx, d) }

// Sleep is Clock.Sleep on the machine's clock.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
