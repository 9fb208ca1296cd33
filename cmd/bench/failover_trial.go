package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/fleet/clock"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
)

type failoverTrial struct {
	GapMS float64 `json:"gap_ms"`
	// Affected counts the bots that got a new socket or a new worker.
	Affected int `json:"affected"`
	failoverLoss
}

func (t failoverTrial) String() string {
	return fmt.Sprintf("%d bots affected, gap %.0f ms, %d ticks undone and %d not run; lost %d inputs, %d commands, %d events, %d sockets, %d seats, %d timelines; %d declared dead",
		t.Affected, t.GapMS, t.TicksUndone, t.TicksNotRun, t.Inputs, t.Commands, t.Events, t.Sockets, t.Seats, t.Timelines, t.Deaths)
}

// failoverFleet is a cluster with default timings and its bots. It lasts for all the trials of a row.
type failoverFleet struct {
	*cluster.Cluster
	ctx  context.Context
	t    cluster.T
	bots []*probe.Probe
	// links are each worker's ways to NATS and Redis, in a row that has proxies.
	links map[*cluster.Service][]*cluster.Proxy
	// commands counts those that each bot has sent, less the ones that an earlier trial has counted as lost.
	commands map[*probe.Probe]int
}

func startFailoverFleet(ctx context.Context, t cluster.T, c *failoverCommand, row failoverRow) *failoverFleet {
	seats := cmp.Or(row.seats, 10)
	rooms := (c.Bots + seats - 1) / seats
	config := cluster.Config{Binary: probe.Binary(t), Gateways: 2, Matchmakers: 2, NATSNodes: row.natsNodes}
	workers := rooms
	if !row.single {
		workers, config.Flags = 2, map[cluster.Kind][]string{cluster.Worker: {fmt.Sprint("--rooms=", rooms)}}
	}
	for _, tag := range row.builds {
		probe.Binary(t, tag)
	}
	f := &failoverFleet{Cluster: cluster.New(t, config), ctx: ctx, t: t, bots: make([]*probe.Probe, c.Bots)}
	f.links, f.commands = map[*cluster.Service][]*cluster.Proxy{}, map[*probe.Probe]int{}
	for range workers {
		f.startWorker(row)
	}

	joining, cancel := context.WithTimeout(ctx, cluster.Patience)
	defer cancel()
	var joins errgroup.Group
	urls, ledger := f.URLs(), new(probe.Ledger)
	for i := range f.bots {
		joins.Go(func() (err error) {
			f.bots[i], err = probe.Join(joining, probe.Config{Config: client.Config{URLs: []string{urls[i%2], urls[1-i%2]}, Options: probe.Options(seats, 0)}, Ledger: ledger})
			return err
		})
	}
	err := joins.Wait()
	for _, bot := range f.bots {
		if bot != nil {
			t.Cleanup(bot.Close)
		}
	}
	if err != nil {
		t.Fatalf("%v", err)
	}
	f.awaitPlay()
	return f
}

func (f *failoverFleet) startWorker(row failoverRow) {
	if !row.proxied {
		f.Start(cluster.Worker)
		return
	}
	nats, redis := cluster.NewProxy(f.t, f.NATS[0].Addr), cluster.NewProxy(f.t, f.Redis.Addr)
	f.links[f.Start(cluster.Worker, "--nats="+nats.Addr, "--redis="+redis.Addr)] = []*cluster.Proxy{nats, redis}
}

func (f *failoverFleet) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-f.ctx.Done():
		f.t.Fatalf("interrupted")
	}
}

// awaitPlay waits until every bot that is still seated has seen an input applied that it sent after the call.
func (f *failoverFleet) awaitPlay() {
	sent := make([]int, len(f.bots))
	for i, bot := range f.bots {
		sent[i] = bot.Sent()
	}
	for i, bot := range f.bots {
		cluster.Eventually(f.t, "every bot to play", func() bool {
			return bot.Seen().Me.Last > sent[i]+1 || bot.Status().State == client.Closed
		})
	}
}

