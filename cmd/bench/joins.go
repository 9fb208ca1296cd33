package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
)

type joinsCommand struct {
	Game     string        `default:"dots" help:"The game to join."`
	Clients  int           `default:"200" help:"Clients that join and leave, over and over."`
	Duration time.Duration `default:"10s" help:"How long they do."`
	JSON     bool          `help:"Print one JSON object."`
}

// joinsResult counts whole joins: a new session, a socket, a seat and the welcome.
// Each is followed by a leave, which its time does not include.
type joinsResult struct {
	Joins     int     `json:"joins"`
	PerSecond float64 `json:"joins_per_second"`
	MedianMS  float64 `json:"median_ms"`
	P99MS     float64 `json:"p99_ms"`
}

func (c *joinsCommand) Run(ctx context.Context, out io.Writer) error {
	if c.Clients < 1 || c.Clients > 5000 || c.Duration <= 0 || c.Duration > 10*time.Minute {
		return errors.New("--clients must be from 1 to 5000, and --duration above zero and at most 10m")
	}
	var r joinsResult
	if err := cluster.Run(os.Stderr, func(t cluster.T) { r = c.measure(ctx, t) }); err != nil {
		return err
	}
	if c.JSON {
		return json.NewEncoder(out).Encode(r)
	}
	_, err := fmt.Fprintf(out, "%d joins, %.0f a second; median %.1f ms, p99 %.1f ms\n", r.Joins, r.PerSecond, r.MedianMS, r.P99MS)
	return err
}

func (c *joinsCommand) measure(ctx context.Context, t cluster.T) joinsResult {
	urls := cluster.New(t, cluster.Config{Gateways: 1, Workers: 1, Matchmakers: 2, Flags: map[cluster.Kind][]string{
		cluster.Gateway: {"--max-per-address=0"}, cluster.Worker: {fmt.Sprint("--rooms=", c.Clients)},
	}}).URLs()
	ctx, cancel := context.WithTimeout(ctx, c.Duration+cluster.Patience)
	defer cancel()
	times, began := make([][]time.Duration, c.Clients), time.Now()
	var clients errgroup.Group
	for i := range times {
		clients.Go(func() error {
			for at := began; at.Sub(began) < c.Duration; at = time.Now() {
				room, err := client.Join(ctx, client.Config{URLs: urls, Game: c.Game})
				if err != nil {
					return err
				}
				times[i] = append(times[i], time.Since(at))
				if err := room.Leave(ctx); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := clients.Wait(); err != nil {
		t.Fatalf("%v", err)
	}
	took, all := time.Since(began), slices.Concat(times...)
	slices.Sort(all)
	return joinsResult{len(all), float64(len(all)) / took.Seconds(), all[len(all)/2].Seconds() * 1000, all[len(all)*99/100].Seconds() * 1000}
}
