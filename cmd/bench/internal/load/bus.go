//go:build linux

package load

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/clock"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// BusPlayers stands in for a gateway, to load a worker with more players than this
// machine could hold sockets for. Each sends one input a tick.
type BusPlayers struct {
	conn      *bus.Conn
	outbox    *bus.Outbox
	stop      func()
	dialect   atomic.Pointer[roomtideClient]
	snapshots atomic.Int64

	mu      sync.Mutex
	players []busPlayer // a player's stream is its index plus one
	rounds  int
	message []byte
}

type busPlayer struct {
	worker bus.Peer
	room   bus.Room
}

// NewBusPlayers connects to NATS.
func NewBusPlayers(ctx context.Context, natsURL string) (*BusPlayers, error) {
	conn, err := bus.Connect(ctx, bus.Config{URL: natsURL, Prefix: "roomtide"}, bus.Gateway(ident.New()), slog.Default(), prometheus.NewRegistry())
	if err != nil {
		return nil, err
	}
	inbox, err := conn.Listen()
	if err != nil {
		conn.Close()
		return nil, err
	}
	c := &BusPlayers{conn: conn, outbox: conn.NewOutbox(time.Millisecond)}
	c.stop = loop.Start(ctx, c.outbox.Run, loop.Every(clock.System(), period/4, c.sendInputs),
		func(ctx context.Context) { inbox.Run(ctx, c.receive) })
	return c, nil
}

// Add seats n more players in the arena game.
func (c *BusPlayers) Add(ctx context.Context, n int) error {
	var joins errgroup.Group
	joins.SetLimit(8)
	for range n {
		joins.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
			defer cancel()
			profile := wire.Profile{Session: ident.New(), Name: "Player"}
			place, refusal := bus.Admit.Request(ctx, c.conn, bus.Matchmakers, admission.Request{Profile: profile, Join: proto.Join{Game: "arena"}})
			if refusal != nil {
				return fmt.Errorf("seat a player: %w", refusal)
			}
			p := busPlayer{bus.Worker(place.Owner.Worker), bus.Room{ID: place.Room, Fence: place.Owner.Fence}}
			c.mu.Lock()
			defer c.mu.Unlock()
			c.players = append(c.players, p)
			c.outbox.SendJSON(p.worker, p.room, bus.Attach, uint64(len(c.players)), bus.Attachment{Player: &profile, Generation: place.Generation, Fresh: true})
			return nil
		})
	}
	return joins.Wait()
}

func (c *BusPlayers) receive(batch *bus.Batch) {
	snapshots := 0
	for record, ok := batch.Next(); ok; record, ok = batch.Next() {
		if record.Kind == bus.Delta || record.Kind == bus.Keyframe {
			snapshots++
		} else if record.Kind == bus.Welcome && c.dialect.Load() == nil {
			text, _ := json.Marshal(map[string]json.RawMessage{"welcome": record.Data})
			if d := new(roomtideClient); d.control(new(client), text) == nil {
				c.dialect.Store(d)
			}
		}
	}
	c.snapshots.Add(int64(snapshots))
}

// sendInputs speaks for a quarter of the players, from rooms all over the worker.
func (c *BusPlayers) sendInputs(context.Context) {
	d := c.dialect.Load()
	if d == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rounds++
	number := c.rounds/4 + 1
	n := uint16(number)
	c.message = d.appendInput(c.message[:0], number, [4]uint16{20 + n%64, 90 - n%64, n * yawStep, n * pitchStep})
	for i := c.rounds % 4; i < len(c.players); i += 4 {
		c.outbox.Send(c.players[i].worker, c.players[i].room, bus.Item{Kind: bus.Client, Stream: uint64(i + 1), Data: c.message})
	}
	c.outbox.Flush()
}

// Snapshots returns how many have arrived since the last call.
func (c *BusPlayers) Snapshots() int { return int(c.snapshots.Swap(0)) }

// Close disconnects.
func (c *BusPlayers) Close() {
	c.stop()
	c.conn.Close()
}
