package scenarios

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/fleet/admin"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
)

// homes are where rooms sleep: each gives the flags and variables of an archive.
var homes = map[string]func(testing.TB) []string{
	"redis":  func(testing.TB) []string { return nil },
	"folder": func(tb testing.TB) []string { return []string{"--archive=" + tb.TempDir()} },
	"s3": func(tb testing.TB) []string {
		s3 := cluster.StartS3(tb)
		return append(s3.Env, "--archive="+s3.URL)
	},
}

func startLasting(tb testing.TB, sharded bool, home []string, workerFlags ...string) (*cluster.Cluster, *probe.Clients) {
	c := cluster.New(tb, cluster.Config{Binary: probe.Binary(tb), Sharded: sharded, Gateways: 1, Workers: 1, Matchmakers: 1, Flags: flags{
		gateway:    {"--drain-time=0s"},
		worker:     slices.Concat([]string{"--rooms=500", "--drain-wait=0s", "--max-load=0"}, home, workerFlags),
		matchmaker: append([]string{"--empty-after=200ms"}, home...),
	}})
	return c, probe.NewClients(tb, c, http.DefaultClient)
}

func TestAWorldOutlivesEveryProcessADeployAndWithAnArchiveRedis(t *testing.T) {
	t.Parallel()
	for name, open := range homes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home, recordings := open(t), t.TempDir()
			var recording []string
			if home != nil {
				recording = []string{"--record=" + recordings, "--archive-recordings"}
			}
			c, clients := startLasting(t, false, home, recording...)
			ann, bob := clients.Visit(client.Config{Key: "our place"}), clients.Visit(client.Config{Key: "our place"})
			room := ann.Welcome().Room
			for i, v := range []*probe.Visitor{ann, bob} {
				must(t, v.Put(i))
				must(t, v.Leave(clients.Patient()))
			}
			clients.Asleep(room, home != nil)

			for _, s := range slices.Concat(c.Running(gateway), c.Running(worker), c.Running(matchmaker)) {
				s.Stop()
			}
			if c.NATS[0].Stop(); home == nil {
				c.Redis.Stop()
			} else {
				c.Redis.Kill()
			}
			c.Redis.Start()
			c.NATS[0].Start()
			c.Binary = probe.Binary(t, "nextbuild")
			for _, kind := range []cluster.Kind{matchmaker, worker, gateway} {
				c.Start(kind)
			}
			for _, friend := range []*probe.Visitor{bob, ann} {
				v := clients.Visit(client.Config{Key: "our place", Token: friend.Token()})
				if w := v.Welcome(); w.Room != room || v.Count() != 2 || !strings.Contains(string(w.Schema), `"added"`) {
					t.Fatalf("the key leads to room %s, not %s, with %d numbers and the schema %s", w.Room, room, v.Count(), w.Schema)
				}
			}
			if held := clients.EndVault(room).Held; !slices.Equal(held, []int{0, 1}) {
				t.Errorf("the vault holds %v", held)
			}
			if home == nil {
				return
			}
			cluster.Eventually(t, "the recordings to leave their folder", func() bool {
				left, _ := os.ReadDir(recordings)
				return len(left) == 0
			})
			replay := exec.Command(c.Binary, "replay", "--verify", "--from="+strings.TrimPrefix(home[len(home)-1], "--archive="), room)
			replay.Env = append(os.Environ(), home[:len(home)-1]...)
			if out, err := replay.CombinedOutput(); err != nil || !strings.Contains(string(out), "ticks 0 to") {
				t.Errorf("replay: %v\n%s", err, out)
			}
		})
	}
}

func TestARoomSleepsAndWakesOnARealCluster(t *testing.T) {
	t.Parallel()
	_, clients := startLasting(t, true, homes["folder"](t))
	v := clients.Visit(client.Config{Key: "k"})
	must(t, v.Put(1))
	must(t, v.Leave(clients.Patient()))
	clients.Asleep(v.Welcome().Room, true)
	must(t, clients.Backend().Post(clients.Patient(), v.Welcome().Room, "deposit", 2, ""))
	if held := clients.EndVault(v.Welcome().Room).Held; !slices.Equal(held, []int{1, 2}) {
		t.Errorf("the vault holds %v", held)
	}
}

