package explore

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/roomtide/roomtide/internal/test/sim"
)

// applied is a fault as it happened: At is on the log's clock, and Targets are hosts.
type applied struct{ Fault }

// end is when the fault stopped acting. For a drain that is an estimate.
func (a applied) end() time.Duration {
	if kindNamed(a.Kind).duration != lasting || a.Kind == "redis-older" {
		return a.At
	}
	return a.At + a.For
}

// restart is a room that started again in a new timeline.
type restart struct {
	room, worker, reason string
	at, previousAt       time.Duration
	tick, previousTick   int
	// previousTimeline is the one that it replaced, and lostAt when that one was last seen, or its worker was given up.
	previousTimeline string
	lostAt           time.Duration
	// previous are the workers that it was given to since it last started, that one included.
	previous []string
}

// history is what was done to a fleet, and what its workers logged of it. It serves
// to explain violations.
type history struct {
	faults     []applied
	restarts   []restart
	recoveries int
	// releases has each worker's.
	releases map[string]string
	// workers has, by room, all that ran it.
	workers map[string][]string
	// rehomed counts, by room, the workers that were declared dead under it.
	rehomed map[string]int
	// gaps has the rooms whose journal could not be replayed to its end.
	gaps map[string]bool
	// began has when each room first started.
	began map[string]time.Duration
	// failed has when each room first failed, or was given up.
	failed map[string]time.Duration
	// sharded means that Redis is a Cluster.
	sharded bool
	// arrivals has the rules' entries for the coins that transfers brought.
	arrivals []sim.Entry
	// closings has their entries for the games that they ended.
	closings []sim.Entry
	// toldFailed has gateways' entries for the sockets that they closed as room_failed.
	toldFailed []sim.Entry
	// ends has the first log entry of each room's end.
	ends map[string]sim.Entry
}

func (r *run) history() history {
	h := history{
		faults: slices.Clone(r.faults), sharded: len(r.fleet.Shards) > 1, workers: map[string][]string{}, releases: map[string]string{},
		rehomed: map[string]int{}, gaps: map[string]bool{}, began: map[string]time.Duration{}, failed: map[string]time.Duration{}, ends: map[string]sim.Entry{},
	}
	names, last, epochs := map[string]string{}, map[string]*restart{}, map[string]int{}
	for _, e := range r.fleet.Log.Entries() {
		names[e.Text("id")], h.releases[e.From] = e.From, cmp.Or(e.Text("release"), h.releases[e.From])
	}
	for _, e := range r.fleet.Log.Entries() {
		room := e.Text("room")
		h.note(room, e)
		if e.Message == "moving rooms for balance" || e.Message == "room moved" && r.operator != nil && r.operator.canary != nil && e.From == r.operator.canary.Name { // as planned as a deploy's moves
			h.faults = append(h.faults, applied{Fault{At: e.At, Kind: "deploy", Targets: []string{e.From}}})
		}
		switch next := last[room]; {
		case next != nil && strings.HasPrefix(e.Message, "the room starts a new timeline"):
			next.reason = e.Text("reason")
		case e.Message == "room started" && next != nil && next.reason == "" && e.Text("origin") != "created" && e.Number("epoch") < epochs[room]:
			h.workers[room] = append(h.workers[room], e.From) // it was deposed while it restored the room
		case e.Message == "room started":
			epochs[room] = e.Number("epoch")
			if next != nil && e.Text("origin") != "moved" {
				h.recoveries++
			}
			if next != nil && next.previousTimeline != e.Text("timeline") {
				if next.reason == "" && e.Text("origin") == "created" {
					next.reason = "made anew"
				}
				next.worker, next.at, next.tick = e.From, e.At, e.Number("tick")
				next.lostAt = max(next.previousAt, r.rooms.lastSeen(room, cmp.Or(next.lostAt, e.At)))
				h.restarts = append(h.restarts, *next)
			}
			last[room] = &restart{room: room, previousAt: e.At, previousTick: e.Number("tick"), previousTimeline: e.Text("timeline"), previous: []string{e.From}}
			h.workers[room] = append(h.workers[room], e.From)
		case next != nil && (e.Message == "room rehomed" || e.Text("to") != ""):
			heir := names[e.Text("to")+e.Text("worker")]
			next.lostAt = cmp.Or(next.lostAt, e.At)
			next.previous, h.workers[room] = append(next.previous, heir), append(h.workers[room], heir)
		case next != nil && e.Message == "the room waits for Redis" && !slices.Contains(next.previous, e.From): // a move's answer was lost
			next.previous, h.workers[room] = append(next.previous, e.From), append(h.workers[room], e.From)
		}
	}
	return h
}

