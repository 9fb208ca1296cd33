package explore

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/roomtide/roomtide/internal/test/sim"
)

// together is how far apart two failures may be and still count as at once.
const together = 5 * time.Second

// Kinds of fault, by what they do.
var (
	cutsOff      = []string{"freeze", "isolate", "partition", "delay", "slow-consumer"}
	losesWrites  = []string{"redis-empty", "redis-older"}
	blocksWrites = []string{"redis-cut-before", "redis-cut-after", "redis-stall", "redis-down"}
	badDeploys   = []string{"deploy-broken", "deploy-faulty"}
	drains       = append([]string{"restart", "deploy", "deploy-next"}, badDeploys...)
	stopsNode    = slices.Concat(cutsOff, drains, []string{"kill"})
)

// judge drops the violations that are allowed.
func (h history) judge(violations []Violation) []Violation {
	return slices.DeleteFunc(violations, func(v Violation) bool { return h.between(0, v.At).allows(v) })
}

// allows reports whether the docs say that these faults may cost this. Most invariants hold whatever happens, and
// one failure alone costs only time. docs/failures.md and docs/backend.md list the exceptions.
func (h history) allows(v Violation) bool {
	switch v.Invariant {
	case pauseBounded:
		return h.between(v.Since-recoveryBound, v.At).where(func(a applied) bool {
			planned := a.Kind == "deploy" || a.Kind == "deploy-next"
			return !planned && (!kindNamed(a.Kind).byPlayer || a.Targets[0] == v.Player)
		}).any()
	case timelineGoesOn:
		if strings.HasSuffix(v.Detail, "forked") {
			return h.lostWithRedis(v.Room) || h.unheardByWitnesses(v)
		}
		if strings.HasSuffix(v.Detail, "diverged") && h.undidFaultyRelease(v.Room) {
			return true
		}
		return strings.HasSuffix(v.Detail, "other_release") && h.releases[v.Workers[0]] != h.releases[v.Workers[len(v.Workers)-1]] ||
			h.lostTail(v) || h.forgotEnd(v) || h.atOnce(v.Since, v.At).lostWithRedis(v.Room)
	case fewTicksUndone:
		return !h.killedWhileSaving(v)
	case commandsKept: // in the ticks that were undone
		return len(h.afterSeveralFailures(v.Room)) > 0 || h.lostWithRedis(v.Room)
	case lastWordsRead:
		return h.cutLeaveShort(v) || h.inTheWayOfLeave(v).where(func(a applied) bool { return a.Kind != "kill" }).total() >= 2*time.Second
	case lastWordsHeard: // nor does it outlast the room's worker or the player's socket
		return h.cutLeaveShort(v) || h.inTheWayOfLeave(v).any()
	case seatFreed: // a gateway answers a leave itself if the room does not
		h = h.between(v.Since-together, v.At)
		return v.At-v.Since > together || h.of(losesWrites...).any() || h.of(stopsNode...).onKind("gateway").any()
	case callsOnce: // its cause was undone, or a payload came to one room twice
		return h.undidCalls(v.Room) || h.lostWithRedis(v.Room) || v.Travelled && h.lostATransfer(v)
	case seatKept:
		undidJoin := slices.ContainsFunc(h.afterSeveralFailures(v.Room), func(r restart) bool { return r.at > v.Since-grace && r.tick < v.Joined })
		return v.At-v.Since >= grace || undidJoin || h.lostWithRedis(v.Room) || h.forgotEnd(v) || h.rewoundUnnoticed(v)
	case roomSurvives:
		return h.forgotEnd(v) && h.ends[v.Room].Text("code") != "room_failed" || slices.ContainsFunc(h.failedRooms(v), func(room string) bool {
			return h.lostWithRedis(room) || h.killedThrice(room) || h.knewOnlyBadReleases(room) || h.lostTrialJournal(room)
		})
	case oneHistory, timelinesAdvance, breakLogged, staysKicked: // Redis took the room back to an earlier state
		return h.lostWithRedis(v.Room)
	case ticksAdvance: // through a gateway that never showed the later ticks
		return v.NewSocket && h.lostWithRedis(v.Room)
	case staysEnded:
		return h.notYetEndedAgain(v)
	case coinsOnce:
		return h.lostATransfer(v)
	case canaryIsolated: // Redis has forgotten that it left, its clock has cut the wait short, or it goes back after a failure
		return h.of(losesWrites...).any() || h.of("step-clock").on("redis").any() || h.failed[v.Room] != 0
	case rollbackEmpties: // the other release has failed its rooms
		return len(h.failed) > 0
	case maintenanceHolds: // Redis has lost the order, or had lost an older room that its worker has now written back
		began := h.began[v.Room]
		return h.between(v.Since-together, v.At).of(losesWrites...).any() || began != 0 && began < v.Since && h.of(losesWrites...).any()
	case cordonHolds: // the same, or the worker was taken for dead, and has written its own room back
		return h.between(v.Since-together, v.At).of(losesWrites...).any() ||
			slices.Contains(h.workers[v.Room], v.Workers[0]) && (h.of(cutsOff...).on(v.Workers...).any() || h.of(blocksWrites...).any() || h.of("bus-down", "bus-loss").any())
	case resultKept:
		return h.of(losesWrites...).any()
	case coinsKept:
		return h.forgotCalls(v) || v.Travelled && h.lostATransfer(v) || h.undidUnsavedArrival(v.Coin)
	}
	return false
}

