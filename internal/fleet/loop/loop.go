// Package loop starts, paces and wakes a service's long-running goroutines.
package loop

import (
	"context"
	"sync"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/clock"
)

// Start runs loops that outlive ctx, as they must during a drain. The
// returned function ends them and waits for them.
func Start(ctx context.Context, loops ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	for _, loop := range loops {
		running.Go(func() { loop(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}

// Every returns a loop that calls f once a period until its context ends. Periods
// that pass while f runs, or while the process is paused, are not made up for.
func Every(c clock.Clock, period time.Duration, f func(context.Context)) func(context.Context) {
	return func(ctx context.Context) {
		for next := c.Now() + period; c.Sleep(ctx, next-c.Now()) && ctx.Err() == nil; {
			next += (c.Now()-next)/period*period + period
			f(ctx)
		}
	}
}

// EveryAndWhen returns a loop that calls f once a period, and also whenever wake is signalled.
func EveryAndWhen(c clock.Clock, period time.Duration, wake <-chan struct{}, f func(ctx context.Context, woken bool)) func(context.Context) {
	return func(ctx context.Context) {
		due := make(chan struct{}, 1)
		defer Start(ctx, Every(c, period, func(context.Context) { Wake(due) }))()
		for {
			select {
			case <-ctx.Done():
				return
			case <-due:
				f(ctx, false)
			case <-wake:
				f(ctx, true)
			}
		}
	}
}

// Wake signals whoever waits on c, which holds one signal. It never blocks.
func Wake(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
