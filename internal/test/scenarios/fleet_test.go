package scenarios

import (
	"context"
	"errors"
	"flag"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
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

// fleet is a cluster that hosts the recorder. When the test ends, it fails for any
// fault that a probe has seen.
type fleet struct {
	*cluster.Cluster
	t      *testing.T
	ledger probe.Ledger
}

// start runs at least one of each service, with packed workers.
func start(t *testing.T, config cluster.Config) *fleet {
	t.Helper()
	config.Gateways, config.Workers, config.Matchmakers = max(config.Gateways, 1), max(config.Workers, 1), max(config.Matchmakers, 1)
	return startExactly(t, config)
}

func startExactly(t *testing.T, config cluster.Config) *fleet {
	t.Helper()
	config.Binary = probe.Binary(t)
	config.Flags = flags{
		gateway:    slices.Concat([]string{"--drain-time=500ms"}, config.Flags[gateway]),
		worker:     slices.Concat([]string{"--rooms=200"}, config.Flags[worker]),
		matchmaker: config.Flags[matchmaker],
	}
	return &fleet{Cluster: cluster.New(t, config), t: t}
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
				room, err := client.Join(f.patient(), client.Config{URLs: f.URLs(), Game: "dots"})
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

// patient returns a context with the generous deadline of every wait.
func (f *fleet) patient() context.Context {
	ctx, cancel := context.WithTimeout(f.t.Context(), cluster.Patience)
	f.t.Cleanup(cancel)
	return ctx
}

// try joins, through all the gateways unless config names some. Any goroutine may call it.
func (f *fleet) try(ctx context.Context, config probe.Config) (*probe.Probe, error) {
	if config.URLs == nil {
		config.URLs = f.URLs()
	}
	config.Ledger = &f.ledger
	p, err := probe.Join(ctx, config)
	if err == nil {
		f.t.Cleanup(func() {
			p.Close()
			for _, fault := range p.Seen().Faults {
				f.t.Error(fault)
			}
		})
	}
	return p, err
}

// join joins and waits for the first snapshot.
func (f *fleet) join(config client.Config) *probe.Probe {
	f.t.Helper()
	return f.joinAs(probe.Config{Config: config})
}

func (f *fleet) joinAs(config probe.Config) *probe.Probe {
	f.t.Helper()
	p, err := f.try(f.patient(), config)
	must(f.t, err)
	f.await("the first snapshot", func(s probe.Seen) bool { return s.Snapshots > 0 }, p)
	return p
}

// joinAll makes n joins at once, spread over the gateways. edit may be nil.
func (f *fleet) joinAll(n int, edit func(i int, config *probe.Config)) []*probe.Probe {
	f.t.Helper()
	probes, urls, ctx := make([]*probe.Probe, n), f.URLs(), f.patient()
	var joins errgroup.Group
	for i := range probes {
		config := probe.Config{Config: client.Config{URLs: slices.Concat(urls[i%len(urls):], urls[:i%len(urls)])}}
		if edit != nil {
			edit(i, &config)
		}
		joins.Go(func() (err error) {
			probes[i], err = f.try(ctx, config)
			return err
		})
	}
	must(f.t, joins.Wait())
	f.await("the first snapshot", func(s probe.Seen) bool { return s.Snapshots > 0 }, probes...)
	return probes
}

// refusal returns the first reason for which a join is turned down, even if it could be retried.
func (f *fleet) refusal(config client.Config) *proto.Error {
	f.t.Helper()
	ctx, cancel := context.WithCancel(f.patient())
	defer cancel()
	config.OnStatus = func(s client.Status) {
		if errors.As(s.Err, new(*proto.Error)) {
			cancel()
		}
	}
	_, err := f.try(ctx, probe.Config{Config: config})
	return reasonOf(f.t, err)
}

func reasonOf(t *testing.T, err error) (reason *proto.Error) {
	t.Helper()
	if !errors.As(err, &reason) {
		t.Fatalf("got %v, want a refusal", err)
	}
	return reason
}

func (f *fleet) eventually(what string, done func() bool) {
	f.t.Helper()
	cluster.Eventually(f.t, what, done)
}

// await waits until each probe has seen something. None may be closed first.
func (f *fleet) await(what string, seen func(probe.Seen) bool, probes ...*probe.Probe) {
	f.t.Helper()
	for _, p := range probes {
		deadline := time.Now().Add(cluster.Patience)
		for !seen(p.Seen()) {
			if status := p.Status(); status.State == client.Closed || time.Now().After(deadline) {
				w := p.Welcome()
				f.t.Fatalf("%s %d of room %s waited in vain for %s; it is %v and has seen %+v", w.Role, w.Player, w.Room, what, status, p.Seen())
			}
			time.Sleep(10 * time.Millisecond)
		}
	}
}

// playing waits until each probe is live, gets new snapshots and events, and has
// had an input applied that it sent after the call.
func (f *fleet) playing(probes ...*probe.Probe) {
	f.t.Helper()
	before, sent := make([]probe.Seen, len(probes)), make([]int, len(probes))
	for i, p := range probes {
		before[i], sent[i] = p.Seen(), p.Sent()
	}
	for i, p := range probes {
		f.await("play to go on", func(s probe.Seen) bool {
			return s.Snapshots > before[i].Snapshots+3 && s.Events > before[i].Events &&
				(sent[i] == 0 || s.Me.Last > sent[i]) && p.Status().State == client.Live
		}, p)
	}
}

// recovered waits until each probe plays in its nth timeline, or a later one.
func (f *fleet) recovered(n int, probes ...*probe.Probe) {
	f.t.Helper()
	f.await("a new timeline", func(s probe.Seen) bool { return len(s.Timelines) >= n }, probes...)
	f.playing(probes...)
}

// undisturbed checks that the probes play on their first socket and in their first timeline.
func (f *fleet) undisturbed(probes ...*probe.Probe) {
	f.t.Helper()
	f.playing(probes...)
	for _, p := range probes {
		if s := p.Seen(); s.Disconnects > 0 || len(s.Timelines) != 1 || s.EventsLost > 0 {
			f.t.Fatalf("a viewer of room %s was disturbed: %+v", p.Welcome().Room, s)
		}
	}
}

// closed waits until the probe is closed for good, which must be with the given code.
func (f *fleet) closed(p *probe.Probe, code proto.Code) proto.Error {
	f.t.Helper()
	f.eventually("a close with "+string(code), func() bool { return p.Status().State == client.Closed })
	reason := reasonOf(f.t, p.Status().Err)
	if reason.Code != code || reason.Message == "" {
		f.t.Fatalf("closed with %q, want %s and a message", reason, code)
	}
	return *reason
}

// echo sends a command and waits for its event, by which time the room has obeyed all earlier ones.
func (f *fleet) echo(p *probe.Probe, n int) {
	f.t.Helper()
	must(f.t, p.Do(testgame.OpEcho, n))
	want := testgame.Echo{Player: p.Welcome().Player, N: n}
	f.await("an echo", func(s probe.Seen) bool { return slices.Contains(s.Echoes, want) }, p)
}

// listed returns a room's entry in the public list, which is zero if it has none.
func (f *fleet) listed(room string) proto.RoomInfo {
	f.t.Helper()
	rooms, err := client.Gateway{URL: f.URLs()[0]}.Rooms(f.patient(), "")
	must(f.t, err)
	if i := slices.IndexFunc(rooms, func(r proto.RoomInfo) bool { return r.ID == room }); i >= 0 {
		return rooms[i]
	}
	return proto.RoomInfo{}
}

func (f *fleet) session() string {
	f.t.Helper()
	session, err := client.Gateway{URL: f.URLs()[0]}.NewSession(f.patient(), "")
	must(f.t, err)
	return session.Token
}

// proxied returns a link to the first gateway, and its URL.
func (f *fleet) proxied() (*cluster.Proxy, []string) {
	link := cluster.NewProxy(f.t, f.Running(gateway)[0].Addr)
	return link, []string{"http://" + link.Addr}
}

func (f *fleet) admin() *cluster.Service { return f.Running(matchmaker)[0] }

func roomOf(p *probe.Probe) string { return p.Welcome().Room }

// byRoom groups probes.
func byRoom(probes []*probe.Probe) map[string][]*probe.Probe {
	rooms := map[string][]*probe.Probe{}
	for _, p := range probes {
		rooms[roomOf(p)] = append(rooms[roomOf(p)], p)
	}
	return rooms
}
