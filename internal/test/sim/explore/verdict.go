package explore

import (
	"slices"
	"time"
)

// Kinds of fault, by what they do.
var (
	cutsOff      = []string{"freeze", "isolate", "partition", "delay", "slow-consumer"}
	losesWrites  = []string{"redis-empty", "redis-older"}
	blocksWrites = []string{"redis-cut-before", "redis-cut-after", "redis-stall", "redis-down", "redis-full"}
	drains       = []string{"restart", "deploy", "deploy-next", "deploy-broken"}
)

// judge drops the violations that are allowed, and names the known failure behind any other.
func (h history) judge(violations []Violation) (left []Violation) {
	for _, v := range violations {
		before := h.between(0, v.At)
		if before.allows(v) {
			continue
		}
		for _, known := range knownFailures {
			if v.Known == "" && known.explains(before, v) {
				v.Known = known.name
			}
		}
		left = append(left, v)
	}
	return left
}

// allows reports whether the docs say that these faults may cost this. Most invariants
// hold whatever happens. docs/failures.md and docs/backend.md list the exceptions.
func (h history) allows(v Violation) bool {
	switch v.Invariant {
	case pauseBounded:
		return h.between(v.Since-recoveryBound, v.At).where(func(a applied) bool {
			planned := a.Kind == "deploy" || a.Kind == "deploy-next"
			return !planned && (!kindNamed(a.Kind).byPlayer || a.Targets[0] == v.Player)
		}).any()
	case timelineGoesOn:
		return h.lostWorker(v)
	case fewTicksUndone:
		return !h.killedWhileSaving(v)
	case commandsKept, callsOnce: // in the ticks that a crash undid
		return h.restarted(v.Room) > 0
	case seatKept:
		undidJoin := slices.ContainsFunc(h.restarts, func(r restart) bool { return r.room == v.Room && r.at > v.Since-grace && r.tick < v.Joined })
		return v.At-v.Since >= grace || undidJoin || h.lostWithRedis(v.Room)
	case roomSurvives:
		const crashesInARow = 2 // before the one that ends it
		return h.lostWithRedis(v.Room) || h.restarted(v.Room) >= crashesInARow
	case resultKept:
		return h.of(losesWrites...).any()
	case coinsKept:
		return h.forgotCalls(v)
	}
	return false
}

// lostWorker reports whether a room's worker died, or may have looked dead for a lease.
func (h history) lostWorker(v Violation) bool {
	const lease = 2 * time.Second
	h = h.between(v.Since-2*lease, v.At)
	own := h.on(v.Workers...)
	leapt := h.of("step-clock").on("redis").where(func(a applied) bool { return a.For > 0 })
	stoppedWithoutRedis := own.of(drains...).any() && h.of(blocksWrites...).total() > 15*time.Second
	return own.of("kill").any() || own.of(cutsOff...).total() >= lease/2 || leapt.any() || stoppedWithoutRedis
}

// killedWhileSaving reports whether a worker was killed with nothing else between it and Redis.
func (h history) killedWhileSaving(v Violation) bool {
	kills := h.of("kill").on(v.Workers[0]).faults
	if len(kills) == 0 {
		return false
	}
	h = h.between(kills[0].At-5*time.Second, v.At)
	return !h.of(slices.Concat(losesWrites, blocksWrites, []string{"step-clock"})...).any() && !h.of(cutsOff...).on(v.Workers...).any()
}

// lostWithRedis reports whether Redis lost its data while a room had no worker to write it back.
func (h history) lostWithRedis(room string) bool {
	return h.of(losesWrites...).any() && h.of(slices.Concat(cutsOff, drains, []string{"kill"})...).on(h.workers[room]...).any()
}

// forgotCalls reports whether a crash may have lost a call to the bank, or its answer.
func (h history) forgotCalls(v Violation) bool {
	rooms := v.Rooms
	if v.Travelled {
		for room := range h.workers {
			rooms = append(rooms, room)
		}
	}
	return h.restarted(rooms...) > 0 || slices.ContainsFunc(rooms, func(room string) bool {
		return h.lostWithRedis(room) || h.of("kill").on(h.workers[room]...).any()
	})
}
