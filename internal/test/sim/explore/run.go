// Package explore throws seeded, random faults at a simulated fleet while players
// play, and checks the invariants of violation.go from what the players, the game's
// backend and an operator can see. It cuts a plan that fails down to the fewest
// faults that still do.
package explore

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/sim/simnet"
	"github.com/roomtide/roomtide/proto"
)

const (
	// warmUp is how long players have to join before the first fault.
	warmUp = time.Second
	// grace is shorter than the default, so that it runs out within a run.
	grace = 12 * time.Second
)

// Outcome is what came of a plan.
type Outcome struct {
	// Violations leaves out the losses that docs/failures.md allows.
	Violations []Violation
	Log        []sim.Entry
	// Digest is the same for two runs that went exactly the same way.
	Digest uint64
	// Simulated is how long the fleet ran, and Recovery how long after the last fault everyone was live.
	Simulated, Recovery time.Duration
	// FleetFaults and PlayerFaults count those that found their target.
	FleetFaults, PlayerFaults int
	// Recoveries counts the rooms that started again other than by a planned move, and Breaks those that did so in a new timeline.
	Recoveries, Breaks int
	// Sleeps and Messages count those of a lasting plan.
	Sleeps, Messages int

	history history
}

// run is one plan being played.
type run struct {
	fleet   *sim.Fleet
	agenda  *agenda
	nodes   *nodes
	players []*player
	vaults  []*vault
	bank    *bank
	rooms   *rooms
	// operator is nil until a fault needs one.
	operator *operator
	// partyCode is that of the party which was started last.
	partyCode atomic.Pointer[string]
	faults    []applied
	outcome   Outcome

	mu         sync.Mutex
	violations []Violation
}

// Run plays a plan. It must not run beside any other test.
func Run(t *testing.T, plan Plan) (outcome Outcome) {
	r := &run{
		bank:  &bank{answers: map[string][]int{}},
		rooms: &rooms{histories: map[moment]uint32{}, sightings: map[string][]sighting{}},
	}
	defer func() {
		// synctest panics for goroutines that outlive the fleet.
		if leak := recover(); leak != nil {
			outcome = r.outcome
			outcome.Violations = append(outcome.Violations, Violation{Invariant: nothingLeaks, Detail: fmt.Sprint(leak)})
		}
	}()
	sim.Bubble(t, plan.Seed, func(*testing.T) {
		if err := cluster.Run(io.Discard, func(t cluster.T) { r.play(t, plan) }); err != nil {
			r.outcome.Log = r.fleet.Log.Entries()
			r.outcome.Violations = append(r.outcome.Violations, Violation{Invariant: recovers, Detail: err.Error()})
		}
	})
	return r.outcome
}

func (r *run) play(t cluster.T, plan Plan) {
	emptyAfter := 10 * time.Second
	if plan.Lasting {
		emptyAfter = 300 * time.Millisecond
	}
	r.fleet = sim.New(t, sim.Config{
		Archive: plan.archives(), LaneSockets: []int{0, 2, 5}[plan.Seed%3],
		Seed: plan.Seed, Sharded: plan.Sharded, Release: releases["deploy"], Gateways: gateways, Workers: workers, Matchmakers: matchmakers, Backend: r.bank,
		Skew: []time.Duration{0, 5 * time.Millisecond, 5 * time.Millisecond, 3 * time.Second}[plan.Seed%4],
		Flags: map[cluster.Kind][]string{
			cluster.Gateway:    {"--drain-time=1s", "--jwt-issuer=" + jwtIssuer, "--jwt-secret=" + jwtSecret},
			cluster.Matchmaker: {"--watched-for=" + (2 * grace).String(), "--empty-after=" + cmp.Or(plan.EmptyAfter, emptyAfter).String()},
			cluster.Worker:     {"--rooms=8", "--grace=" + grace.String(), "--host-grace=0s"},
		},
	})
	r.bank.log = r.fleet.Log
	if plan.Trace != nil {
		r.trace(plan.Trace)
	}
	r.agenda = &agenda{fleet: r.fleet}
	r.nodes = newNodes(r.fleet, r.agenda)
	if plan.Lasting {
		r.playLasting(t, plan)
		r.outcome.Violations = r.violations
	} else {
		r.playMarket(t, plan)
	}
	r.outcome.Log, r.outcome.Digest, r.outcome.Simulated = r.fleet.Log.Entries(), r.fleet.Net.Digest(), r.fleet.Net.Elapsed()
	if !plan.Lasting {
		h := r.history()
		r.outcome.history = h
		r.outcome.Violations, r.outcome.Recoveries, r.outcome.Breaks = h.judge(r.violations), h.recoveries, len(h.restarts)
	}
}

