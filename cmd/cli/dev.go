package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/roomtide/roomtide/internal/config"
	"github.com/roomtide/roomtide/internal/servers"
	"github.com/roomtide/roomtide/internal/service"
)

type devCommand struct {
	config.Gateway    `embed:"" group:"Gateway"`
	config.Worker     `embed:"" group:"Worker"`
	config.Matchmaker `embed:"" group:"Matchmaker"`
	config.Lease      `embed:""`
	config.Common     `embed:""`
}

func (d *devCommand) Run(c *call) error {
	d.Secret = cmp.Or(d.Secret, rand.Text()+rand.Text())
	if err := cmp.Or(d.Gateway.Check(), d.Worker.Check(), d.Matchmaker.Check(), d.Lease.Check()); err != nil {
		return err
	}
	for url, start := range map[*string]func() (string, func(), error){&d.NATS: servers.StartNATS, &d.Redis: servers.StartRedis} {
		if *url != "" {
			continue
		}
		embedded, stop, err := start()
		if err != nil {
			return err
		}
		defer stop() //nolint:gocritic // the servers must last as long as the command
		*url = embedded
	}
	return serve(c, d.Common, func(p *service.Process) (runner, error) { return d.prepare(c, p) })
}

func (d *devCommand) prepare(c *call, p *service.Process) (runner, error) {
	worker, err := prepareWorker(p, d.Worker, d.Lease, c.games)
	if err != nil {
		return nil, err
	}
	gateway, address, err := prepareGateway(p, d.Gateway, c.games, true)
	if err != nil {
		return nil, err
	}
	matchmaker := prepareMatchmaker(p, d.Matchmaker, d.Lease)
	announce := func(ctx context.Context) error {
		for p.Ready() != nil {
			if !service.Sleep(ctx, 10*time.Millisecond) {
				return nil
			}
		}
		fmt.Fprintf(c.stdout, "Roomtide is running. Open %s\nMetrics are at http://%s/metrics. Ctrl-C stops it.\n", browsable(address), p.OpsAddress)
		<-ctx.Done()
		return nil
	}
	return func(ctx context.Context) error {
		// When one service stops, as a worker does when told to drain, they all do.
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		var all errgroup.Group
		for _, run := range []runner{worker, gateway, matchmaker, announce} {
			all.Go(func() error {
				defer stop()
				return run(ctx)
			})
		}
		return all.Wait()
	}, nil
}

func browsable(address net.Addr) string {
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return fmt.Sprintf("http://localhost:%d", tcp.Port)
	}
	return "http://" + address.String()
}
