package main

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
)

// failoverRow is one kind of failure.
type failoverRow struct {
	name, event string
	// single gives each room a worker of its own.
	single bool
	// proxied puts a proxy on each worker's links to NATS and Redis.
	proxied bool
	// seats is a room's, if not ten, and natsNodes the size of the NATS cluster.
	seats, natsNodes int
	// victim is the kind of process that fails, if it is a service. It keeps its work if the failure is harmless.
	victim   cluster.Kind
	harmless bool
	// inject causes the failure, and returns when it has run its course.
	inject func(f *failoverFleet, victim *cluster.Service)
}

func failoverRows(outage time.Duration) []failoverRow {
	const worker, gateway = cluster.Worker, cluster.Gateway
	term := func(_ *failoverFleet, victim *cluster.Service) { victim.Stop() }
	kill := func(_ *failoverFleet, victim *cluster.Service) { victim.Kill() }
	withoutRedis := func(f *failoverFleet, victim *cluster.Service) {
		f.Redis.Stop()
		f.sleep(outage / 2)
		if victim != nil {
			victim.Kill()
		}
		f.sleep(outage / 2)
		f.Redis.Start()
		f.sleep(3 * time.Second) // a lease, after which a worker could wrongly be declared dead
	}
	return []failoverRow{
		{name: "none", event: "Nothing fails", inject: func(f *failoverFleet, _ *cluster.Service) { f.sleep(time.Second) }},
		{name: "worker-term", event: "Worker gets SIGTERM", victim: worker, inject: term},
		{name: "worker-kill", event: "Worker is killed", victim: worker, inject: kill},
		{name: "worker-freeze", event: "Worker is frozen", victim: worker, inject: freeze},
		{name: "worker-cut", event: "Worker's host is cut off", proxied: true, victim: worker, inject: cutOff},
		{name: "worker-stall", event: "Worker stalls for 400 ms, five times", victim: worker, harmless: true, inject: stall},
		{name: "two-kills", event: "Worker and its heir are killed, three to a room", seats: 3, victim: worker, inject: killWithHeir},
		{name: "bad-release", event: "Rollout of a build that panics, and its rollback", victim: worker, inject: rollOutBroken},
		{name: "gateway-term", event: "Gateway gets SIGTERM", victim: gateway, inject: term},
		{name: "gateway-kill", event: "Gateway is killed", victim: gateway, inject: kill},
		{name: "nats-kill", event: "One of three NATS nodes is killed", natsNodes: 3, inject: killNATSNode},
		{name: "redis-down", event: fmt.Sprintf("Redis is down for %v", outage), inject: withoutRedis},
		{name: "redis-down-kill", event: fmt.Sprintf("Worker is killed halfway through %v without Redis", outage), victim: worker, inject: withoutRedis},
		{name: "single-term", event: "One-room worker gets SIGTERM", single: true, victim: worker, inject: term},
		{name: "single-kill", event: "One-room worker is killed", single: true, victim: worker, inject: kill},
		{name: "single-freeze", event: "One-room worker is frozen", single: true, victim: worker, inject: freeze},
	}
}

func freeze(f *failoverFleet, victim *cluster.Service) {
	victim.Freeze()
	f.awaitPlay()
	victim.Thaw() // any harm that it does on waking counts too
	f.sleep(time.Second)
	victim.Stop()
}

func cutOff(f *failoverFleet, victim *cluster.Service) {
	var resumes []func()
	for _, link := range f.links[victim] {
		resume := link.Stall()
		defer resume()
		resumes = append(resumes, resume)
	}
	f.awaitPlay()
	for _, resume := range resumes { // any harm that it does on its return counts too
		resume()
	}
	f.sleep(time.Second)
	victim.Stop()
}

func stall(f *failoverFleet, victim *cluster.Service) {
	for range 5 {
		victim.Freeze()
		f.sleep(400 * time.Millisecond)
		victim.Thaw()
		f.sleep(100*time.Millisecond + rand.N(200*time.Millisecond))
	}
}

// killWithHeir gathers all rooms on one worker, and leaves it one heir. That is killed 50 ms
// after it has taken the rooms, which makes them all suspects.
func killWithHeir(f *failoverFleet, victim *cluster.Service) {
	workers := f.Running(cluster.Worker)
	heir := workers[len(workers)-1]
	for _, other := range workers[:len(workers)-1] {
		if other != victim {
			other.Stop()
		}
	}
	rooms := f.Metric(cluster.Worker, "roomtide_rooms")
	victim.Kill()
	for heir.Metric("roomtide_rooms") < rooms {
		f.sleep(5 * time.Millisecond)
	}
	f.sleep(50 * time.Millisecond)
	heir.Kill()
	f.Start(cluster.Worker)
}

// rollOutBroken drains a worker onto a release that panics, and removes that release once it is unready.
func rollOutBroken(f *failoverFleet, victim *cluster.Service) {
	good := f.Binary
	f.Binary = probe.Binary(f.t, "brokenbuild")
	bad := f.Start(cluster.Worker, "--release=broken-"+ident.New())
	f.Binary = good
	victim.Stop()
	cluster.Eventually(f.t, "the broken release to be unready", func() bool { return !bad.Ready() })
	bad.Stop()
}

func killNATSNode(f *failoverFleet, _ *cluster.Service) {
	node := f.NATS[rand.N(len(f.NATS))]
	node.Kill()
	f.sleep(3 * time.Second) // a lease, after which a worker could wrongly be declared dead
	node.Start()
	f.sleep(time.Second)
}
