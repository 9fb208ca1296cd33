package scenarios

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
)

func TestAKilledGatewaysPlayersResumeOrLeaveOnce(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2, Flags: flags{worker: {"--grace=3s"}}})
	both := f.URLs()
	group := func(n int, urls []string, spectate bool) []*probe.Probe {
		return f.JoinAll(n, func(_ int, c *probe.Config) { c.URLs, c.Spectate = urls, spectate })
	}
	witness := group(1, both[1:], false)[0]
	resuming := slices.Concat(group(4, both, false), group(2, both, true))
	group(3, both[:1], false) // these have nowhere else to go
	group(5, both[:1], true)
	room := witness.RoomID()
	f.Eventually("seven spectators", func() bool { return f.Listed(room).Spectators == 7 })

	f.Running(gateway)[0].Kill()
	f.Playing(resuming...)
	f.Await("three leaves", func(s probe.Seen) bool { return s.Leaves == 3 }, witness)
	f.Eventually("the counts to recover", func() bool {
		info := f.Listed(room)
		return info.Players == 5 && info.Spectators == 2 && f.Metric(worker, "roomtide_spectators") == 2
	})
	f.Undisturbed(witness)
	f.Playing(resuming...)
	if s := witness.Seen(); s.Joins != 8 || s.Leaves != 3 {
		t.Errorf("%d joins and %d leaves, want 8 and 3", s.Joins, s.Leaves)
	}
}

func TestADrainingGatewaySendsItsClientsAwayGradually(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2, Flags: flags{gateway: {"--drain-time=3s"}}})
	draining := f.Running(gateway)[0]
	var mu sync.Mutex
	var sentAway []time.Time
	players := f.JoinAll(12, func(_ int, c *probe.Config) {
		c.URLs = f.URLs()
		c.OnStatus = func(s client.Status) {
			mu.Lock()
			defer mu.Unlock()
			if probe.HasCode(s.Err, proto.CodeDraining) {
				sentAway = append(sentAway, time.Now())
			}
		}
	})
	draining.Terminate()
	f.Eventually("it to stop being ready", func() bool { return !draining.Ready() })
	if code := draining.Wait(); code != 0 {
		t.Errorf("it exited with status %d", code)
	}
	f.Playing(players...)
	f.Seated(players...)

	mu.Lock()
	defer mu.Unlock()
	if len(sentAway) != len(players) {
		t.Fatalf("%d of %d clients were told of the drain", len(sentAway), len(players))
	}
	if middle := sentAway[10].Sub(sentAway[2]); middle < 500*time.Millisecond {
		t.Errorf("the middle two thirds of the clients went within %v of a 3 s drain", middle)
	}
}

func TestAFullRoomAdmitsSpectatorsWhoCostItsWorkerNothingEach(t *testing.T) {
	f := start(t, cluster.Config{Gateways: 2})
	players := f.JoinAll(2, func(_ int, c *probe.Config) { c.Options = probe.Options(2, 0) })
	room := players[0].RoomID()
	// At the full rate, a thousand clients beside the servers would starve a small machine.
	must(t, players[0].Do(testgame.OpInterval, testgame.CounterEvery))
	watch := func(n int) []*probe.Probe {
		return f.JoinAll(n, func(_ int, c *probe.Config) { c.Room, c.Spectate = room, true })
	}
	bytesPerTick := func() float64 {
		const name = "roomtide_bus_sent_bytes_total"
		tick, sent := players[0].Seen().Tick, f.Metric(worker, name)
		f.Await("30 ticks", func(s probe.Seen) bool { return s.Tick > tick+30 }, players[0])
		return (f.Metric(worker, name) - sent) / float64(players[0].Seen().Tick-tick)
	}

	meddler := f.Open(proto.Join{Room: room, Role: proto.RoleSpectator})
	meddler.Input(1, 1_000_000)
	tick := meddler.Tick
	meddler.Until(func() bool { return meddler.Tick > tick+10 })
	must(t, meddler.Conn.CloseNow())

	watch(2)
	few := bytesPerTick()
	f.Playing(watch(998)...)
	f.Eventually("the count", func() bool { info := f.Listed(room); return info.Spectators == 1000 && info.Players == 2 })
	// Newcomers cost keyframes for a while.
	f.Eventually("the worker's output to be what it was", func() bool {
		many := bytesPerTick()
		t.Logf("the worker sends %.0f bytes a tick for two spectators, and %.0f for a thousand", few, many)
		return many < 1.5*few
	})
	f.Playing(players...)
	for _, seat := range players[0].Seen().Seats {
		if seat.Last >= 1_000_000 || players[0].Seen().Joins != 2 {
			t.Errorf("a spectator has played: %+v", players[0].Seen())
		}
	}
}
