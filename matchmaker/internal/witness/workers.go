package witness

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/store"
)

// QuietAfter is when a worker is probed. A live one speaks every 50 ms.
const QuietAfter = 62 * time.Millisecond

// A worker is taken for dead after this many probes in a row. Counting probes, not
// time, keeps a matchmaker that was itself paused from blaming the fleet.
const (
	probesUntilGone   = 2
	probesUntilSilent = 6
)

const (
	// probeSpacing gives a worker whose NATS server has died the time to say so in Redis.
	probeSpacing = 35 * time.Millisecond
	// A sweep may find that Redis has heard from a gone worker too lately. So a few more
	// probes follow closely, each with a sweep, until its last save is surely old enough.
	closeProbes  = 5
	closeSpacing = 12 * time.Millisecond
)

// ProbeResult is what came of asking a quiet worker.
type ProbeResult uint8

// The results.
const (
	Answered    ProbeResult = iota
	NoResponder             // NATS knows no such process
	TimedOut
	BusFailed // the asker's own connection is at fault, so the probe shows nothing
)

// Workers tells dead workers from live ones, by what the bus shows.
type Workers struct{ byID map[string]*worker }

type worker struct {
	heardAt        time.Duration
	probing        bool
	absent, missed int // probes in a row
}

// Heard notes that a worker has spoken.
func (ws *Workers) Heard(now time.Duration, id string) {
	if ws.byID == nil {
		ws.byID = map[string]*worker{}
	}
	if ws.byID[id] == nil {
		ws.byID[id] = new(worker)
	}
	w := ws.byID[id]
	w.heardAt = now
	w.absent, w.missed = 0, 0
}

// Due returns the workers that must now be probed until Probed says to stop, and when to ask next.
func (ws *Workers) Due(now time.Duration) (quiet []string, next time.Duration) {
	next = now + QuietAfter
	for id, w := range ws.byID {
		switch {
		case w.probing:
		case now-w.heardAt >= QuietAfter:
			w.probing = true
			quiet = append(quiet, id)
		default:
			next = min(next, w.heardAt+QuietAfter)
		}
	}
	slices.Sort(quiet)
	return quiet, next
}

// Probed takes the result of a probe that was sent at a time. It returns how long after that
// to probe again, or zero to stop, and whether a sweep should now look at the worker.
func (ws *Workers) Probed(now, sent time.Duration, id string, result ProbeResult) (again time.Duration, suspect bool) {
	w := ws.byID[id]
	switch {
	case w == nil:
		return 0, false
	case result == Answered, now-w.heardAt < QuietAfter, w.heardAt > sent:
		*w = worker{heardAt: now}
		return 0, false
	case result == NoResponder:
		w.absent++
		if extra := w.absent - probesUntilGone; extra >= 0 && extra < closeProbes {
			return closeSpacing, true
		}
		return probeSpacing, w.absent == probesUntilGone+closeProbes
	case result == TimedOut:
		w.absent = 0
		w.missed++
		return probeSpacing, w.missed == probesUntilSilent
	}
	w.absent, w.missed = 0, 0
	return probeSpacing, false
}

// Suspects lists the workers that seem dead. Redis may know better.
func (ws *Workers) Suspects() (suspects []store.MissingWorker) {
	for id, w := range maps.All(ws.byID) {
		if w.absent >= probesUntilGone || w.missed >= probesUntilSilent {
			suspects = append(suspects, store.MissingWorker{ID: id, Gone: w.absent >= probesUntilGone})
		}
	}
	slices.SortFunc(suspects, func(a, b store.MissingWorker) int { return cmp.Compare(a.ID, b.ID) })
	return suspects
}

// Remove forgets a worker until it speaks again.
func (ws *Workers) Remove(id string) { delete(ws.byID, id) }
