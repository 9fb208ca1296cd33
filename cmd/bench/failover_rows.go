package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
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
	// mayLose is what docs/failures.md lets this failure cost, and deaths how many workers a trial may declare dead.
	mayLose []lossKind
	deaths  int
	// builds are the tags of other releases that it starts. They are compiled before the bots play.
	builds []string
	// prepare runs before the trial's calm second. Without it, a worker that is to lose its rooms gets one heir.
	prepare func(f *failoverFleet, victim *cluster.Service)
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
	sockets := []lossKind{lostSockets}
	timeline := []lossKind{lostTimelines, lostEvents, lostCommands} // a command's answer is an event
	return []failoverRow{
		{name: "none", event: "Nothing fails", inject: func(f *failoverFleet, _ *cluster.Service) { f.sleep(time.Second) }},
		{name: "worker-term", event: "Worker gets SIGTERM", victim: worker, inject: term},
		{name: "worker-kill", event: "Worker is killed", victim: worker, inject: kill, deaths: 1},
		{name: "worker-freeze", event: "Worker is frozen", victim: worker, inject: freeze, deaths: 1},
		{name: "worker-cut", event: "Worker's host is cut off", proxied: true, victim: worker, inject: cutOff, deaths: 1},
		{name: "worker-stall", event: "The fullest worker stalls for 400 ms, five times", inject: stall},
		{name: "two-kills", event: "Worker and its heir are killed, three to a room", seats: 3, victim: worker, prepare: gatherWithHeir, inject: killWithHeir, deaths: 2},
		{name: "both-kills", event: "Both workers are killed 50 ms apart, three to a room", seats: 3, victim: worker, prepare: startTwoHeirs, inject: killBoth, deaths: 2},
		{name: "bad-release", event: "Rollout of a build that panics at once, beside a good worker", builds: []string{brokenBuild}, victim: worker, inject: rollOutBroken},
		{name: "bad-release-late", event: "Whole rollout of a build that panics after a second, and its rollback", builds: []string{faultyBuild}, victim: worker, prepare: gather, inject: rollOutFaulty, mayLose: timeline},
		{name: "gateway-term", event: "Gateway gets SIGTERM", victim: gateway, inject: term, mayLose: sockets},
		{name: "gateway-kill", event: "Gateway is killed", victim: gateway, inject: kill, mayLose: sockets},
		{name: "nats-kill", event: "Of three NATS nodes, a worker's is killed", natsNodes: 3, victim: worker, harmless: true, inject: killNATSNode},
		{name: "redis-down", event: fmt.Sprintf("Redis is down for %v", outage), inject: withoutRedis},
		{name: "redis-down-kill", event: fmt.Sprintf("Worker is killed halfway through %v without Redis", outage), victim: worker, inject: withoutRedis, deaths: 1},
		{name: "single-term", event: "One-room worker gets SIGTERM", single: true, victim: worker, inject: term},
		{name: "single-kill", event: "One-room worker is killed", single: true, victim: worker, inject: kill, deaths: 1},
		{name: "single-freeze", event: "One-room worker is frozen", single: true, victim: worker, inject: freeze, deaths: 1},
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

// stall strikes the fullest worker each time, since rebalancing empties one that keeps stalling.
func stall(f *failoverFleet, _ *cluster.Service) {
	for range 5 {
		victim := slices.MaxFunc(f.Running(cluster.Worker), func(a, b *cluster.Service) int {
			return cmp.Compare(a.Metric("roomtide_rooms"), b.Metric("roomtide_rooms"))
		})
		victim.Freeze()
		f.sleep(400 * time.Millisecond)
		victim.Thaw()
		f.sleep(100*time.Millisecond + rand.N(200*time.Millisecond))
	}
}

// gather moves all rooms to one worker, and stops the others.
func gather(f *failoverFleet, only *cluster.Service) {
	for _, other := range f.Running(cluster.Worker) {
		if other != only {
			other.Stop()
		}
	}
}

func gatherWithHeir(f *failoverFleet, victim *cluster.Service) {
	gather(f, victim)
	f.Start(cluster.Worker)
}

// killWithHeir kills the one heir 50 ms after it has taken the rooms, which makes them all suspects.
func killWithHeir(f *failoverFleet, victim *cluster.Service) {
	heir, rooms := f.Running(cluster.Worker)[1], f.Metric(cluster.Worker, "roomtide_rooms")
	victim.Kill()
	for heir.Metric("roomtide_rooms") < rooms {
		f.sleep(5 * time.Millisecond)
	}
	f.sleep(50 * time.Millisecond)
	heir.Kill()
	f.Start(cluster.Worker)
}

func startTwoHeirs(f *failoverFleet, _ *cluster.Service) {
	f.Start(cluster.Worker)
	f.Start(cluster.Worker)
}

// killBoth kills the second worker before the first is known to be dead.
func killBoth(f *failoverFleet, victim *cluster.Service) {
	second := f.Running(cluster.Worker)[1]
	victim.Kill()
	f.sleep(50 * time.Millisecond)
	second.Kill()
}

// The build tags of a release that cannot restore a room, and of one that panics after a second of play.
const brokenBuild, faultyBuild = "brokenbuild", "faultybuild"

// rollOut drains a worker onto a bad release, and returns that release's worker once it is unready.
func rollOut(f *failoverFleet, victim *cluster.Service, build string) (bad *cluster.Service) {
	good := f.Binary
	f.Binary = probe.Binary(f.t, build)
	bad = f.Start(cluster.Worker, "--release=bad-"+ident.New())
	f.Binary = good
	victim.Stop()
	cluster.Eventually(f.t, "the bad release to be unready", func() bool { return !bad.Ready() })
	return bad
}

func rollOutBroken(f *failoverFleet, victim *cluster.Service) { rollOut(f, victim, brokenBuild).Stop() }

// rollOutFaulty leaves no good worker, so the rooms wait for the one that the rollback starts.
func rollOutFaulty(f *failoverFleet, victim *cluster.Service) {
	bad := rollOut(f, victim, faultyBuild)
	f.Start(cluster.Worker)
	bad.Stop()
}

func killNATSNode(f *failoverFleet, victim *cluster.Service) {
	i := slices.IndexFunc(f.NATS, func(node *cluster.NATS) bool { return node.Serves(victim) })
	if i < 0 {
		f.t.Fatalf("%s is on no NATS node", victim.Name)
	}
	f.NATS[i].Kill()
	f.sleep(3 * time.Second) // a lease, after which a worker could wrongly be declared dead
	f.NATS[i].Start()
	f.sleep(time.Second)
}