// putToSleep makes vaults with keys from 0 up, and waits until all sleep.
func putToSleep(b *testing.B, c *cluster.Cluster, clients *probe.Clients, rooms, bytes int, archived bool) {
	var making errgroup.Group
	making.SetLimit(4)
	backend := clients.Backend()
	for i := range rooms {
		making.Go(func() (err error) {
			room := admin.NewRoom{Key: keyOf(i), HoldSeconds: 0.01, Payload: fmt.Appendf(nil, `{"ballast":%d}`, bytes)}
			for began := time.Now(); time.Since(began) < cluster.Patience; time.Sleep(100 * time.Millisecond) { // the worker may be full
				if _, err = backend.Create(b.Context(), room); err == nil {
					break
				}
			}
			return err
		})
	}
	if err := making.Wait(); err != nil {
		b.Fatal(err)
	}
	// The archive may have fallen behind, so this waits for as long as it makes progress.
	for left, since := rooms+1, time.Now(); left > 0; time.Sleep(200 * time.Millisecond) {
		awake, unarchived := rooms-int(c.Metric(matchmaker, "roomtide_fleet_rooms_asleep")), 0
		if archived {
			unarchived = int(c.Metric(matchmaker, "roomtide_fleet_rooms_unarchived"))
		}
		if awake+unarchived != left {
			left, since = awake+unarchived, time.Now()
		} else if time.Since(since) > cluster.Patience {
			b.Fatalf("%d rooms do not sleep, and %d are not archived", awake, unarchived)
		}
	}
}

func keyOf(i int) string { return fmt.Sprintf("guild-%018d", i) }

// BenchmarkWake times a join by key, to its first snapshot, of rooms that sleep with 1 MB of random bytes.
func BenchmarkWake(b *testing.B) {
	const rooms = 60
	for _, name := range []string{"redis", "folder", "s3"} {
		b.Run(name, func(b *testing.B) {
			home := homes[name](b)
			c, clients := startLasting(b, false, home)
			putToSleep(b, c, clients, rooms, 1_000_000, home != nil)
			var took []float64
			for i := range rooms {
				first := make(chan time.Time, 100)
				began := time.Now()
				v := clients.Visit(client.Config{Key: keyOf(i), OnSnapshot: func(*client.Snapshot) { first <- time.Now() }})
				took = append(took, (<-first).Sub(began).Seconds()*1000)
				_ = v.Leave(b.Context()) // it goes back to sleep meanwhile, as others would
			}
			slices.Sort(took)
			b.ReportMetric(took[rooms/2], "p50-ms")
			b.ReportMetric(took[rooms*95/100], "p95-ms")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkSleepers weighs all of a Redis that has 100,000 archived rooms, and then empties it, so that it learns of them again.
func BenchmarkSleepers(b *testing.B) {
	const rooms = 100_000
	c, clients := startLasting(b, false, homes["folder"](b))
	began := time.Now()
	putToSleep(b, c, clients, rooms, 100, true)
	b.ReportMetric(rooms/time.Since(began).Seconds(), "rooms/s")
	used, err := strconv.ParseFloat(c.Redis.Client.InfoMap(b.Context(), "memory").Item("Memory", "used_memory"), 64)
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(used/rooms, "B/room")
	b.ReportMetric(c.Metric(worker, "roomtide_rooms"), "on-workers")

	c.Redis.Kill()
	c.Redis.Start()
	for began = time.Now(); c.Redis.Client.ZCard(b.Context(), "roomtide:asleep").Val() < rooms; time.Sleep(time.Second) {
		if time.Since(began) > 10*time.Minute {
			b.Fatal("Redis has not learnt of every room")
		}
	}
	b.ReportMetric(time.Since(began).Seconds(), "s-to-relearn")
	b.ReportMetric(0, "ns/op")
	clients.Visit(client.Config{Key: keyOf(rooms - 1)})
}