// cutLeaveShort reports whether the player's own doings, the end of the game or several failures came with a leave.
func (h history) cutLeaveShort(v Violation) bool {
	h = h.between(v.Since-together, v.At)
	over := slices.ContainsFunc(h.closings, func(e sim.Entry) bool { return e.Text("room") == v.Room && e.At <= v.At })
	return len(h.unplanned().faults) > 1 || over || h.ends[v.Room].At != 0 ||
		h.on(v.Player).of("stall", "drop", "vanish", "travel", "portal", "queue", "change-role").any()
}

// inTheWayOfLeave keeps the failures between a player who leaves and the room. The wait for last commands and their answers is bounded.
func (h history) inTheWayOfLeave(v Violation) history {
	h = h.between(v.Since-together, v.At).unplanned()
	h.faults = slices.Concat(h.of(stopsNode...).onKind("gateway").faults, h.of(append(stopsNode, "overload")...).on(h.workers[v.Room]...).faults,
		h.of("bus-loss", "bus-down").faults, h.of(badDeploys...).faults)
	return h
}

// lostTail reports whether a room's worker was lost, and at the same time something that would have said what its viewers saw.
func (h history) lostTail(v Violation) bool {
	h = h.atOnce(v.Since, v.At)
	own := h.on(v.Workers...)
	stoppedWithoutRedis := own.of(drains...).any() && h.of(blocksWrites...).total() > 15*time.Second
	cutOff := own.of(cutsOff...).total() >= 500*time.Millisecond || (own.of(cutsOff...).any() || h.of("bus-loss").any()) && h.of(blocksWrites...).any()
	seemsGone := own.of("slow-consumer").any() // NATS drops it before it knows, and rooms at rest save nothing
	lostWorker := own.of("kill").any() || cutOff || seemsGone || own.of(badDeploys...).any() ||
		h.of(badDeploys...).any() && h.badRelease(v.Workers...) || stoppedWithoutRedis
	others := h.of(stopsNode...).onKind("gateway", "matchmaker").any() || h.of("bus-loss", "bus-down").any() || h.of(losesWrites...).any() ||
		len(own.of(append(cutsOff, "kill")...).faults) > 1 || own.of(cutsOff...).any() && h.badRelease(v.Workers...)
	lostByBoth := own.of("slow-consumer").any() && h.of(blocksWrites...).any() // NATS drops what such a worker sends
	return lostByBoth || lostWorker && others || cutOff && v.Unseen || h.of(losesWrites...).any() && own.of(drains...).any()
}

// unheardByWitnesses reports whether a room has just lost a worker whose last messages the bus may have lost.
func (h history) unheardByWitnesses(v Violation) bool {
	h = h.atOnce(v.Since, v.At)
	own := h.on(h.workers[v.Room]...)
	lostMessages := h.of("bus-loss", "bus-down").any() || h.of(cutsOff...).onKind("matchmaker").any() || own.of(cutsOff...).any()
	return lostMessages && own.of(append(cutsOff, "kill")...).any() && len(h.unplanned().faults) > 1
}

