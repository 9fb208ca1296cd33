package process

import (
	"context"
	"os"
	"runtime"
	"time"
)

const (
	coresEvery = 100 * time.Millisecond
	// A process takes all its cores when it uses fullShare of one between two looks, or
	// busyShare over calmTime. It gives them up after calmTime below calmShare.
	fullShare, busyShare, calmShare = 0.9, 0.8, 0.7
	calmTime                        = 3 * time.Second
)

// SpareCores keeps Go's scheduler on one core while one is plenty, unless GOMAXPROCS
// is set. With more, every handover between goroutines wakes another thread, which
// is about a tenth of a lightly loaded service's CPU time.
func (p *Process) SpareCores(ctx context.Context) {
	used, known := cpuTime()
	if !known || os.Getenv("GOMAXPROCS") != "" {
		return
	}
	ticker := time.NewTicker(coresEvery)
	defer ticker.Stop()
	start := reading{Now(), used}
	g := governor{last: start, since: start}
	for {
		wanted := false
		select {
		case <-ctx.Done():
			return
		case <-p.wantCores:
			wanted = true
		case <-ticker.C:
		}
		used, _ = cpuTime()
		switch was := g.single; g.look(reading{Now(), used}, wanted) {
		case was:
		case true:
			runtime.GOMAXPROCS(1)
		default:
			runtime.SetDefaultGOMAXPROCS()
		}
	}
}

// WantCores says that some work is about to hold a core for longer than others
// should wait. The process then has all of them for at least calmTime.
func (e *Env) WantCores() { Signal(e.wantCores) }

// reading is the CPU time that the process had used at some time.
type reading struct{ at, used time.Duration }

func (r reading) shareSince(earlier reading) float64 {
	return float64(r.used-earlier.used) / float64(r.at-earlier.at)
}

type governor struct {
	single      bool
	last, since reading
}

// look reports whether one core will do.
func (g *governor) look(now reading, wanted bool) bool {
	switch {
	case wanted || g.single && now.shareSince(g.last) > fullShare:
		g.single, g.since = false, now
	case now.at-g.since.at >= calmTime:
		share := now.shareSince(g.since)
		g.single, g.since = share < calmShare || g.single && share < busyShare, now
	}
	g.last = now
	return g.single
}
