package scenarios

import (
	"flag"
	"net/http"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
)

func TestMain(m *testing.M) {
	// These tests mostly wait, so more of them fit than there are cores. The command line still wins.
	_ = flag.Set("test.parallel", "6")
	// A busy kernel shares its time among threads, and this process has all the clients of dozens of servers.
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), 8))
	os.Exit(m.Run())
}

// sized returns full under ROOMTIDE_FULL_SIZE=1.
func sized[T any](quick, full T) T {
	if os.Getenv("ROOMTIDE_FULL_SIZE") == "1" {
		return full
	}
	return quick
}

const (
	gateway    = cluster.Gateway
	worker     = cluster.Worker
	matchmaker = cluster.Matchmaker
)

type flags = map[cluster.Kind][]string

// fleet is a cluster that hosts the test games, with its clients.
type fleet struct {
	*cluster.Cluster
	*probe.Clients
	t *testing.T
}

// start runs at least one of each service, with packed workers. Under ROOMTIDE_SHARDED=1 their Redis is a Cluster.
func start(t *testing.T, config cluster.Config) *fleet {
	t.Helper()
	config.Sharded = config.Sharded || os.Getenv("ROOMTIDE_SHARDED") == "1"
	return startExactly(t, config)
}

// primaries returns the Redis servers that take the fleet's writes.
func (f *fleet) primaries() []*cluster.Redis {
	if f.Shards != nil {
		return f.Shards.Primaries()
	}
	return []*cluster.Redis{f.Redis}
}

// startExactly is for the tests of one kind of Redis.
func startExactly(t *testing.T, config cluster.Config) *fleet {
	t.Helper()
	config.Gateways, config.Workers, config.Matchmakers = max(config.Gateways, 1), max(config.Workers, 1), max(config.Matchmakers, 1)
	config.Binary = probe.Binary(t)
	config.Flags = flags{
		gateway:    slices.Concat([]string{"--drain-time=500ms"}, config.Flags[gateway]),
		worker:     slices.Concat([]string{"--rooms=200"}, config.Flags[worker]),
		matchmaker: config.Flags[matchmaker],
	}
	c := cluster.New(t, config)
	return &fleet{c, probe.NewClients(t, c, http.DefaultClient), t}
}

// onQuietAndBusy runs a test on a gateway that reads each socket by itself, and on
// one with so many others that, on Linux, its poller reads them all.
func onQuietAndBusy(t *testing.T, config cluster.Config, test func(t *testing.T, f *fleet)) {
	t.Parallel()
	for name, others := range map[string]int{"quiet": 0, "busy": 50} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := start(t, config)
			for range others {
				room, err := client.Join(f.Patient(), client.Config{URLs: f.URLs(), Game: "dots"})
				must(t, err)
				t.Cleanup(room.Close)
			}
			test(t, f)
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