// afterSeveralFailures returns the new timelines of a room that may have undone something. One after a single failure may not.
func (h history) afterSeveralFailures(room string) []restart {
	return slices.DeleteFunc(slices.Clone(h.restarts), func(r restart) bool {
		return r.room != room || len(h.atOnce(r.lostAt, r.at).unplanned().faults) < 2 && !h.lostWithRedis(room)
	})
}

// unplanned keeps the fleet's failures, without what players do and sound deploys.
func (h history) unplanned() history {
	return h.where(func(a applied) bool {
		return !kindNamed(a.Kind).byPlayer && a.Kind != "deploy" && a.Kind != "deploy-next"
	})
}

func (h history) badRelease(workers ...string) bool {
	return slices.ContainsFunc(workers, func(w string) bool { return slices.Contains(badBuilds, h.releases[w]) })
}

// undidFaultyRelease reports whether a room has played on the faulty release, and has since come back from a failed trial.
func (h history) undidFaultyRelease(room string) bool {
	faulty := func(worker string) bool { return h.releases[worker] == "faulty" }
	return slices.ContainsFunc(h.workers[room], faulty) && len(h.of(badDeploys...).faults) > 1
}

// killedWhileSaving reports whether a worker was killed with nothing else between it and Redis.
func (h history) killedWhileSaving(v Violation) bool {
	kills := h.of("kill").on(v.Workers[0]).faults
	if len(kills) == 0 {
		return false
	}
	h = h.between(kills[0].At-together, v.At)
	return !h.of(slices.Concat(losesWrites, blocksWrites)...).any() && !h.of(cutsOff...).on(v.Workers...).any()
}

// lostWithRedis reports whether Redis lost its data while a room had no worker to write it back.
func (h history) lostWithRedis(room string) bool {
	return slices.ContainsFunc(h.of(losesWrites...).faults, func(loss applied) bool {
		near := h.around(loss)
		return near.of(stopsNode...).on(h.workers[room]...).any() || near.of(blocksWrites...).any() ||
			near.of(badDeploys...).any() && (h.of(drains...).on(h.workers[room]...).any() || h.badRelease(h.workers[room]...))
	})
}

// around keeps the faults that came with a loss of Redis's writes, as far back as those go.
func (h history) around(loss applied) history {
	return h.atOnce(loss.At, loss.At+together).between(loss.At-loss.For-together, loss.At+together)
}

// rewoundUnnoticed reports whether Redis has just lost only writes that are later than some matchmaker's last sweep.
// One that loses the bus does not sweep until a ping has timed out.
func (h history) rewoundUnnoticed(v Violation) bool {
	const betweenSweeps, ping = 200 * time.Millisecond, time.Second
	offBus := slices.Concat(h.of(cutsOff...).onKind("matchmaker").faults, h.of("bus-down").faults)
	return h.between(v.At-time.Second, v.At).of("redis-older").where(func(loss applied) bool {
		return loss.For < betweenSweeps || slices.ContainsFunc(offBus, func(a applied) bool {
			return a.At-betweenSweeps < loss.At-loss.For && loss.At < a.end()+ping+betweenSweeps
		})
	}).any()
}

// lostATransfer reports whether Redis lost writes while something else kept rooms from hearing how their transfers went.
func (h history) lostATransfer(v Violation) bool {
	var workers []string
	for _, room := range v.Rooms {
		workers = append(workers, h.workers[room]...)
	}
	return slices.ContainsFunc(h.of(losesWrites...).faults, func(loss applied) bool {
		near := h.around(loss)
		return len(near.unplanned().faults) > 1 || near.of(drains...).on(workers...).any()
	})
}

// undidUnsavedArrival reports whether a transfer brought a coin to a room whose shard was failing, and that room then lost the tail with its arrival.
func (h history) undidUnsavedArrival(coin int) bool {
	return h.sharded && slices.ContainsFunc(h.arrivals, func(e sim.Entry) bool {
		brought := slices.Contains(strings.Fields(strings.Trim(e.Text("coins"), "[]")), strconv.Itoa(coin))
		undone := slices.ContainsFunc(h.afterSeveralFailures(e.Text("room")), func(r restart) bool {
			return r.reason == "tail_lost" && r.previousAt < e.At && e.At < r.at && r.tick <= e.Number("tick")
		})
		return brought && undone && h.between(e.At-time.Second, e.At+time.Second).of(blocksWrites...).any()
	})
}

