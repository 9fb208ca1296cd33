package store

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/need"
	"github.com/roomtide/roomtide/internal/tool/embedded"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

type rig struct {
	*testing.T
	*Store
	Directory
	RoomState
	Matchmaking
	workers int
	// releases has, by worker, those that are not "".
	releases map[string]string
	// leases has the last of each worker that is on a track.
	leases map[string]Lease
}

// onEach runs a test on the embedded Redis, on a real one, and on a real Cluster.
func onEach(t *testing.T, test func(r *rig)) { on(t, test, "embedded", "real", "cluster") }

// onOneServer leaves the Cluster out.
func onOneServer(t *testing.T, test func(r *rig)) { on(t, test, "embedded", "real") }

var prefixes atomic.Int64

func on(t *testing.T, test func(r *rig), servers ...string) {
	t.Parallel()
	for _, name := range servers {
		t.Run(name, func(t *testing.T) {
			start := map[string]func(*testing.T) string{"embedded": embeddedRedis, "real": realRedis, "cluster": sharedCluster}[name]
			config := Config{URL: start(t), Prefix: "t"}
			if name == "cluster" {
				config.Prefix = fmt.Sprint("t", prefixes.Add(1))
			}
			s, err := Open(t.Context(), config, slog.New(slog.DiscardHandler), prometheus.NewRegistry())
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(s.Close)
			test(&rig{T: t, Store: s, Directory: s.Directory, RoomState: s.RoomState, Matchmaking: s.Matchmaking})
		})
	}
}

// The Cluster takes seconds to form, so the tests share one, each under its own prefix.
var (
	testsOver   = make(chan struct{})
	clusterRuns sync.WaitGroup
	clusterURL  = sync.OnceValues(func() (string, error) {
		url, failed := make(chan string), make(chan error, 1)
		clusterRuns.Go(func() {
			failed <- cluster.Run(os.Stderr, func(t cluster.T) {
				url <- cluster.New(t, cluster.Config{Cold: true, Sharded: true}).Shards.URL()
				<-testsOver
			})
		})
		select {
		case url := <-url:
			return url, nil
		case err := <-failed:
			return "", err
		}
	})
)

func TestMain(m *testing.M) {
	defer clusterRuns.Wait()
	defer close(testsOver)
	m.Run()
}

func sharedCluster(t *testing.T) string {
	need.Program(t, "redis-server")
	url, err := clusterURL()
	if err != nil {
		t.Fatal(err)
	}
	return url
}

func (r *rig) key(name string) string { return r.Store.prefix + name }

// keys lists the directory's keys that match a pattern, sorted and without their prefix.
func (r *rig) keys(pattern string) []string {
	node, err := r.Store.directoryNode(r.Context())
	r.must(err)
	keys := node.Keys(r.Context(), r.key(pattern)).Val()
	for i, key := range keys {
		keys[i] = strings.TrimPrefix(key, r.key(""))
	}
	slices.Sort(keys)
	return keys
}

// forget deletes every key that has a prefix and is in its slot.
func (r *rig) forget(c *client) {
	node, err := c.directoryNode(r.Context())
	r.must(err)
	if keys := node.Keys(r.Context(), c.prefix+"*").Val(); len(keys) > 0 {
		r.must(node.Del(r.Context(), keys...).Err())
	}
}

func embeddedRedis(t *testing.T) string {
	url, stop, err := embedded.StartRedis()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return url
}

func realRedis(t *testing.T) string {
	program := need.Program(t, "redis-server")
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := strconv.Itoa(l.Addr().(*net.TCPAddr).Port)
	_ = l.Close()
	server := exec.CommandContext(t.Context(), program, "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", t.TempDir())
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	return "redis://127.0.0.1:" + port
}

var spec = Spec{Game: "g", Seats: 2, Options: []byte(`{}`)}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) equal(got, want any) {
	r.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		r.Fatalf("got %v, want %v", got, want)
	}
}

// worker registers a worker that is newer than all before it.
func (r *rig) worker(id string, slots int) {
	r.workers++
	r.renew(Lease{Worker: id, Slots: slots, Length: time.Hour, Started: time.UnixMilli(int64(r.workers))})
}

func (r *rig) lapse(id string) { r.renew(Lease{Worker: id, Length: -time.Second}) }

func (r *rig) renew(l Lease) Renewal {
	l.Games = []HostedGame{{Info: proto.GameInfo{Name: "g"}, Build: "b"}}
	l.Release = r.releases[l.Worker]
	renewal, err := r.Renew(r.Context(), l)
	r.must(err)
	return renewal
}

// ask admits a player to the room that the join names, or else to any room of spec.
func (r *rig) ask(session string, join proto.Join) (Place, proto.Code) {
	r.Helper()
	return r.admit(session, admission.Request{Join: join}, spec, patient)
}

// watch admits a spectator on the given connection.
func (r *rig) watch(connection string, join proto.Join, limit int) (Place, proto.Code) {
	r.Helper()
	return r.admit("s", admission.Request{Join: join, Spectator: connection}, spec, Placement{MaxSpectators: limit})
}

func (r *rig) admit(session string, request admission.Request, spec Spec, rules Placement) (Place, proto.Code) {
	r.Helper()
	request.Profile = wire.Profile{Session: session, Name: "a:b"}
	place, err := r.Admit(r.Context(), request, spec, rules)
	if refusal, ok := errors.AsType[*proto.Error](err); ok {
		return place, refusal.Code
	}
	r.must(err)
	return place, ""
}

func (r *rig) seat(session string) Place {
	r.Helper()
	place, code := r.ask(session, proto.Join{})
	r.equal(code, "")
	return place
}

func (r *rig) claim(room, worker string) Claim {
	r.Helper()
	c, err := r.Claim(r.Context(), room, Claimant{Worker: worker, Release: r.releases[worker], Nonce: ident.NewNonce(), TakeSuspect: true})
	r.must(err)
	return c
}

func (r *rig) save(worker string, w Write) Outcome {
	r.Helper()
	outcomes, err := r.Save(r.Context(), worker, time.Hour, []Write{w})
	r.must(err)
	return outcomes[0]
}

func (r *rig) saved(room string, which Copy) string {
	saved, err := r.Load(r.Context(), room, Claim{Fence: r.room(room).Owner.Fence}, which)
	r.must(err)
	return fmt.Sprintf("%s %s", saved.Checkpoint, saved.Journal)
}

func (r *rig) room(id string) Room {
	rooms, err := r.Locate(r.Context(), id)
	r.must(err)
	return rooms[0]
}

func (r *rig) seatsIn(room string) map[string]Seat {
	seats, err := r.Seats(r.Context(), room)
	r.must(err)
	return seats
}

func (r *rig) sweep(rules SweepRules) (kinds []ChangeKind) {
	swept, err := r.Sweep(r.Context(), rules)
	r.must(err)
	for _, c := range swept.Changes {
		kinds = append(kinds, c.Kind)
	}
	return kinds
}

var enforcing = SweepRules{EnforceTimeouts: true, EmptyAfter: time.Hour, WaitForWorker: time.Hour}

func seated(session string, p Place) Seat {
	return Seat{Profile: wire.Profile{Session: session}, Generation: p.Generation}
}