func (r *run) trace(texts []string) {
	for _, shard := range r.fleet.Shards {
		shard.Watch(func(command []string) {
			line := fmt.Sprintf("%.120q", command)
			if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(line, text) }) {
				r.fleet.Log.Note(shard.Host.Name, "%s", line)
			}
		})
	}
}

func (r *run) applyFaults(plan Plan) {
	for _, f := range plan.Faults {
		r.agenda.after(warmUp+f.At, func() { r.apply(f) })
	}
	r.agenda.after(warmUp, func() {})
	r.agenda.finish()
	r.fleet.Log.Note("plan", "the faults are over")
}

func (r *run) playMarket(t cluster.T, plan Plan) {
	everyoneLeaves := r.startPlayers()
	t.Cleanup(everyoneLeaves)
	stopWatching := r.watchEndedRooms()
	t.Cleanup(stopWatching)

	r.applyFaults(plan)
	if r.operator != nil {
		r.operator.finish()
	}
	r.checkRecovery()
	if r.operator != nil {
		r.operator.checkNotice()
		r.operator.checkCanary()
	}
	r.checkSeats()
	r.checkFrozenTime()
	everyoneLeaves()
	r.checkLeaks()
	stopWatching()
	r.checkResults()
	r.checkCoins()
	r.checkGoodbyes()
	r.checkTimelines()
}

func (r *run) startPlayers() (leave func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var playing sync.WaitGroup
	for i := range players {
		name := fmt.Sprint("player-", i+1)
		random := r.fleet.Net.Rand(name)
		p := &player{
			name: name, member: i%2 == 0, run: r, urls: r.fleet.URLs(), random: random, wishes: make(chan func(*player), 2),
			host:     r.fleet.Net.Host(name, simnet.Machine{Latency: logUniform(random, time.Millisecond, 40*time.Millisecond)}),
			observer: &observer{name: name, run: r, ticks: map[string]proto.Tick{}, left: map[string]bool{}},
		}
		r.players = append(r.players, p)
		playing.Go(func() { p.play(ctx) })
		r.fleet.Sleep(7 * time.Millisecond)
	}
	return func() {
		cancel()
		playing.Wait()
	}
}

func (r *run) playerOn(host *simnet.Host) *player {
	return r.players[slices.IndexFunc(r.players, func(p *player) bool { return p.host == host })]
}

// find returns the host that a target means just now, or nil.
func (r *run) find(target string) *simnet.Host {
	for _, p := range r.players {
		if target == p.name {
			return p.host
		}
		for class, room := range map[string]func() string{"owner-of": p.observer.room, "first-owner-of": p.observer.firstRoom} {
			if target == strings.Replace(p.name, "player", class, 1) {
				if owner := r.fleet.Owner(room()); owner != nil {
					return owner.Host
				}
			}
		}
	}
	if n := 0; r.vaults != nil && strings.HasPrefix(target, "owner-of-") {
		_, _ = fmt.Sscanf(target, "owner-of-%d", &n)
		if owner := r.fleet.Owner(r.vaults[n%len(r.vaults)].room()); owner != nil {
			return owner.Host
		}
	}
	if node := r.nodes.positions[target]; node != nil && !node.Host.Dead() {
		return node.Host
	}
	return map[string]*simnet.Host{"nats": r.fleet.Bus.Host, "redis": r.fleet.Redis.Host}[target]
}

func (r *run) apply(f Fault) {
	k, a := kindNamed(f.Kind), applied{Fault: f}
	a.At, a.Targets = r.fleet.Net.Elapsed(), nil
	var hosts []*simnet.Host
	for _, target := range f.Targets {
		host := r.find(target)
		if host == nil || slices.Contains(hosts, host) {
			return
		}
		hosts, a.Targets = append(hosts, host), append(a.Targets, host.Name)
	}
	if !k.byOperator {
		r.faults = append(r.faults, a)
	}
	if k.byPlayer {
		r.outcome.PlayerFaults++
	} else {
		r.outcome.FleetFaults++
	}
	_, description, _ := strings.Cut(a.String(), " ")
	r.fleet.Log.Note("plan", "%s", description)
	if end := k.apply(r, f, hosts); end != nil {
		r.agenda.after(f.For, end)
	}
}

// report notes a violation, once.
func (r *run) report(v Violation) {
	if v.At == 0 {
		v.At = r.fleet.Net.Elapsed()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.ContainsFunc(r.violations, func(old Violation) bool {
		return old.Invariant == v.Invariant && old.Room == v.Room && old.Player == v.Player && old.Detail == v.Detail && (v.Invariant != staysEnded || v.At-old.At < time.Second)
	}) {
		r.violations = append(r.violations, v)
	}
}
