package explore

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/admin"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/sim/simnet"
	"github.com/roomtide/roomtide/internal/test/sim/simredis"
)

const (
	// recoveryBound is how long after the last fault every viewer must be live again.
	recoveryBound = 20 * time.Second
	// cleanupBound is how long after the last leave anything may remain: a seat that is reserved and
	// then in its grace period, or one that is held for a party's member, and then its empty room.
	cleanupBound = max(15*time.Second+grace, 35*time.Second) + 15*time.Second
)

// within reports a violation unless problem comes to return "" within a bound.
func (r *run) within(bound time.Duration, broken invariant, problem func() string) {
	const look = 250 * time.Millisecond
	for deadline := r.fleet.Net.Elapsed() + bound; ; r.fleet.Sleep(look) {
		detail := problem()
		if detail == "" {
			return
		}
		if r.fleet.Net.Elapsed() > deadline {
			r.report(Violation{Invariant: broken, Detail: fmt.Sprintf("after %v, %s", bound, detail)})
			return
		}
	}
}

func (r *run) admin() *sim.Node { return r.nodes.positions["matchmaker-1"] }

// checkRecovery waits until every viewer has snapshots, and every player has had a new command obeyed.
func (r *run) checkRecovery() {
	began, before := r.fleet.Net.Elapsed(), map[*player]orderNumber{}
	for _, p := range r.players {
		before[p] = p.lastOrder()
	}
	var replaced bool
	r.within(recoveryBound, recovers, func() string {
		replaced = replaced || r.replaceBlamedRelease()
		for _, p := range r.players {
			if !p.observer.live(before[p]) {
				return p.name + " is not live"
			}
		}
		return ""
	})
	r.outcome.Recovery = r.fleet.Net.Elapsed() - began
}

// replaceBlamedRelease starts a worker of a new release, as an operator would, if a room has blamed a sound one and waits.
func (r *run) replaceBlamedRelease() (replaced bool) {
	for _, e := range r.fleet.Log.Entries() {
		// A worker that does not hear Redis's answer logs only the crashes, and not where the room went.
		blames := strings.HasPrefix(e.Message, "the room failed on this release") || strings.Contains(e.Text("error"), "crashed its worker again")
		if blames && !slices.Contains(badBuilds, e.Text("release")) {
			r.report(Violation{Invariant: roomSurvives, At: e.At, Room: e.Text("room"), Detail: "it failed on " + e.Text("release")})
			replaced = true
		}
	}
	if replaced {
		r.fleet.Release = sim.Release{Build: "replacement", Games: releases["deploy"].Games}
		r.fleet.Launch(cluster.Worker)
	}
	return replaced
}

// checkSeats asks the workers who sits where. A session may be in two rooms only for as long as a message takes.
func (r *run) checkSeats() {
	r.within(recoveryBound, oneSeat, func() string {
		var page admin.RoomPage
		if err := r.admin().TryAdmin("rooms", &page); err != nil {
			return err.Error()
		}
		seated := map[string]string{}
		for _, room := range page.Rooms {
			if err := r.admin().TryAdmin("rooms/"+room.ID, &room); err != nil || room.Live == nil {
				return fmt.Sprintf("room %s does not answer: %v", room.ID, err)
			}
			for _, seat := range room.Live.Roster {
				if other := seated[seat.Session]; other != "" {
					return fmt.Sprintf("%s sits in %s and in %s", seat.Name, other, room.ID)
				}
				seated[seat.Session] = room.ID
			}
		}
		return ""
	})
}

// checkFrozenTime waits for a moment in which gateways count viewers' time, and no more frozen time.
func (r *run) checkFrozenTime() {
	read := func() (watched, frozen float64) {
		for _, gateway := range r.fleet.Running(cluster.Gateway) {
			if _, text := gateway.Get("/metrics"); strings.Contains(text, "roomtide_viewer_seconds_total") { // a new one may know no game yet
				watched += gateway.Metric("roomtide_viewer_seconds_total")
				frozen += gateway.Metric("roomtide_viewer_frozen_seconds_total")
			}
		}
		return watched, frozen
	}
	watchedThen, frozenThen := read()
	r.within(recoveryBound, thawed, func() (problem string) {
		watched, frozen := read()
		if watched == watchedThen || frozen != frozenThen {
			problem = fmt.Sprintf("viewers' time rose by %.3f s, and frozen time by %.3f", watched-watchedThen, frozen-frozenThen)
		}
		watchedThen, frozenThen = watched, frozen
		return problem
	})
}

// lastingKeys are those that describe the fleet itself. Any other must expire or go with its room.
var lastingKeys = []string{"born", "clock", "games", "games:seen", "generation", "workers"}

func (r *run) checkLeaks() {
	r.within(cleanupBound, nothingLeaks, func() string {
		for _, shard := range r.fleet.Shards {
			if key := r.leakedKey(shard); key != "" {
				return "Redis still has " + key
			}
		}
		for _, gauge := range []struct {
			cluster.Kind
			name string
		}{{cluster.Worker, "rooms"}, {cluster.Worker, "players"}, {cluster.Worker, "spectators"}, {cluster.Gateway, "connections"}} {
			if n := r.fleet.Metric(gauge.Kind, "roomtide_"+gauge.name); n != 0 {
				return fmt.Sprintf("roomtide_%s is %v", gauge.name, n)
			}
		}
		return ""
	})
}

