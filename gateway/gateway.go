// Package gateway terminates WebSockets and routes them over the bus. It knows no
// game's rules and keeps nothing that outlives a socket, so any client may use
// any gateway. Use cmd/cli to run one.
package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/config"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/fleet/process"
	"github.com/roomtide/roomtide/internal/fleet/token"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// linger is the longest that an input waits for others to the same worker.
const linger = 2 * time.Millisecond

// batcher is the part of a bus.Outbox with which the poller makes each poll one batch.
type batcher interface {
	Hold()
	Flush()
}

type gateway struct {
	*process.Env
	flags     config.Gateway
	tokens    *token.Authority
	addresses *addresses
	outbox    *bus.Outbox
	poller    *poller
	flushers  flushers
	metrics   *metrics
	listings  singleflight.Group
	presence  presence
	polls     polls
	// lastID numbers connections and streams.
	lastID atomic.Uint64
	// sockets waits for the goroutines of all connections.
	sockets sync.WaitGroup

	framing sync.Mutex // taken after a room's lock, and before a socket's
	framer  *framer

	// mu is never held while taking a room's lock.
	mu       sync.RWMutex
	draining bool
	conns    map[*conn]struct{}
	rooms    map[string]*room
}

// Run is the gateway service. pages answers the routes that are not the API's.
// When ctx ends it sends its clients away gradually and returns.
//
// It is exported only for cmd/cli, and is no API: any release may change it.
func Run(ctx context.Context, env *process.Env, flags config.Gateway, listener net.Listener, pages http.Handler) error {
	proxies, err := flags.Proxies()
	if err != nil {
		return err
	}
	g := &gateway{
		Env: env, flags: flags, tokens: token.New(flags.Secret, flags.PreviousSecret, flags.SessionTTL),
		addresses: newAddresses(flags.MaxPerAddress, proxies), outbox: env.Bus.NewOutbox(linger),
		metrics: newMetrics(env.Registry), conns: map[*conn]struct{}{}, rooms: map[string]*room{},
	}
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	g.tokens.NoGuests = !flags.Guests
	if g.tokens.Operator, err = token.NewOperator(life, flags.Identity, env.Log); err != nil {
		return err
	}
	g.metrics.capacity.Set(float64(flags.MaxConnections))
	inbox, err := env.Bus.Listen(bus.Gateways)
	if err != nil {
		return err
	}
	defer loop.Start(ctx, g.outbox.Run)()
	if g.poller, err = newPoller(g.Clock, g.outbox); err != nil {
		return err
	}
	if g.framer, err = newFramer(); err != nil {
		return err
	}
	var flushing []func(context.Context)
	g.flushers, flushing = newFlushers(g.Clock)
	defer loop.Start(ctx, flushing...)()
	keeper := newKeeper(g)
	defer loop.Start(ctx, g.poller.run,
		func(ctx context.Context) { inbox.Run(ctx, g.fanOut) },
		loop.Every(g.Clock, keepEvery, keeper.keep), keeper.locate,
		loop.Every(g.Clock, presenceEvery, g.reportSpectators),
		loop.Every(g.Clock, time.Minute, func(context.Context) { g.addresses.forgetIdle() }),
	)()

	server := &http.Server{
		Handler: g.routes(pages), MaxHeaderBytes: 32 << 10,
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 10 * time.Second, WriteTimeout: 60 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(env.Log.Handler(), slog.LevelDebug),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	env.Started("listen", listener.Addr().String())

	select {
	case <-ctx.Done():
	case err = <-failed:
	}
	env.Draining()
	g.drain()
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if errors.Is(server.Shutdown(closing), context.DeadlineExceeded) {
		_ = server.Close()
	}
	g.sockets.Wait()
	g.reportSpectators(context.WithoutCancel(ctx))
	return err
}

var errDraining = wire.Errorf(proto.CodeDraining, "this gateway is shutting down")

// drain spreads the reconnections over DrainTime, so that the other gateways and
// the matchmakers do not meet them all at once. Everyone plays until their turn.
func (g *gateway) drain() {
	g.mu.Lock()
	g.draining = true
	g.mu.Unlock()
	conns := g.listConns()
	start := time.Now()
	for i, c := range conns {
		if c.closing.Load() {
			continue
		}
		time.Sleep(time.Until(start.Add(g.flags.DrainTime * time.Duration(i) / time.Duration(len(conns)))))
		c.close(errDraining)
	}
}

func (g *gateway) listConns() []*conn {
	g.mu.RLock()
	defer g.mu.RUnlock()
	conns := make([]*conn, 0, len(g.conns))
	for c := range g.conns {
		conns = append(conns, c)
	}
	return conns
}
