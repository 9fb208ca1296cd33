package explore

import (
	"slices"
	"time"
)

// knownFailure is a fault of the product that has yet to be mended. A run that meets
// one still passes. Each has a plan in testdata/known that must go on showing it, so
// mending one means deleting it here and moving its plan to testdata/mended.
type knownFailure struct {
	name     string
	explains func(history, Violation) bool
}

var knownFailures = []knownFailure{
	// A Redis that has lost writes is believed: ended rooms return, and live seats and ticks give way to older ones.
	{"older-redis", func(h history, v Violation) bool {
		replaysAMove := h.of("redis-older").any() && is(v, ticksAdvance, oneHistory, eventsOnce, commandsKept)
		return replaysAMove || h.of(losesWrites...).any() && is(v, staysEnded, seatKept, timelineGoesOn, callsOnce, coinsOnce, coinsKept)
	}},
	// An owner that was cut off for longer than Redis remembers the room's end writes the room back.
	{"revived-room", func(h history, v Violation) bool {
		return is(v, staysEnded) && v.At-v.Since >= 2*time.Minute && h.of(cutsOff...).on(h.workers[v.Room]...).any()
	}},
	// A transfer leaves before the tick that began it is saved. After a crash, the first room has the player's
	// coins too, and takes the old transfer's outcome for that of the player's next one.
	{"duplicated-transfer", func(h history, v Violation) bool {
		return is(v, coinsOnce) && h.restarted(v.Rooms...) > 0 || is(v, seatKept) && v.Travelled && h.restarted(v.Room) > 0
	}},
	// A release that cannot restore a room ends it, though another worker could run it.
	{"broken-release", func(h history, v Violation) bool {
		return h.of("deploy-broken").any() && is(v, roomSurvives, coinsKept)
	}},
	// Leases follow Redis's clock, so a step back delays the recovery of a dead worker's rooms by as much.
	{"late-recovery", func(h history, v Violation) bool {
		return is(v, recovers) && h.of("step-clock").on("redis").where(func(a applied) bool { return a.For < 0 }).any()
	}},
	// A full Redis refuses renewals but not the sweep, so every worker is declared dead.
	{"full-redis", func(h history, v Violation) bool {
		return is(v, timelineGoesOn) && h.between(v.Since, v.At).of("redis-full").any()
	}},
}

func is(v Violation, invariants ...invariant) bool { return slices.Contains(invariants, v.Invariant) }
