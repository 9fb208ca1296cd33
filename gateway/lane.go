package gateway

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/roomtide/roomtide/gateway/internal/relay"
	"github.com/roomtide/roomtide/gateway/internal/ws"
	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/fleet/store"
)

const (
	// linger is the longest that an input waits for others to the same worker.
	linger = 2 * time.Millisecond
	// reportEvery is how often Redis is told of spectators who have left.
	reportEvery = 200 * time.Millisecond
)

// lane serves some of a gateway's sockets, with a poller, a relay and flushers of its own. It
// shares no lock with another lane, and to workers each is a gateway. So lanes can use all cores.
//
// The lock order is mu, then a socket's lock, then the locks of that socket's descriptor
// and of the poller. A socket's loan to the WebSocket library has a lock that also comes before
// the socket's. None of them is held while waiting for the network.
type lane struct {
	gateway *gateway
	load    laneLoad // the gateway's mutex guards it
	hub     *ws.Hub
	stop    func()
	// receiving is the time spent on the bus's batches so far.
	receiving atomic.Int64

	mu    sync.Mutex // held for each step of the relay; release it with unlock
	relay *relay.Relay
}

// startLane starts a lane that has an id on the bus. One of a gateway's lanes must have the gateway's own.
func (g *gateway) startLane(id string) (*lane, error) {
	conn := g.Bus.As(bus.Gateway(id))
	outbox := conn.NewOutbox(linger)
	l := &lane{gateway: g, load: laneLoad{full: cmp.Or(g.flags.LaneSockets, laneSockets)}}
	l.relay = relay.New(relay.Config{
		Outbox: outbox, Lookups: l, Metrics: g.metrics, PongTimeout: g.flags.PongTimeout,
		ResumeToken: g.api.Tokens.ResumeToken, RenewTokenEvery: g.api.Tokens.ResumeLifetime() / 3,
	})
	inbox, err := conn.Listen(bus.Gateways)
	if err != nil {
		return nil, err
	}
	stopDescribing, err := bus.Socket.Serve(conn, bus.Gateway(id), l.describeSocket)
	if err != nil {
		return nil, err
	}
	if l.hub, err = ws.NewHub(g.Clock, g.flags.Poller, outbox, g.crowds); err != nil {
		stopDescribing()
		return nil, err
	}
	stopSending := loop.Start(g.life, append(l.hub.Loops, outbox.Run)...)
	stopRelaying := loop.Start(g.life,
		func(ctx context.Context) { inbox.Run(ctx, func(batch *bus.Batch) { l.receive(batch, id == g.ID) }) },
		loop.Every(g.IdleClock(), relay.MaintainEvery, l.maintain),
		loop.Every(g.IdleClock(), reportEvery, l.reportSpectators),
	)
	l.stop = func() {
		stopRelaying()
		stopSending()
		stopDescribing()
	}
	return l, nil
}

// step runs one step of the relay.
func (l *lane) step(f func(now time.Duration)) {
	l.mu.Lock()
	defer l.unlock()
	f(l.gateway.Clock.Now())
}

// unlock has the messages that the steps queued written to their sockets.
func (l *lane) unlock() {
	l.hub.Flush()
	l.mu.Unlock()
}

func (l *lane) maintain(context.Context) {
	l.step(func(now time.Duration) {
		l.relay.Maintain(now)
		l.hub.SetEvenInstants(l.relay.EvenInstants())
	})
}

// busy returns how long each goroutine that could be full has worked so far.
func (l *lane) busy() []time.Duration { return append(l.hub.Busy(), time.Duration(l.receiving.Load())) }

// receive takes a batch from the bus, one room's items at a time. So each client's
// messages share a write, and inputs need not wait for the whole batch. The first lane also passes on the API's news.
func (l *lane) receive(batch *bus.Batch, first bool) {
	defer func(began time.Duration) { l.receiving.Add(int64(l.gateway.Clock.Now() - began)) }(l.gateway.Clock.Now())
	item, more := batch.Next()
	for more {
		room := batch.RoomID
		l.step(func(now time.Duration) {
			for ; more && bytes.Equal(batch.RoomID, room); item, more = batch.Next() {
				if item.Kind != bus.Changed {
					l.relay.Receive(now, batch, item)
				} else if first {
					l.gateway.api.Waiters.Notify(string(item.Data))
				}
			}
		})
	}
}

// reportSpectators also closes those who are banned, in case that news was lost on the bus.
func (l *lane) reportSpectators(ctx context.Context) {
	var renew, gone []store.Spectator
	l.step(func(now time.Duration) { renew, gone = l.relay.Spectators(now) })
	if _, err := l.gateway.Store.Directory.ReportSpectators(ctx, gone, false); err != nil {
		return
	}
	banned, _ := l.gateway.Store.Directory.ReportSpectators(ctx, renew, true) // counted by the store
	for _, session := range banned {
		l.step(func(time.Duration) { l.relay.Ban(session) })
	}
}

// AskForPlace, FindTransferredSeat and Locate ask the relay's questions, each in a goroutine, and give it the answer as a step.
func (l *lane) AskForPlace(v *relay.Viewer, request admission.Request) {
	l.gateway.asking.Go(func() {
		ctx, cancel := context.WithTimeout(l.gateway.life, bus.RequestTimeout)
		defer cancel()
		place, refusal := bus.Admit.Request(ctx, l.gateway.Bus, bus.Matchmakers, request)
		l.step(func(now time.Duration) { v.Admitted(now, place, refusal) })
	})
}

func (l *lane) FindTransferredSeat(v *relay.Viewer, session, fromRoom string, generation uint64) {
	l.gateway.asking.Go(func() {
		ctx, cancel := context.WithTimeout(l.gateway.life, bus.RequestTimeout)
		defer cancel()
		found, err := l.gateway.Store.Directory.FindTransferredSeat(ctx, session, fromRoom, generation)
		l.step(func(now time.Duration) { v.TransferFound(now, found.Place, err) })
	})
}

func (l *lane) Locate(rooms []string) {
	l.gateway.asking.Go(func() {
		var records []store.Room
		for page := range slices.Chunk(rooms, store.MaxPage) {
			found, _ := l.gateway.Store.Directory.Locate(l.gateway.life, page...) // asked again while they stay silent
			records = append(records, found...)
		}
		busUp := l.gateway.Bus.Ready() == nil
		l.step(func(now time.Duration) { l.relay.Located(now, records, busUp) })
	})
}
