// Package roomd is the worker: it runs rooms' tick loops, keeps them saved, and
// hands them over when it stops. It never touches a client's socket. Game authors
// want package game beneath it, and cmd/cli to run a worker.
package roomd

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/config"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/fleet/process"
	"github.com/roomtide/roomtide/internal/fleet/store"
)

// linger is the longest that a frame waits for the other rooms of its slot.
const linger = 2 * time.Millisecond

type hosted struct {
	engine.Game
	name, build string
	rate        int
	period      time.Duration
	metrics     gameMetrics
}

type worker struct {
	*process.Env
	flags    config.Worker
	lease    store.Lease
	games    map[string]*hosted
	outbox   *bus.Outbox
	schedule *schedule
	metrics  *metrics

	// life ends when the worker is about to exit, which is after its drain.
	life       context.Context
	startDrain context.CancelCauseFunc
	draining   atomic.Bool
	// busSince is since when the bus has answered, and zero while it does not.
	busSince atomic.Int64
	// leased is false during an outage of the bus or Redis, when no player can return.
	leased atomic.Bool

	saveNow     chan struct{}
	loading     chan struct{} // a token for each room being read from Redis
	probation   chan struct{} // one token: see takeClaim
	overrunLogs *rate.Limiter
	gateways    map[bus.Peer]*gateway // owned by the inbox goroutine

	mu    sync.RWMutex
	rooms map[string]*room
}

var errHung = errors.New("a room's tick never returned, so the worker drained")

// Run is the worker service. When ctx ends it moves its rooms to other workers
// and returns. builds gives each game's build by name.
//
// It is exported only for cmd/cli, and is no API: any release may change it.
func Run(ctx context.Context, env *process.Env, flags config.Worker, lease time.Duration, games []engine.Game, builds map[string]string) error {
	ctx, startDrain := context.WithCancelCause(ctx)
	defer startDrain(nil)
	life, exit := context.WithCancel(context.WithoutCancel(ctx))
	defer exit()
	w := newWorker(env, flags, lease, games, builds)
	w.life, w.startDrain, w.outbox = life, startDrain, env.Bus.NewOutbox(linger)

	inbox, err := env.Bus.Listen()
	if err != nil {
		return err
	}
	stopOrders, err := w.serveOrders()
	if err != nil {
		return err
	}
	defer stopOrders()
	defer loop.Start(ctx, w.outbox.Run)()
	defer loop.Start(ctx, append(w.schedule.loops(), w.keepSaved, w.watchdog(),
		func(ctx context.Context) { inbox.Run(ctx, w.dispatch) })...)()

	for w.renew(ctx) != nil && w.Clock.Sleep(ctx, lease/renewalsPerLease) {
		continue
	}
	stopRenewing := loop.Start(ctx, loop.Every(w.Clock, lease/renewalsPerLease, func(ctx context.Context) { _ = w.renew(ctx) }))
	env.Started("rooms", flags.Rooms, "games", slices.Sorted(maps.Keys(w.games)))

	<-ctx.Done()
	if errors.Is(context.Cause(ctx), process.ErrKilled) {
		stopRenewing()
		return nil
	}
	env.Draining()
	w.drain()
	stopRenewing()
	exit()
	w.retire()
	if err := context.Cause(ctx); errors.Is(err, errHung) {
		return err
	}
	return nil
}

func newWorker(env *process.Env, flags config.Worker, lease time.Duration, games []engine.Game, builds map[string]string) *worker {
	host, _ := os.Hostname() // only shown to operators
	w := &worker{
		Env: env, flags: flags, games: map[string]*hosted{}, metrics: newMetrics(env.Registry), schedule: newSchedule(env.Clock),
		lease:   store.Lease{Worker: env.ID, Host: host, Region: flags.Region, Length: lease, Slots: flags.Rooms, Started: env.Clock.Wall()},
		saveNow: make(chan struct{}, 1), loading: make(chan struct{}, 16), probation: make(chan struct{}, 1),
		overrunLogs: rate.NewLimiter(1, 10), gateways: map[bus.Peer]*gateway{}, rooms: map[string]*room{},
	}
	w.metrics.slots.Set(float64(flags.Rooms))
	for _, game := range games {
		info := game.Info()
		h := &hosted{Game: game, name: info.Name, build: builds[info.Name], rate: info.TickRate, period: time.Second / time.Duration(info.TickRate)}
		h.metrics = w.metrics.forGame(h)
		w.games[h.name] = h
		w.schedule.addRate(h.rate)
		w.lease.Games = append(w.lease.Games, store.HostedGame{Info: info, Build: h.build})
	}
	return w
}

// host returns the room with that id, and starts it if Redis may have assigned it
// here. A room that turns out to be another's goes away by itself.
func (w *worker) host(id string) *room {
	w.mu.Lock()
	defer w.mu.Unlock()
	r := w.rooms[id]
	if r == nil {
		r = newRoom(w, id)
		w.rooms[id] = r
		go r.run() // waited for through r.done
	}
	return r
}

func (w *worker) find(id []byte) *room {
	w.mu.RLock()
	defer w.mu.RUnlock()
	return w.rooms[string(id)]
}

func (w *worker) appendRooms(dst []*room) []*room {
	w.mu.RLock()
	defer w.mu.RUnlock()
	for _, r := range w.rooms {
		dst = append(dst, r)
	}
	return dst
}
