package main

import (
	"fmt"
	"time"

	"github.com/roomtide/roomtide/internal/test/cluster"
)

// failoverRow is one kind of failure.
type failoverRow struct {
	name, event string
	// single gives each room a worker of its own.
	single bool
	// victim is the kind of process that fails, if it is a service.
	victim cluster.Kind
	// inject causes the failure, and returns when it has run its course.
	inject func(f *failoverFleet, victim *cluster.Service)
}

func failoverRows(outage time.Duration) []failoverRow {
	term := func(_ *failoverFleet, victim *cluster.Service) { victim.Stop() }
	kill := func(_ *failoverFleet, victim *cluster.Service) { victim.Kill() }
	freeze := func(f *failoverFleet, victim *cluster.Service) {
		victim.Freeze()
		f.awaitPlay()
		victim.Thaw() // any harm that it does on waking counts too
		f.sleep(time.Second)
		victim.Stop()
	}
	redisDown := func(f *failoverFleet, _ *cluster.Service) {
		f.Redis.Stop()
		f.sleep(outage)
		f.Redis.Start()
		f.sleep(3 * time.Second) // a lease, after which a worker could wrongly be declared dead
	}
	return []failoverRow{
		{"none", "Nothing fails", false, "", func(f *failoverFleet, _ *cluster.Service) { f.sleep(time.Second) }},
		{"worker-term", "Worker gets SIGTERM", false, cluster.Worker, term},
		{"worker-kill", "Worker is killed", false, cluster.Worker, kill},
		{"worker-freeze", "Worker is frozen", false, cluster.Worker, freeze},
		{"gateway-term", "Gateway gets SIGTERM", false, cluster.Gateway, term},
		{"gateway-kill", "Gateway is killed", false, cluster.Gateway, kill},
		{"redis-down", fmt.Sprintf("Redis is down for %v", outage), false, "", redisDown},
		{"single-term", "One-room worker gets SIGTERM", true, cluster.Worker, term},
		{"single-kill", "One-room worker is killed", true, cluster.Worker, kill},
		{"single-freeze", "One-room worker is frozen", true, cluster.Worker, freeze},
	}
}