// killedThrice reports whether a room's workers died under it so often that it may have looked like the cause.
func (h history) killedThrice(room string) bool {
	unlogged := h.of("redis-cut-after", "redis-stall").any() || h.of(stopsNode...).onKind("matchmaker").any() // a sweep's answer can be lost
	deaths := func(h history) []applied {
		return h.of(slices.Concat(cutsOff, badDeploys, []string{"kill"})...).onKind("roomd").faults
	}
	inARow := slices.ContainsFunc(deaths(h), func(last applied) bool { return len(deaths(h.atOnce(last.At, last.At))) >= 3 })
	return (h.rehomed[room] >= 3 || unlogged && h.rehomed[room] > 0) && inARow
}

// failedRooms returns the rooms that a failure may concern. A player does not know a room that never welcomed it,
// such as one that it was being sent to.
func (h history) failedRooms(v Violation) (rooms []string) {
	if v.Room != "" {
		if rooms = []string{v.Room}; !v.Travelled {
			return rooms
		}
	}
	rooms = slices.AppendSeq(rooms, maps.Keys(h.failed))
	for _, e := range h.toldFailed { // no worker logs a room that was lost with Redis
		if e.Text("name") == v.Player && (e.At-v.At).Abs() < time.Second {
			rooms = append(rooms, e.Text("room"))
		}
	}
	return rooms
}

// forgotEnd reports whether Redis has lost writes since a room ended, so that it may have forgotten the result or the end itself.
func (h history) forgotEnd(v Violation) bool {
	end := h.ends[v.Room].At
	return end != 0 && h.between(end, v.At).of(losesWrites...).any()
}

// lostTrialJournal reports whether a room came back from the faulty release with a gap in its journal, after a write had failed.
func (h history) lostTrialJournal(room string) bool {
	failedWrite := h.of(slices.Concat(blocksWrites, losesWrites)...).any() || h.of(cutsOff...).on(h.workers[room]...).any()
	return h.gaps[room] && h.badRelease(h.workers[room]...) && failedWrite
}

// knewOnlyBadReleases reports whether a room was made on a bad release, and so had no other to wait for.
func (h history) knewOnlyBadReleases(room string) bool {
	return h.of(badDeploys...).any() && (len(h.workers[room]) == 0 || h.badRelease(h.workers[room][0]) && h.badRelease(h.workers[room][len(h.workers[room])-1]))
}

// notYetEndedAgain reports whether Redis has lost a room's end a moment ago, or while no witness could say so.
func (h history) notYetEndedAgain(v Violation) bool {
	h = h.between(v.Since-together, v.At)
	hindered := h.of(stopsNode...).onKind("matchmaker").any() || h.of(slices.Concat(blocksWrites, []string{"bus-loss", "bus-down"})...).any() ||
		h.of(stopsNode...).on(h.workers[v.Room]...).any()
	return h.between(v.At-500*time.Millisecond, v.At).of(losesWrites...).any() || h.of(losesWrites...).any() && hindered
}

// undidCalls reports whether a new timeline may have taken a room back to before a call that had run. A call waits until Redis
// has its tick, so a lost tail cannot do that. Redis must have lost writes, or a release's play must have been replayed.
func (h history) undidCalls(room string) bool {
	return slices.ContainsFunc(h.afterSeveralFailures(room), func(r restart) bool {
		return h.between(0, r.at).of(losesWrites...).any() || h.badRelease(r.previous...)
	})
}

// forgotCalls reports whether a new timeline, or the loss of a room, may have lost a call to the bank or its answer.
func (h history) forgotCalls(v Violation) bool {
	rooms := v.Rooms
	if v.Travelled {
		for room := range h.workers {
			rooms = append(rooms, room)
		}
	}
	return slices.ContainsFunc(rooms, func(room string) bool {
		return h.undidCalls(room) || h.lostWithRedis(room) || h.killedThrice(room) || h.knewOnlyBadReleases(room) || h.lostTrialJournal(room)
	})
}
