// Command bench runs the benchmarks behind the figures in Roomtide's docs.
package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

// commands has a field for each benchmark, whose type lives in a file of its
// own. Its Run method may take a context.Context, which ends on an interrupt,
// and an io.Writer for its results.
type commands struct {
	Codec    codecCommand    `cmd:"" help:"Measure snapshot bytes on a recorded match."`
	Compare  compareCommand  `cmd:"" help:"Measure CPU, bytes, memory and latency beside Colyseus. Use make bench."`
	Failover failoverCommand `cmd:"" help:"Measure what players see when a worker, a gateway or Redis goes away."`
	Gaps     gapsCommand     `cmd:"" help:"Measure how long one game's players wait when its worker is drained or killed."`
	Overload overloadCommand `cmd:"" help:"Measure a fleet at and past its capacity, and what a large one asks of Redis, NATS and matchmakers."`
	Sea      seaCommand      `cmd:"" help:"Measure the sea's ticks and snapshots, also at ten times its size."`
	Serpent  serpentCommand  `cmd:"" help:"Measure the largest serpent world, and one ten times its size."`
	Joins    joinsCommand    `cmd:"" help:"Measure whole joins a second."`
	Tickets  ticketsCommand  `cmd:"" help:"Measure the cost of a ticket in short and long queues."`
}

func main() {
	command := kong.Parse(new(commands),
		kong.Name("bench"), kong.Description("Run one of Roomtide's benchmarks."), kong.ShortUsageOnError())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once
	command.BindTo(ctx, (*context.Context)(nil))
	command.BindTo(os.Stdout, (*io.Writer)(nil))
	command.FatalIfErrorf(command.Run())
}
