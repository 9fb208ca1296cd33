package explore

import (
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/test/sim"
)

// agenda runs a run's steps in order of time, all on the run's goroutine.
type agenda struct {
	fleet *sim.Fleet
	steps []step // soonest first
}

type step struct {
	at  time.Duration
	run func()
}

func (a *agenda) after(d time.Duration, run func()) {
	at := a.fleet.Net.Elapsed() + d
	i := slices.IndexFunc(a.steps, func(s step) bool { return s.at > at })
	if i < 0 {
		i = len(a.steps)
	}
	a.steps = slices.Insert(a.steps, i, step{at, run})
}

// finish returns when no step is left, those that steps add included.
func (a *agenda) finish() {
	for len(a.steps) > 0 {
		next := a.steps[0]
		a.steps = a.steps[1:]
		a.fleet.Sleep(next.at - a.fleet.Net.Elapsed())
		next.run()
	}
}
