package explore

import (
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/sim/simnet"
	"github.com/roomtide/roomtide/internal/test/sim/simredis"
)

// kind is one way to disturb a run.
type kind struct {
	name string
	// targets gives, for each target, the classes that it may be drawn from.
	targets  [][]string
	duration durationUse
	// byPlayer is for what players do and what happens to their own links.
	byPlayer bool
	// byOperator is for orders through the admin API. They are no failures, and excuse nothing.
	byOperator bool
	// onArchive is for lasting plans alone.
	onArchive bool
	// apply returns what ends the fault after Fault.For, or nil.
	apply func(r *run, f Fault, on []*simnet.Host) (end func())
}

type durationUse int

const (
	instant durationUse = iota
	lasting
	eitherWay // a distance in time, forwards or back
)

var (
	anyWorker = []string{"roomd", "owner-of"}
	anyNode   = []string{"roomd", "owner-of", "gateway", "matchmaker"}
	aPlayer   = [][]string{{"player"}}
)

var kinds = []kind{
	{name: "kill", targets: [][]string{anyNode}, duration: lasting, apply: func(r *run, _ Fault, on []*simnet.Host) func() {
		return r.nodes.kill(on[0])
	}},
	{name: "restart", targets: [][]string{anyNode}, duration: lasting, apply: func(r *run, f Fault, on []*simnet.Host) func() {
		r.nodes.restart(on[0], f.For)
		return nil
	}},
	{name: "deploy", targets: [][]string{anyWorker}, apply: deploy},
	{name: "deploy-next", targets: [][]string{anyWorker}, apply: deploy},
	{name: "deploy-broken", targets: [][]string{anyWorker}, duration: lasting, apply: deploy},
	{name: "deploy-faulty", targets: [][]string{anyWorker}, duration: lasting, apply: deploy},
	{name: "freeze", targets: [][]string{anyNode}, duration: lasting, apply: freeze},
	{name: "overload", targets: [][]string{anyWorker}, duration: lasting, apply: overload},
	{name: "isolate", targets: [][]string{anyNode}, duration: lasting, apply: func(_ *run, _ Fault, on []*simnet.Host) func() {
		return on[0].Isolate()
	}},
	{name: "partition", targets: [][]string{anyNode, {"nats", "redis", "roomd", "gateway", "matchmaker"}}, duration: lasting,
		apply: func(r *run, _ Fault, on []*simnet.Host) func() { return r.fleet.Net.Partition(on[0], on[1]) }},
	{name: "delay", targets: [][]string{anyNode, {"nats", "redis"}}, duration: lasting, apply: func(r *run, f Fault, on []*simnet.Host) func() {
		return r.fleet.Net.Delay(on[0], on[1], lag(f))
	}},
	{name: "step-clock", targets: [][]string{append([]string{"redis"}, anyNode...)}, duration: eitherWay,
		apply: func(_ *run, f Fault, on []*simnet.Host) func() {
			on[0].StepClock(f.For)
			return nil
		}},

	{name: "bus-loss", duration: lasting, apply: func(r *run, f Fault, _ []*simnet.Host) func() {
		random := r.fleet.Net.Rand(f.String())
		return r.fleet.Bus.Lose(func(simnet.Message) bool { return random.IntN(5) == 0 })
	}},
	{name: "bus-down", duration: lasting, apply: func(r *run, _ Fault, _ []*simnet.Host) func() { return r.fleet.Bus.Stop() }},
	{name: "slow-consumer", targets: [][]string{anyNode}, duration: lasting, apply: func(r *run, f Fault, on []*simnet.Host) func() {
		heal := r.fleet.Net.Delay(r.fleet.Bus.Host, on[0], lag(f))
		return func() {
			heal()
			r.fleet.Bus.Disconnect(on[0])
		}
	}},

	redisFault("redis-cut-before", lasting, func(s *simredis.Server, _ Fault) func() { return s.CutScripts(false) }),
	redisFault("redis-cut-after", lasting, func(s *simredis.Server, _ Fault) func() { return s.CutScripts(true) }),
	redisFault("redis-stall", lasting, func(s *simredis.Server, _ Fault) func() { return s.Host.Freeze() }),
	redisFault("redis-down", lasting, func(s *simredis.Server, _ Fault) func() { return s.Stop() }),
	redisFault("redis-full", lasting, func(s *simredis.Server, _ Fault) func() { return s.Fill() }),
	redisFault("redis-empty", instant, func(s *simredis.Server, _ Fault) func() {
		s.Rewind(time.Hour)
		return func() {}
	}),
	redisFault("redis-older", lasting, func(s *simredis.Server, f Fault) func() {
		s.Rewind(f.For)
		return func() {}
	}),

	{name: "archive-down", onArchive: true, duration: lasting, apply: func(r *run, _ Fault, _ []*simnet.Host) func() { return r.fleet.Bucket.Stop() }},
	{name: "archive-slow", onArchive: true, duration: lasting, apply: func(r *run, f Fault, _ []*simnet.Host) func() { return r.fleet.Bucket.Slow(lag(f)) }},

	{name: "canary", byOperator: true, duration: lasting, apply: tryCanary},
	{name: "cordon", byOperator: true, targets: [][]string{anyWorker}, duration: lasting, apply: holdCordon},
	{name: "maintenance", byOperator: true, duration: lasting, apply: holdMaintenance},
	{name: "notice", byOperator: true, duration: lasting, apply: postNotice},

	{name: "stall", targets: aPlayer, byPlayer: true, duration: lasting, apply: freeze},
	{name: "drop", targets: aPlayer, byPlayer: true, apply: func(_ *run, _ Fault, on []*simnet.Host) func() {
		on[0].ResetConnections()
		return nil
	}},
	{name: "vanish", targets: aPlayer, byPlayer: true, duration: lasting, apply: func(r *run, _ Fault, on []*simnet.Host) func() {
		r.playerOn(on[0]).wish((*player).reload)
		return on[0].Isolate()
	}},
	playerOrder("travel", verbTravel), playerOrder("portal", verbPortal), playerOrder("end", verbEnd),
	playerWish("leave", (*player).leave), playerWish("rejoin", (*player).rejoin), playerWish("reload", (*player).reload),
	playerWish("change-role", (*player).changeRole), playerWish("queue", (*player).queue),
	playerWish("party", (*player).joinParty), playerWish("cheat", (*player).cheat),
}

