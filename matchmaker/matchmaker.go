// Package matchmaker seats players, places rooms on workers, and finds new
// workers for the rooms of dead ones. It keeps nothing that Redis does not, so
// any number may run.
package matchmaker

import (
	"context"
	"time"

	"github.com/roomtide/roomtide/internal/bus"
	"github.com/roomtide/roomtide/internal/config"
	"github.com/roomtide/roomtide/internal/service"
)

type matchmaker struct {
	*service.Env
	flags   config.Matchmaker
	outbox  *bus.Outbox
	catalog catalog
	metrics *metrics
}

// Run is the matchmaker service, for cmd/cli. When ctx ends it answers the
// requests that it has received and returns.
func Run(ctx context.Context, env *service.Env, flags config.Matchmaker, lease time.Duration) error {
	m := &matchmaker{
		Env: env, flags: flags, outbox: env.Bus.NewOutbox(time.Millisecond),
		catalog: catalog{store: env.Store}, metrics: newMetrics(env.Registry),
	}
	defer service.Background(ctx, m.outbox.Run)()
	sweeper := &sweeper{matchmaker: m, lease: lease}
	defer service.Background(ctx, service.Every(lease/sweepsPerLease, sweeper.sweep), service.Every(time.Second, m.measureFleet))()
	stop, err := bus.Admit.Serve(env.Bus, bus.Matchmakers, m.admit)
	if err != nil {
		return err
	}
	defer stop()
	env.Started()
	<-ctx.Done()
	env.Draining()
	return nil
}
