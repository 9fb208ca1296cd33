package dev

import (
	"context"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/clock"
	"github.com/roomtide/roomtide/internal/fleet/config"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/fleet/process"
	"github.com/roomtide/roomtide/internal/tool/embedded"
)

func TestTheProcessShowsTheMetricsOfTheCurrentWorkerBesideThoseOfOtherServices(t *testing.T) {
	start := func(server func() (string, func(), error)) string {
		url, stop, err := server()
		t.Cleanup(must(stop, err))
		return url
	}
	flags := config.Common{OpsListen: "127.0.0.1:0", NATS: start(embedded.StartNATS), Redis: start(embedded.StartRedis), Prefix: "p"}
	p := must(process.New(flags, io.Discard, process.Platform{Clock: clock.System(), Listen: net.Listen}))
	t.Cleanup(p.Close)

	started := make(chan string, 2)
	serve := func(ctx context.Context, env *process.Env) error {
		env.Started()
		started <- env.ID
		<-ctx.Done()
		return nil
	}
	workers := NewWorkers(p, func(ctx context.Context, env *process.Env) error {
		promauto.With(env.Registry).NewGauge(prometheus.GaugeOpts{Name: "worker", Help: "A worker.", ConstLabels: prometheus.Labels{"id": env.ID}})
		return serve(ctx, env)
	})
	// The gateway's bus and store have metrics of the same names as a worker's.
	gateway := p.Add("gateway", bus.Gateway)
	t.Cleanup(loop.Start(t.Context(), func(ctx context.Context) {
		_ = gateway.Run(ctx, func(ctx context.Context) error { return serve(ctx, gateway) })
	}))
	<-started
	t.Cleanup(loop.Start(t.Context(), func(ctx context.Context) { _ = workers.Run(ctx) }))

	expectOnly := func(id string) {
		t.Helper()
		want := "# HELP worker A worker.\n# TYPE worker gauge\nworker{id=\"" + id + "\"} 0\n"
		if err := testutil.GatherAndCompare(p.Registry, strings.NewReader(want), "worker"); err != nil {
			t.Error(err)
		}
	}
	expectOnly(<-started)
	for _, cause := range []error{nil, process.ErrKilled} {
		workers.replace(t.Context(), cause)
		expectOnly(<-started)
	}
}
