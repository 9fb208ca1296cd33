package sim_test

import (
	"time"

	"github.com/roomtide/roomtide/internal/test/testgame/probe"
)

// The defaults of the flags, and the periods that the bounds of docs/failures.md are made of.
// They are written out here so that a change to one fails a test.
const (
	lease           = 2 * time.Second
	grace           = time.Minute
	watchdog        = 5 * time.Second
	drainTime       = 5 * time.Second
	drainWait       = 5 * time.Second
	pongTimeout     = 10 * time.Second
	reserveFor      = 10 * time.Second
	checkpointEvery = 5 * time.Second

	// A worker renews its lease, saves its journals, and looks at grace periods.
	renewEvery = lease / 5
	saveEvery  = 100 * time.Millisecond
	tidyEvery  = 250*time.Millisecond + tick
	// A matchmaker looks for lapsed leases.
	sweepEvery = lease / 12
	// It probes a worker that has been quiet, waits for an answer, and spaces the probes that NATS refuses.
	quietAfter, probeWait, probeSpacing = 62 * time.Millisecond, lease / 20, 35 * time.Millisecond
	// It sweeps closely from then on, until a gone worker's last save is this old.
	closeSpacing, oldSave = 12 * time.Millisecond, saveEvery + 15*time.Millisecond
	// A new owner asks witnesses and gateways this often, and for this long.
	recallEvery, recallTime = 25 * time.Millisecond, 300 * time.Millisecond
	// A group of suspects has a worker to itself for this long.
	probation = 800 * time.Millisecond
	// A gateway looks at its streams, and reports one that has been silent.
	maintainEvery = 100 * time.Millisecond
	silentAfter   = 1500 * time.Millisecond
	// A gateway asks for at most one keyframe a stream in this time.
	keyframeEvery = 200 * time.Millisecond
	// A worker gives up on a silent gateway.
	gatewaySilence = 3 * time.Second
	// A client waits at most this long between two attempts to connect.
	longestBackoff = 4 * time.Second

	tick = probe.Period
	// hops covers the few trips over the simulated network that any reaction takes.
	hops = 10 * time.Millisecond
)

const (
	// mostUndone is how many ticks a crash may undo if no witness has them.
	mostUndone = 5
	// These are the pauses after a kill and a freeze. The last snapshot is up to a tick old, the probes
	// fail, the new owner asks Redis and the witnesses, and its first tick is up to a tick away.
	afterKill   = tick + max(quietAfter+probeSpacing, oldSave+closeSpacing) + tick + 2*hops
	afterFreeze = tick + quietAfter + 6*probeWait + tick + 2*hops
	// longestMove is the pause of a planned move, which misses at most one snapshot.
	longestMove = 2*tick + hops
	// outage is how long NATS, Redis or the matchmakers stay away.
	outage = 30 * time.Second
)
