package sim_test

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
)

func TestAKilledGatewaysPlayersResumeOrLeaveOnce(t *testing.T) {
	simulate(t, sim.Config{Gateways: 2}, func(t *testing.T, f *fleet) {
		const firstBackoff, spectatorTTL = 100 * time.Millisecond, 8 * time.Second
		both := f.URLs()
		group := func(n int, urls []string, spectate bool) []*probe.Probe {
			return f.JoinAll(n, func(_ int, c *probe.Config) { c.URLs, c.Spectate = urls, spectate })
		}
		witness := f.witness(client.Config{URLs: both[1:]})
		resuming := slices.Concat(group(2, both, false), group(2, both, true))
		group(3, both[:1], false) // these have nowhere else to go
		group(5, both[:1], true)
		room := witness.RoomID()
		f.Eventually("seven spectators", func() bool { return f.Listed(room).Spectators == 7 })
		f.Sleep(3 * time.Second)

		pauses(resuming...)
		killed := f.Net.Elapsed()
		f.Running(gateway)[0].Kill()
		f.Playing(resuming...)
		const longestResume = tick + firstBackoff + tick + hops
		within(t, "a player's pause", 0, longestResume, pauses(resuming[:2]...)...)
		// A spectator may come just after the keyframe for another.
		within(t, "a spectator's pause", 0, longestResume+keyframeEvery+maintainEvery, pauses(resuming[2:]...)...)
		within(t, "inputs lost", 0, 0, inputsLost(resuming...)...)

		f.Sleep(killed + spectatorTTL + sweepEvery - f.Net.Elapsed())
		if listed, counted := f.Listed(room).Spectators, f.Metric(worker, "roomtide_spectators"); listed != 2 || counted != 2 {
			t.Errorf("%d spectators are listed and %v counted, want 2", listed, counted)
		}
		// A gateway speaks once a second, or whenever it has an input.
		within(t, "the seats were held", grace, gatewaySilence+tidyEvery+longestGrace, f.until("three leaves", sawLeaves(witness, 3))-killed)
		f.Undisturbed(witness)
		f.Playing(resuming...)
		if s := witness.Seen(); s.Joins != 6 || s.Leaves != 3 || f.Listed(room).Players != 3 {
			t.Errorf("the room is listed as %+v, and shows %+v", f.Listed(room), s)
		}
	})
}

func TestADrainingGatewaySendsItsClientsAwayOnceEachAndGradually(t *testing.T) {
	simulate(t, sim.Config{Gateways: 2}, func(t *testing.T, f *fleet) {
		draining := f.Running(gateway)[0]
		var mu sync.Mutex
		var sentAway []time.Duration
		var began time.Duration
		players := f.JoinAll(20, func(_ int, c *probe.Config) {
			c.URLs = f.URLs()
			c.OnStatus = func(s client.Status) {
				mu.Lock()
				defer mu.Unlock()
				if probe.HasCode(s.Err, proto.CodeDraining) {
					sentAway = append(sentAway, f.Net.Elapsed()-began)
				}
			}
		})
		f.Playing(players...)
		pauses(players...)
		mu.Lock()
		began = f.Net.Elapsed()
		mu.Unlock()
		draining.Terminate()
		if draining.Ready() {
			t.Error("a draining gateway is ready")
		}
		must(t, draining.Wait())
		within(t, "the time to exit", 0, drainTime+hops, f.Net.Elapsed()-began)
		f.Playing(players...)
		f.Seated(players...)
		within(t, "the pause", 0, 2*tick+hops, pauses(players...)...)
		within(t, "inputs lost", 0, 0, inputsLost(players...)...)
		for _, p := range players {
			if s := p.Seen(); s.Disconnects != 1 || s.EventsLost > 0 {
				t.Fatalf("after the drain: %+v", s)
			}
		}

		mu.Lock()
		defer mu.Unlock()
		if len(sentAway) != len(players) {
			t.Fatalf("%d of %d clients were told of the drain", len(sentAway), len(players))
		}
		within(t, "when clients were sent away", 0, drainTime+hops, sentAway...)
		within(t, "the time over which the middle half went", drainTime/4, drainTime*3/4, sentAway[15]-sentAway[5])
	})
}

func TestAFullRoomAdmitsSpectatorsWhoCostItsWorkerNothingEach(t *testing.T) {
	simulate(t, sim.Config{Gateways: 2}, func(t *testing.T, f *fleet) {
		players := f.JoinAll(2, func(_ int, c *probe.Config) { c.Options = probe.Options(2, 0) })
		room := players[0].RoomID()
		// At the full rate, the test would spend its time on a thousand clients' decoding.
		must(t, players[0].Do(testgame.OpInterval, testgame.CounterEvery))
		watch := func(n int) []*probe.Probe {
			return f.JoinAll(n, func(_ int, c *probe.Config) { c.Room, c.Spectate = room, true })
		}
		bytesPerSecond := func() float64 {
			const name = "roomtide_bus_sent_bytes_total"
			f.Sleep(time.Second / 2) // newcomers cost keyframes
			sent := f.Metric(worker, name)
			f.Sleep(2 * time.Second)
			return (f.Metric(worker, name) - sent) / 2
		}

		meddler := f.Open(proto.Join{Room: room, Role: proto.RoleSpectator})
		meddler.Input(1, 1_000_000)
		sentAt := meddler.Tick
		meddler.Until(func() bool { return meddler.Tick > sentAt+10 })
		must(t, meddler.Conn.CloseNow())

		watch(2)
		few := bytesPerSecond()
		spectators := watch(998)
		within(t, "the worker's output for a thousand, against two", 0.9, 1.1, bytesPerSecond()/few)
		if info := f.Listed(room); info.Spectators != 1000 || info.Players != 2 {
			t.Errorf("the room is listed as %+v", info)
		}
		f.Undisturbed(append(spectators, players...)...)
		for _, seat := range players[0].Seen().Seats {
			if seat.Last >= 1_000_000 || players[0].Seen().Joins != 2 {
				t.Errorf("a spectator has played: %+v", players[0].Seen())
			}
		}
	})
}
