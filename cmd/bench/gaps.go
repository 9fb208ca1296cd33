package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/playtest"
	"github.com/roomtide/roomtide/internal/tool/bots"
)

type gapsCommand struct {
	Game    string        `required:"" help:"The game to play."`
	Options string        `default:"{}" help:"Its room options, as a JSON object."`
	Players int           `default:"10" help:"Players, all in one room."`
	Warm    time.Duration `default:"5s" help:"How long they play before the first trial."`
	Trials  int           `default:"10" help:"Trials, each a drain and then a kill."`
	Binary  string        `help:"The binary to run, if not ./cmd/roomtide. A game's test binary hosts its test variants."`
	JSON    bool          `help:"Print one JSON object, with every trial."`
}

// gapsResult is the longest that any player waited for a snapshot, in each trial.
type gapsResult struct {
	MedianMS float64   `json:"median_ms"`
	MaxMS    float64   `json:"max_ms"`
	TrialsMS []float64 `json:"trials_ms"`
}

func (r *gapsResult) add(gap time.Duration) {
	r.TrialsMS = append(r.TrialsMS, float64(gap.Microseconds())/1000)
	sorted := slices.Sorted(slices.Values(r.TrialsMS))
	r.MedianMS, r.MaxMS = sorted[(len(sorted)-1)/2], sorted[len(sorted)-1]
}

func (c *gapsCommand) Run(ctx context.Context, out io.Writer) error {
	if c.Trials < 1 || c.Players < 1 || c.Players > 1024 || !json.Valid([]byte(c.Options)) {
		return errors.New("--trials must be positive, --players from 1 to 1024, and --options JSON")
	}
	var drain, kill gapsResult
	err := cluster.Run(os.Stderr, func(t cluster.T) {
		sleep := func(d time.Duration) {
			select {
			case <-time.After(d):
			case <-ctx.Done():
				t.Fatalf("interrupted")
			}
		}
		fleet := cluster.New(t, cluster.Config{Binary: c.Binary, Gateways: 1, Workers: 1, Matchmakers: 1})
		players := c.seat(t, fleet)
		sleep(c.Warm)
		for range c.Trials {
			fleet.Start(cluster.Worker)
			fleet.Start(cluster.Worker)
			// The random part spreads failures over the cycles of leases, journals and ticks.
			sleep(time.Second + rand.N(time.Second))
			drain.add(players[0].Survive(fleet, playtest.Drain, players[1:]...))
			sleep(rand.N(time.Second))
			kill.add(players[0].Survive(fleet, playtest.Kill, players[1:]...))
		}
	})
	if err != nil {
		return err
	}
	if c.JSON {
		return json.NewEncoder(out).Encode(map[string]any{"game": c.Game, "players": c.Players, "drain": drain, "kill": kill})
	}
	_, err = fmt.Fprintf(out, "The longest that any of %d players of %s waited for a snapshot, over %d trials:\n"+
		"worker drained  median %.0f ms, max %.0f ms\nworker killed   median %.0f ms, max %.0f ms\n",
		c.Players, c.Game, c.Trials, drain.MedianMS, drain.MaxMS, kill.MedianMS, kill.MaxMS)
	return err
}

func (c *gapsCommand) seat(t cluster.T, fleet *cluster.Cluster) (players []*playtest.Visitor[struct{}]) {
	join := client.Config{URLs: fleet.URLs(), Game: c.Game, Options: json.RawMessage(c.Options)}
	for i := range c.Players {
		v := playtest.Visit[struct{}](t, join, nil, nil)
		v.Play(bots.NewController(uint64(i), v.Welcome().TickRate).Move)
		players, join = append(players, v), client.Config{URLs: join.URLs, Room: v.Welcome().Room}
	}
	return players
}
