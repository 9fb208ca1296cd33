package probe

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/fleet/admin"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame"
)

// Backend is a game's backend, which calls the admin API. Any goroutine may use it.
type Backend struct{ admin.Client }

// NewBackend returns one that asks an ops listener.
func NewBackend(opsURL string, network *http.Client) Backend {
	return Backend{admin.Client{URL: opsURL, Token: cluster.AdminToken, HTTP: network}}
}

// Backend asks the oldest matchmaker.
func (c *Clients) Backend() Backend { return NewBackend(c.Admin().OpsURL, c.HTTP) }

// Create makes or finds a room.
func (b Backend) Create(ctx context.Context, room admin.NewRoom) (made bus.Created, err error) {
	room.Game = cmp.Or(room.Game, "vault")
	body, err := json.Marshal(room)
	if err == nil {
		err = b.Send(ctx, http.MethodPost, "rooms", body, &made)
	}
	return made, err
}

// Post sends one of a vault's messages. The key may be empty.
func (b Backend) Post(ctx context.Context, room, name string, n int, key string) error {
	b.IdempotencyKey = key
	return b.Send(ctx, http.MethodPost, "rooms/"+room+"/messages/"+name, fmt.Appendf(nil, `{"n":%d}`, n), new(admin.Done))
}

// Describe returns a room as an operator sees it, or a zero one.
func (b Backend) Describe(ctx context.Context, id string) (room admin.Room) {
	_ = b.Call(ctx, http.MethodGet, "rooms/"+id, admin.Order{}, &room) // which leaves it zero
	return room
}

// Visitor is a viewer of a vault.
type Visitor struct {
	*client.Room
	count atomic.Int64 // plus one, once it has had a snapshot
}

// Count is how many numbers the last snapshot said that the vault holds, or -1.
func (v *Visitor) Count() int { return int(v.count.Load()) - 1 }

// Put gives the vault a number.
func (v *Visitor) Put(n int) error {
	return v.Send("put", func(f client.Fields) { f.SetInt("n", int64(n)) })
}

// JoinVault is client.Join for a vault.
func JoinVault(ctx context.Context, config client.Config) (v *Visitor, err error) {
	v = new(Visitor)
	if config.Room == "" {
		config.Game = cmp.Or(config.Game, "vault")
	}
	theirs := config.OnSnapshot
	config.OnSnapshot = func(s *client.Snapshot) {
		if v.count.Store(s.Values().Int("count") + 1); theirs != nil {
			theirs(s)
		}
	}
	v.Room, err = client.Join(ctx, config)
	return v, err
}

// Visit joins a vault, and waits for the first snapshot.
func (c *Clients) Visit(config client.Config) *Visitor {
	c.t.Helper()
	config.URLs, config.HTTPClient = c.fleet.URLs(), c.HTTP
	v, err := JoinVault(c.Patient(), config)
	must(c.t, err)
	c.t.Cleanup(v.Close)
	cluster.Eventually(c.t, "the first snapshot", func() bool { return v.Count() >= 0 })
	return v
}

// Asleep waits until a room sleeps, and if asked until the archive has it.
func (c *Clients) Asleep(id string, archived bool) (room admin.Room) {
	c.t.Helper()
	cluster.Eventually(c.t, "room "+id+" to sleep", func() bool {
		room = c.Backend().Describe(c.t.Context(), id)
		return room.Asleep && (room.Sleep.Archived || !archived)
	})
	return room
}

// VaultResult waits for the result of a vault.
func VaultResult(t cluster.T, ops cluster.Ops, room string) (result testgame.VaultResult) {
	t.Helper()
	cluster.Eventually(t, "the result of room "+room, func() bool {
		all := ops.Results()
		i := slices.IndexFunc(all, func(r cluster.Result) bool { return r.Room == room })
		return i >= 0 && json.Unmarshal(all[i].Result, &result) == nil
	})
	return result
}

// EndVault ends a vault as an operator does, and returns its result.
func (c *Clients) EndVault(room string) testgame.VaultResult {
	c.t.Helper()
	must(c.t, c.Admin().Order(http.MethodPost, "rooms/"+room+"/end"))
	return VaultResult(c.t, c.Admin(), room)
}
