package dev

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/process"
)

// Workers keeps one worker running, and replaces it when it stops or is told to.
// Two workers overlap for a moment and their metrics have the same names, so each
// has a registry of its own, and the process shows only that of the current one.
type Workers struct {
	process *process.Process
	serve   func(context.Context, *process.Env) error
	orders  chan order
	current atomic.Pointer[worker]      // written only by Run
	env     atomic.Pointer[process.Env] // that of the last worker to connect
}

type order struct {
	cause error
	done  chan struct{}
}

type worker struct {
	env     *process.Env
	metrics *prometheus.Registry
	stop    context.CancelCauseFunc
	done    chan struct{}
	err     error // once done
}

// NewWorkers declares the first worker to the process. serve runs each in turn.
func NewWorkers(p *process.Process, serve func(context.Context, *process.Env) error) *Workers {
	ws := &Workers{process: p, serve: serve, orders: make(chan order)}
	ws.current.Store(ws.declare())
	p.Registry.MustRegister(ws)
	return ws
}

// Describe implements prometheus.Collector. It names nothing, so any metric may be collected.
func (ws *Workers) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (ws *Workers) Collect(out chan<- prometheus.Metric) { ws.current.Load().metrics.Collect(out) }

func (ws *Workers) declare() *worker {
	w := &worker{env: ws.process.Add("roomd", bus.Worker), metrics: prometheus.NewRegistry(), done: make(chan struct{})}
	w.env.Registry = w.metrics
	return w
}

func (ws *Workers) start(ctx context.Context, w *worker) *worker {
	ctx, w.stop = context.WithCancelCause(ctx)
	go func() {
		defer close(w.done)
		w.err = w.env.Run(ctx, func(ctx context.Context) error {
			ws.env.Store(w.env)
			return ws.serve(ctx, w.env)
		})
	}()
	return w
}

// Run returns once ctx has ended and the last worker has drained, or if a worker cannot connect.
func (ws *Workers) Run(ctx context.Context) error {
	for current := ws.start(ctx, ws.current.Load()); ; current = ws.current.Load() {
		var next *worker
		var asked order
		select {
		case <-current.done:
			if ctx.Err() != nil || current.env.Store == nil {
				return current.err
			}
			ws.process.Log.Warn("the worker stopped, and another takes its place", "error", current.err)
			next = ws.start(ctx, ws.declare())
		case asked = <-ws.orders:
			// As in a rollout, the next is ready before this one goes.
			next = ws.start(ctx, ws.declare())
			for waited := 0; waited < 500 && ws.process.Ready() != nil && ws.process.Clock.Sleep(ctx, 10*time.Millisecond); waited++ {
				continue
			}
		}
		ws.process.Remove(current.env)
		current.stop(asked.cause)
		<-current.done
		ws.current.Store(next)
		if asked.done != nil {
			close(asked.done)
		}
	}
}

// replace stops the worker with a cause: nil to drain it, or process.ErrKilled.
func (ws *Workers) replace(ctx context.Context, cause error) {
	o := order{cause, make(chan struct{})}
	select {
	case ws.orders <- o:
		<-o.done
	case <-ctx.Done():
	}
}