// sendCommands has the bots take turns, so that each sends a command every two seconds.
func (f *failoverFleet) sendCommands(ctx context.Context) {
	const every, turns = 2 * time.Second, 50
	for turn := 0; clock.System().Sleep(ctx, every/turns); turn++ {
		for i := turn % turns; i < len(f.bots); i += turns {
			if f.bots[i].Do(testgame.OpEcho, 0) == nil {
				f.commands[f.bots[i]]++
			}
		}
	}
}

// unanswered returns how many of a bot's commands in this trial have had no echo.
func (f *failoverFleet) unanswered(bot *probe.Probe, seen probe.Seen) int {
	lost := f.commands[bot]
	for _, echo := range seen.Echoes {
		if echo.Player == bot.Welcome().Player {
			lost--
		}
	}
	if lost < 0 {
		f.t.Fatalf("a command in room %s was answered twice", bot.RoomID())
	}
	f.commands[bot] -= lost
	return lost
}

// trial disturbs the oldest busy process of the row's kind, and measures from just
// before until every bot has played on for a second.
func (f *failoverFleet) trial(row failoverRow) (trial failoverTrial) {
	var victim *cluster.Service
	for _, s := range f.Running(row.victim) {
		if victim == nil && (s.Kind != cluster.Worker || s.Metric("roomtide_rooms") > 0) {
			victim = s
		}
	}
	if row.prepare != nil {
		row.prepare(f, victim)
	} else if row.victim == cluster.Worker && !row.harmless {
		f.startWorker(row)
	}
	deaths := func() int { return int(f.Metric(cluster.Matchmaker, "roomtide_sweep_changes_total", "change=died")) }
	trial.Deaths = -deaths()
	f.laps()
	stopCommands := loop.Start(f.ctx, f.sendCommands)
	defer stopCommands()
	// The random part spreads failures over the cycles of leases, journals and ticks.
	f.sleep(time.Second + rand.N(time.Second))
	calm, before := f.laps(), make([]probe.Seen, len(f.bots))
	for i, bot := range f.bots {
		before[i] = bot.Seen()
	}

	row.inject(f, victim)
	f.awaitPlay()
	stopCommands()
	during := f.laps()
	f.sleep(time.Second)
	after := f.laps()

	var gap time.Duration
	for i, bot := range f.bots {
		now, then := bot.Seen(), before[i]
		if len(now.Faults) > 0 {
			f.t.Fatalf("%s", now.Faults[0])
		}
		if bot.Status().State == client.Closed {
			f.t.Logf("a bot lost its seat: %v", bot.Status().Err)
			trial.Seats++
			continue
		}
		if now.Welcomes > then.Welcomes {
			trial.Affected++
		}
		gap = max(gap, during[i].Gap, after[i].Gap)
		undone, slip := now.Undone-then.Undone, during[i].Gap
		// On a machine so busy that a calm second brought no snapshot, the gap has to stand in.
		if !calm[i].Origin.IsZero() && !after[i].Origin.IsZero() {
			slip = after[i].Origin.Sub(calm[i].Origin)
		}
		trial.add(failoverLoss{
			TicksUndone: undone,
			TicksNotRun: int(slip/probe.Period) - undone,
			Inputs:      now.InputsLost() - then.InputsLost(),
			Commands:    f.unanswered(bot, now),
			Events:      now.EventsLost - then.EventsLost,
			Sockets:     now.Disconnects - then.Disconnects,
			Seats:       now.Reseated - then.Reseated,
			Timelines:   len(now.Timelines) - len(then.Timelines),
		})
	}
	trial.Deaths += deaths()
	trial.GapMS = float64(gap.Microseconds()) / 1000
	f.bots = slices.DeleteFunc(f.bots, func(bot *probe.Probe) bool { return bot.Status().State == client.Closed })
	if victim != nil && !row.harmless && trial.Affected == 0 {
		f.t.Fatalf("%s served no bot, so there was nothing to measure", victim.Name)
	}
	if row.victim == cluster.Gateway {
		f.Restart(victim)
	}
	return trial
}

func (f *failoverFleet) laps() []probe.Lap {
	laps := make([]probe.Lap, len(f.bots))
	for i, bot := range f.bots {
		laps[i] = bot.Lap()
	}
	return laps
}
