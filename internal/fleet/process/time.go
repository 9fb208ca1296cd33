package process

import (
	"context"
	"time"
)

var start = time.Now()

// Now reads the process's monotonic clock, which starts at the wall clock's time
// since 1970. So a zero time is long ago, and processes agree on the beat.
func Now() time.Duration { return time.Duration(start.UnixNano()) + time.Since(start) }

// BeatRate is how often a second the fleet's beat falls, counted on Now. Workers
// tick on the beat where a game's rate allows, and a busy gateway sends its inputs
// just before it. Clocks that disagree cost an input up to one beat, and no more.
const BeatRate = 240

// Grid is the instants Phase + n/Rate on Now. Each is computed from n alone, so
// neither rounding nor lateness makes the period drift.
type Grid struct {
	Rate  int64
	Phase time.Duration
}

// Round returns the number of the last instant at or before now.
func (g Grid) Round(now time.Duration) int64 {
	t := int64(now - g.Phase)
	return t/1e9*g.Rate + t%1e9*g.Rate/1e9
}

// Due returns the instant of a round.
func (g Grid) Due(round int64) time.Duration {
	return g.Phase + time.Duration(round/g.Rate*1e9+(round%g.Rate*1e9+g.Rate-1)/g.Rate)
}

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Signal wakes whoever waits on c, which holds one signal. It never blocks.
func Signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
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