func kindNamed(name string) *kind {
	if i := slices.IndexFunc(kinds, func(k kind) bool { return k.name == name }); i >= 0 {
		return &kinds[i]
	}
	return nil
}

// lag is the latency that a delay adds while it lasts.
func lag(f Fault) time.Duration { return min(f.For/2, 3*time.Second) }

func freeze(_ *run, _ Fault, on []*simnet.Host) func() { return on[0].Freeze() }

// overload makes each room on a worker need from a third of its core to one and a half.
func overload(r *run, f Fault, on []*simnet.Host) func() {
	for _, n := range r.fleet.Running(cluster.Worker) {
		if n.Host == on[0] {
			return n.SlowDown(logUniform(r.fleet.Net.Rand(f.String()), 11*time.Millisecond, 50*time.Millisecond))
		}
	}
	return nil
}

// redisFault strikes one shard of a Cluster, or all of them.
func redisFault(name string, duration durationUse, strike func(*simredis.Server, Fault) (end func())) kind {
	return kind{name: name, duration: duration, apply: func(r *run, f Fault, _ []*simnet.Host) func() {
		shards := r.fleet.Shards
		if i := r.fleet.Net.Rand("shard of " + f.String()).IntN(len(shards) + 1); i < len(shards) {
			shards = shards[i : i+1]
		}
		var ends []func()
		for _, s := range shards {
			r.fleet.Log.Note("plan", "that is at %s", s.Host.Name)
			ends = append(ends, strike(s, f))
		}
		return func() {
			for _, end := range ends {
				end()
			}
		}
	}}
}

// deploy replaces a worker as a rollout does. A bad release is rolled back when the fault ends.
func deploy(r *run, f Fault, on []*simnet.Host) func() {
	successor := r.nodes.replace(on[0], releases[f.Kind])
	if !slices.Contains(badDeploys, f.Kind) {
		return nil
	}
	return func() { r.nodes.replace(successor, releases["deploy"]) }
}

func playerOrder(name string, verb int) kind {
	return kind{name: name, targets: aPlayer, byPlayer: true, apply: func(r *run, _ Fault, on []*simnet.Host) func() {
		r.playerOn(on[0]).order(verb)
		return nil
	}}
}

func playerWish(name string, wish func(*player)) kind {
	return kind{name: name, targets: aPlayer, byPlayer: true, apply: func(r *run, _ Fault, on []*simnet.Host) func() {
		r.playerOn(on[0]).wish(wish)
		return nil
	}}
}
