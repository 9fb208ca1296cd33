package probe

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/proto"
)

// Fleet is what Clients need of a fleet, of real processes or simulated.
type Fleet interface {
	// URLs lists the public addresses of the running gateways.
	URLs() []string
	// OpsOf lists the running services of a kind.
	OpsOf(kind cluster.Kind) []cluster.Ops
}

// Clients joins a fleet's rooms for a test, and checks what the viewers see. Whatever
// goes wrong is fatal, so call its methods from the test's goroutine. When the test
// ends, it fails for any fault that a probe has seen.
type Clients struct {
	// HTTP is the network of every client whose config names no other.
	HTTP   *http.Client
	Ledger Ledger

	t     testing.TB
	fleet Fleet
}

// NewClients returns the clients of a fleet that hosts the recorder.
func NewClients(t testing.TB, fleet Fleet, network *http.Client) *Clients {
	return &Clients{HTTP: network, t: t, fleet: fleet}
}

// API is the HTTP API of the oldest gateway.
func (c *Clients) API() client.Gateway {
	return client.Gateway{URL: c.fleet.URLs()[0], HTTPClient: c.HTTP}
}

// Admin is the ops listener of the oldest matchmaker.
func (c *Clients) Admin() cluster.Ops { return c.fleet.OpsOf(cluster.Matchmaker)[0] }

// Services lists every running service.
func (c *Clients) Services() []cluster.Ops {
	return slices.Concat(c.fleet.OpsOf(cluster.Gateway), c.fleet.OpsOf(cluster.Worker), c.fleet.OpsOf(cluster.Matchmaker))
}

// Patient returns a context with the generous deadline of every wait.
func (c *Clients) Patient() context.Context {
	ctx, cancel := context.WithTimeout(c.t.Context(), cluster.Patience)
	c.t.Cleanup(cancel)
	return ctx
}

// Try joins, through all the gateways unless config names some. Any goroutine may call it.
func (c *Clients) Try(ctx context.Context, config Config) (*Probe, error) {
	if config.URLs == nil {
		config.URLs = c.fleet.URLs()
	}
	config.HTTPClient = cmp.Or(config.HTTPClient, c.HTTP)
	config.Ledger = &c.Ledger
	p, err := Join(ctx, config)
	if err == nil {
		c.t.Cleanup(func() {
			p.Close()
			for _, fault := range p.Seen().Faults {
				c.t.Error(fault)
			}
		})
	}
	return p, err
}

// Join joins and waits for the first snapshot.
func (c *Clients) Join(config client.Config) *Probe {
	c.t.Helper()
	return c.JoinAs(Config{Config: config})
}

// JoinAs is Join with a probe's own settings.
func (c *Clients) JoinAs(config Config) *Probe {
	c.t.Helper()
	p, err := c.Try(c.Patient(), config)
	must(c.t, err)
	c.Await("the first snapshot", func(s Seen) bool { return s.Snapshots > 0 }, p)
	return p
}

// JoinAll makes n joins at once, spread over the gateways. edit may be nil.
func (c *Clients) JoinAll(n int, edit func(i int, config *Config)) []*Probe {
	c.t.Helper()
	probes, urls, ctx := make([]*Probe, n), c.fleet.URLs(), c.Patient()
	var joins errgroup.Group
	for i := range probes {
		config := Config{Config: client.Config{URLs: slices.Concat(urls[i%len(urls):], urls[:i%len(urls)])}}
		if edit != nil {
			edit(i, &config)
		}
		joins.Go(func() (err error) {
			probes[i], err = c.Try(ctx, config)
			return err
		})
	}
	must(c.t, joins.Wait())
	c.Await("the first snapshot", func(s Seen) bool { return s.Snapshots > 0 }, probes...)
	return probes
}

// Refusal returns the first reason for which a join is turned down, even if it could be retried.
func (c *Clients) Refusal(config client.Config) *proto.Error {
	c.t.Helper()
	ctx, cancel := context.WithCancel(c.Patient())
	defer cancel()
	config.OnStatus = func(s client.Status) {
		if errors.As(s.Err, new(*proto.Error)) {
			cancel()
		}
	}
	_, err := c.Try(ctx, Config{Config: config})
	return reasonOf(c.t, err)
}

// Listed returns a room's entry in the public list, which is zero if it has none.
func (c *Clients) Listed(room string) proto.RoomInfo {
	c.t.Helper()
	rooms, err := c.API().Rooms(c.Patient(), "")
	must(c.t, err)
	if i := slices.IndexFunc(rooms, func(r proto.RoomInfo) bool { return r.ID == room }); i >= 0 {
		return rooms[i]
	}
	return proto.RoomInfo{}
}

// Session returns the token of a new guest session.
func (c *Clients) Session() string {
	c.t.Helper()
	session, err := c.API().NewSession(c.Patient(), "")
	must(c.t, err)
	return session.Token
}

// ByRoom groups probes by the id of their room.
func ByRoom(probes []*Probe) map[string][]*Probe {
	rooms := map[string][]*Probe{}
	for _, p := range probes {
		rooms[p.RoomID()] = append(rooms[p.RoomID()], p)
	}
	return rooms
}

// FillTwoRooms fills two rooms with players, and gives each a spectator. The players come first.
func (c *Clients) FillTwoRooms(seats int) []*Probe {
	c.t.Helper()
	viewers := c.JoinAll(2*seats, func(_ int, config *Config) { config.Options = Options(seats, 0) })
	for _, room := range slices.Sorted(maps.Keys(ByRoom(viewers))) {
		viewers = append(viewers, c.Join(client.Config{Room: room, Spectate: true}))
	}
	c.Playing(viewers...)
	return viewers
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
