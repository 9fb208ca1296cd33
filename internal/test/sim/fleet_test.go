package sim_test

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/roomtide/roomtide/games/dots"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/sim/simnet"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/roomd/game"
)

const (
	gateway    = cluster.Gateway
	worker     = cluster.Worker
	matchmaker = cluster.Matchmaker
)

type flags = map[cluster.Kind][]string

var firstRelease = sim.Release{Build: "first", Games: []game.Definition{testgame.Recorder, testgame.Teams, dots.Game, testgame.Vault, testgame.Letters, testgame.Kiosk}}

// fleet is a simulated fleet that hosts the test games, with its clients.
type fleet struct {
	*sim.Fleet
	*probe.Clients
	t *testing.T
}

// simulate runs a test on at least one of each service, with packed workers and default timings.
func simulate(t *testing.T, config sim.Config, test func(t *testing.T, f *fleet)) {
	config.Gateways = max(config.Gateways, 1)
	config.Workers = max(config.Workers, 1)
	config.Matchmakers = max(config.Matchmakers, 1)
	config.Release = firstRelease
	config.Flags = flags{
		gateway:    config.Flags[gateway],
		worker:     slices.Concat([]string{"--rooms=200"}, config.Flags[worker]),
		matchmaker: config.Flags[matchmaker],
	}
	sim.Bubble(t, config.Seed, func(t *testing.T) {
		nodes := sim.New(t, config)
		clients := nodes.Net.Host("clients", simnet.Machine{})
		test(t, &fleet{nodes, probe.NewClients(t, nodes, clients.HTTPClient()), t})
	})
}

// device returns a host for a client whose link is to fail by itself.
func (f *fleet) device() *simnet.Host { return f.Net.Host("device", simnet.Machine{}) }

// settle waits until new matchmakers are willing to declare a worker dead.
func (f *fleet) settle() { f.Sleep(lease + time.Second + sweepEvery) }

// until waits for something, and returns the time on Net.Elapsed at which it was first true, to the millisecond.
func (f *fleet) until(what string, done func() bool) time.Duration {
	f.t.Helper()
	const patience = 3 * time.Minute
	for deadline := f.Net.Elapsed() + patience; !done(); time.Sleep(time.Millisecond) {
		if f.Net.Elapsed() > deadline {
			f.t.Fatalf("waited %v for %s", patience, what)
		}
	}
	return f.Net.Elapsed()
}

// timeUntil is how long until takes.
func (f *fleet) timeUntil(what string, done func() bool) time.Duration {
	f.t.Helper()
	began := f.Net.Elapsed()
	return f.until(what, done) - began
}

// restoredTick returns the tick from which a room's latest owner took it up.
func (f *fleet) restoredTick(room string) int {
	f.t.Helper()
	for _, e := range slices.Backward(f.Log.Entries()) {
		if e.Message == "room started" && e.Text("room") == room {
			return e.Number("tick")
		}
	}
	f.t.Fatalf("room %s never started", room)
	return 0
}

// within checks that there are measurements, and that all lie from low to high. With -v it prints their range.
func within[T cmp.Ordered](t *testing.T, what string, low, high T, measured ...T) {
	t.Helper()
	if len(measured) == 0 {
		t.Fatalf("%s: nothing was measured", what)
	}
	report := t.Logf
	least, most := slices.Min(measured), slices.Max(measured)
	if least < low || most > high {
		report = t.Errorf
	}
	report("%s: %v to %v, where %v to %v is allowed", what, least, most, low, high)
}

// pauses returns each viewer's longest wait for a snapshot since the last call.
func pauses(viewers ...*probe.Probe) (longest []time.Duration) {
	for _, p := range viewers {
		longest = append(longest, p.Lap().Gap)
	}
	return longest
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