func (h *history) note(room string, e sim.Entry) {
	if e.Message == "the room failed" || e.Message == "the game panicked" || e.Text("change") == "abandoned" {
		h.failed[room] = cmp.Or(h.failed[room], e.At)
	}
	switch {
	case e.Message == "room started":
		h.began[room] = cmp.Or(h.began[room], e.At)
	case e.Message == coinsArrive:
		h.arrivals = append(h.arrivals, e)
	case e.Message == marketCloses:
		h.closings = append(h.closings, e)
	case e.Text("close") == "room_failed":
		h.toldFailed = append(h.toldFailed, e)
	case e.Message == "the journal stops early":
		h.gaps[room] = true
	case e.Message == "room rehomed":
		h.rehomed[room]++
	case e.Message == "room ended" && h.ends[room].At == 0:
		h.ends[room] = e
	}
}

// between returns the history up to a time, with only the faults that acted since another.
func (h history) between(from, to time.Duration) history {
	h.restarts = slices.DeleteFunc(slices.Clone(h.restarts), func(r restart) bool { return r.at > to })
	h.ends, h.failed = maps.Clone(h.ends), maps.Clone(h.failed)
	maps.DeleteFunc(h.ends, func(_ string, e sim.Entry) bool { return e.At > to })
	maps.DeleteFunc(h.failed, func(_ string, at time.Duration) bool { return at > to })
	return h.where(func(a applied) bool { return a.At <= to && a.end() >= from })
}

// atOnce returns the history up to a time, with only the faults since another, and the failures that led up to those without a pause.
func (h history) atOnce(from, to time.Duration) history {
	for _, a := range slices.Backward(h.unplanned().sortedByEnd()) {
		if a.end() >= from-together {
			from = min(from, a.At)
		}
	}
	return h.between(from-together, to)
}

func (h history) sortedByEnd() []applied {
	return slices.SortedFunc(slices.Values(h.faults), func(a, b applied) int { return cmp.Compare(a.end(), b.end()) })
}

func (h history) of(kinds ...string) history {
	return h.where(func(a applied) bool { return slices.Contains(kinds, a.Kind) })
}

func (h history) on(hosts ...string) history {
	return h.where(func(a applied) bool {
		return slices.ContainsFunc(a.Targets, func(target string) bool { return slices.Contains(hosts, target) })
	})
}

// onKind keeps the faults at nodes of some kinds.
func (h history) onKind(kinds ...string) history {
	return h.where(func(a applied) bool {
		return slices.ContainsFunc(a.Targets, func(target string) bool {
			kind, _, _ := strings.Cut(target, "-")
			return slices.Contains(kinds, kind)
		})
	})
}

func (h history) where(keep func(applied) bool) history {
	h.faults = slices.DeleteFunc(slices.Clone(h.faults), func(a applied) bool { return !keep(a) })
	return h
}

func (h history) any() bool { return len(h.faults) > 0 }

// total adds up how long the faults lasted.
func (h history) total() (sum time.Duration) {
	for _, a := range h.faults {
		sum += a.end() - a.At
	}
	return sum
}
