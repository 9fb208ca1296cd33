package scenarios

import (
	"context"
	"math"
	"net/http"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
)

// eagerGC keeps a service's heap close to what is live in it.
const eagerGC = "GOGC=20"

// footprint is what a service holds.
type footprint struct{ goroutines, heap float64 }

// footprintOf takes the least of several readings. Each makes garbage, so some come just after a collection.
func footprintOf(s *cluster.Service) footprint {
	least := footprint{s.Metric("go_goroutines"), math.Inf(1)}
	for range 30 {
		least.heap = min(least.heap, s.Metric("go_memstats_heap_alloc_bytes"))
	}
	return least
}

// gatewayWithPages restarts a gateway. One that starts after a worker has copied its pages by the time that it is ready.
func (f *fleet) gatewayWithPages() *cluster.Service {
	first := f.Running(gateway)[0]
	first.Kill()
	return f.Restart(first)
}

// lastingKeys lists the Redis keys that do not expire by themselves.
func (f *fleet) lastingKeys() (keys []string) {
	for _, r := range f.primaries() {
		keys = append(keys, slices.DeleteFunc(r.Keys("*"), func(key string) bool { return r.Client.PTTL(f.t.Context(), key).Val() != -1 })...)
	}
	slices.Sort(keys)
	return keys
}

// empty waits until no room is left, in Redis or on a worker.
func (f *fleet) empty() {
	f.t.Helper()
	f.Eventually("every room to end", func() bool { return len(f.Admin().Rooms()) == 0 })
	for _, name := range []string{"roomtide_rooms", "roomtide_players", "roomtide_spectators"} {
		f.Eventually(name+" to be zero", func() bool { return f.Metric(worker, name) == 0 })
	}
	f.Eventually("a Cluster to discard the rooms' state", func() bool { return !slices.Contains(f.lastingKeys(), cluster.DirectoryKey+"discarded") })
}

// shrinksTo waits until a service is back at its footprint, give or take slack bytes.
func (f *fleet) shrinksTo(s *cluster.Service, before footprint, slack float64) {
	f.t.Helper()
	var now footprint
	defer func() { f.t.Logf("%s held %.0f and now holds %.0f", s.Name, before, now) }()
	f.Eventually(s.Name+" to free its goroutines and memory", func() bool {
		now = footprintOf(s)
		return now.goroutines <= before.goroutines+3 && now.heap <= before.heap+slack
	})
}

func TestJoinsAndLeavesLeakNothing(t *testing.T) {
	f := start(t, cluster.Config{Flags: flags{
		// With more cores, a gateway that finds itself busy opens a second lane, whose goroutines stay.
		gateway: {eagerGC, "--cores=1"}, worker: {eagerGC, "--grace=1s"}, matchmaker: {eagerGC, "--empty-after=500ms"},
	}})
	urls := []string{f.gatewayWithPages().URL}
	churn := func(joins int) {
		var visits errgroup.Group
		visits.SetLimit(40)
		for i := range joins {
			visits.Go(func() error {
				ctx, cancel := context.WithTimeout(t.Context(), cluster.Patience)
				defer cancel()
				player, err := probe.Join(ctx, probe.Config{Config: client.Config{URLs: urls, Options: probe.Options(10, i/50)}})
				if err != nil {
					return err
				}
				defer player.Close()
				if i%5 == 0 {
					watcher, err := probe.Join(ctx, probe.Config{Config: client.Config{URLs: urls, Room: player.RoomID(), Spectate: true}})
					if err != nil {
						return err
					}
					watcher.Close()
				}
				if i%10 == 0 {
					return nil // this one only drops, and its seat lapses
				}
				return player.Leave(ctx)
			})
		}
		must(t, visits.Wait())
		http.DefaultClient.CloseIdleConnections()
		f.empty()
	}
	churn(200) // fills the pools, and makes the keys that describe the fleet
	keys := f.lastingKeys()
	services, before := f.services(), map[*cluster.Service]footprint{}
	for _, s := range services {
		before[s] = footprintOf(s)
	}

	churn(sized(1000, 10_000))
	for _, s := range services {
		f.shrinksTo(s, before[s], 1<<20)
	}
	if now := f.lastingKeys(); !slices.Equal(now, keys) {
		t.Errorf("Redis began with %q and now has %q", keys, now)
	}
}
