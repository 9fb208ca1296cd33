// Package matchmaker gives viewers their places, matches tickets, carries out transfers,
// places rooms on workers, and finds new workers for the rooms of dead ones. It keeps
// nothing that Redis does not, so any number of matchmakers may run.
package matchmaker

import (
	"context"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/config"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/fleet/process"
)

// matchmaker is shared by request handlers and loops. No field changes once Run has set it.
type matchmaker struct {
	*process.Env
	flags   config.Matchmaker
	lease   time.Duration
	outbox  *bus.Outbox
	catalog catalog
	metrics *metrics
}

// Run is the matchmaker service. When ctx ends it answers the requests that it
// has received and returns.
//
// It is exported only for cmd/cli, and is no API: any release may change it.
func Run(ctx context.Context, env *process.Env, flags config.Matchmaker, lease time.Duration) error {
	m := &matchmaker{
		Env: env, flags: flags, lease: lease, outbox: env.Bus.NewOutbox(time.Millisecond),
		catalog: catalog{clock: env.Clock, store: env.Store}, metrics: newMetrics(env.Registry),
	}
	defer loop.Start(ctx, m.outbox.Run)()
	sweeper := &sweeper{matchmaker: m}
	defer loop.Start(ctx,
		loop.Every(m.Clock, lease/sweepsPerLease, sweeper.sweep),
		loop.Every(m.Clock, time.Second, m.measureFleet),
		loop.Every(m.Clock, checkQueuesEvery, m.matchQueues),
	)()
	for _, serve := range []func() (func(), error){
		func() (func(), error) { return bus.Admit.Serve(env.Bus, bus.Matchmakers, m.admit) },
		func() (func(), error) { return bus.Enqueue.Serve(env.Bus, bus.Matchmakers, m.enqueue) },
		func() (func(), error) { return bus.Transfer.Serve(env.Bus, bus.Matchmakers, m.transfer) },
	} {
		stop, err := serve()
		if err != nil {
			return err
		}
		defer stop()
	}
	env.Started()
	<-ctx.Done()
	env.Draining()
	return nil
}
