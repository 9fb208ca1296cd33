//go:build !linux

package clock

import (
	"context"
	"time"
)

// Alarm uses Go's own timers, which are on time here.
func (s system) Alarm(ctx context.Context) func(time.Duration) {
	return func(at time.Duration) { s.Sleep(ctx, at-s.Now()) }
}