func (r *run) leakedKey(shard *simredis.Server) string {
	// A shard or a directory that has lost a room's end leaves its state to expire.
	mayExpire := history{faults: r.faults}.of(losesWrites...).any()
	for _, key := range shard.Keys("*") {
		life, _ := shard.Do("PTTL", key) // cannot fail
		name := strings.TrimPrefix(key, r.fleet.Key(""))
		isWorker := func(n *sim.Node) bool { return name == "worker:"+n.ID }
		isState := strings.HasSuffix(key, ":checkpoint") || strings.HasSuffix(key, ":journal")
		if isState && !mayExpire || life == -1 && !slices.Contains(lastingKeys, name) && !slices.ContainsFunc(r.fleet.Running(cluster.Worker), isWorker) {
			return key
		}
	}
	return ""
}

// watchEndedRooms looks in Redis, until stopped, for rooms that a service has said it ended.
func (r *run) watchEndedRooms() (stop func()) {
	host := r.fleet.Net.Host("watcher", simnet.Machine{})
	var ended []sim.Entry
	read := 0
	return loop.Start(context.Background(), loop.Every(host, 500*time.Millisecond, func(context.Context) {
		entries := r.fleet.Log.Entries()
		for _, e := range entries[read:] {
			if e.Message == "room ended" {
				ended = append(ended, e)
			}
		}
		read = len(entries)
		for _, e := range ended {
			if exists, _ := r.fleet.Redis.Do("EXISTS", r.fleet.Key("room:"+e.Text("room"))); exists == 1 {
				r.report(Violation{Invariant: staysEnded, Room: e.Text("room"), Since: e.At, Detail: "it is in Redis again"})
			}
		}
	}))
}

// checkResults holds the stored results against those that viewers were told.
func (r *run) checkResults() {
	stored := map[string]result{}
	for _, entry := range r.admin().Results() {
		if _, twice := stored[entry.Room]; twice {
			r.report(Violation{Invariant: resultOnce, Room: entry.Room, Detail: "it has two results"})
		}
		stored[entry.Room] = decodeResult(entry.Result)
	}
	for _, told := range r.rooms.results {
		if stored[told.Room] != told {
			r.report(Violation{Invariant: resultKept, Room: told.Room, Detail: fmt.Sprintf("viewers were told %v, and %v is stored", told, stored[told.Room])})
		}
	}
}

// checkCoins runs when every room has gone, so every coin should be back in the bank.
func (r *run) checkCoins() {
	for serial, c := range r.bank.coins {
		v := Violation{Coin: serial, Room: c.rooms[len(c.rooms)-1], Player: c.holder, Rooms: slices.Concat(c.rooms, c.deposits)}
		v.Travelled = slices.ContainsFunc(r.players, func(p *player) bool { return p.observer.hasTravelled() })
		switch places := len(slices.Compact(slices.Sorted(slices.Values(c.deposits)))); {
		case places == 0:
			v.Invariant, v.Detail = coinsKept, fmt.Sprintf("coin %d went through %v and never came back", serial, c.rooms)
		case places > 1:
			v.Invariant, v.Detail = coinsOnce, fmt.Sprintf("coin %d was deposited by %v", serial, c.deposits)
		case len(c.deposits) > 1:
			v.Invariant, v.Room, v.Detail = callsOnce, c.deposits[0], fmt.Sprintf("coin %d was deposited %d times", serial, len(c.deposits))
		default:
			continue
		}
		r.report(v)
	}
}

// checkGoodbyes compares each goodbye with the last order that the rules had read when its seat ended.
func (r *run) checkGoodbyes() {
	leaves := slices.DeleteFunc(slices.Clone(r.fleet.Log.Entries()), func(e sim.Entry) bool { return e.Message != traderLeaves })
	for _, p := range r.players {
		for _, g := range p.goodbyes {
			i := slices.IndexFunc(leaves, func(e sim.Entry) bool {
				return e.At >= g.Since && e.Text("room") == g.Room && e.Text("name") == p.name && e.Number("player") == int(g.seat)
			})
			if i >= 0 && g.order.number > 0 && (orderNumber{leaves[i].Number("client"), leaves[i].Number("number")}).before(g.order) {
				g.Invariant, g.Detail = lastWordsRead, fmt.Sprintf("they never read order %d", g.order.number)
				r.report(g.Violation)
			}
		}
	}
}

// checkTimelines reports every new timeline that replaced one which had viewers, and the ticks that this undid.
func (r *run) checkTimelines() {
	for _, restart := range r.history().restarts {
		if r.rooms.seenAfter(restart.room, 0, 0, restart.at) == 0 {
			continue
		}
		v := Violation{Invariant: timelineGoesOn, At: restart.at, Since: restart.lostAt, Room: restart.room, Workers: append(restart.previous, restart.worker)}
		v.Detail = fmt.Sprintf("it went from %s to %s in a new timeline: %s", restart.previous[0], restart.worker, restart.reason)
		v.Unseen = r.rooms.seenAfter(restart.room, restart.previousTick, restart.previousAt, restart.at) == 0
		if restart.reason == "" {
			v.Invariant = breakLogged
		}
		r.report(v)
		if undone := r.rooms.seenAfter(restart.room, restart.tick, restart.previousAt, restart.at); undone > maxUndone {
			v.Invariant, v.Detail = fewTicksUndone, fmt.Sprintf("%d ticks that viewers saw were undone", undone)
			r.report(v)
		}
	}
}
