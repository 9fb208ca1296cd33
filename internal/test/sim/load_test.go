package sim_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
	"github.com/roomtide/roomtide/roomd/game"
)

// heavyTick is 12% of a core at 30 Hz.
const heavyTick = 4 * time.Millisecond

// weighDown makes each tick of the players' rooms take a time.
func (f *fleet) weighDown(work time.Duration, players ...*probe.Probe) {
	for _, p := range players {
		must(f.t, p.Do(testgame.OpWork, int(work.Milliseconds())))
	}
}

// rates returns how many snapshots a second each viewer gets over a time.
func (f *fleet) rates(over time.Duration, viewers ...*probe.Probe) (rates []float64) {
	for _, p := range viewers {
		rates = append(rates, -float64(p.Seen().Snapshots))
	}
	f.Sleep(over)
	for i, p := range viewers {
		rates[i] = (rates[i] + float64(p.Seen().Snapshots)) / over.Seconds()
	}
	return rates
}

func (f *fleet) roomCounts() (counts []float64) {
	for _, w := range f.Running(worker) {
		counts = append(counts, w.Metric("roomtide_rooms"))
	}
	return counts
}

// moves returns how often each room has started after a planned move.
func (f *fleet) moves() map[string]int {
	moves := map[string]int{}
	for _, e := range f.Log.Entries() {
		if e.Message == "room started" && e.Text("origin") == "moved" {
			moves[e.Text("room")]++
		}
	}
	return moves
}

func (f *fleet) nobodyDied() {
	f.t.Helper()
	within(f.t, "workers declared dead", 0, 0, f.Metric(matchmaker, "roomtide_sweep_changes_total", "change=died"))
}

func (f *fleet) idleRooms(n int) []*probe.Probe {
	f.t.Helper()
	return f.JoinAll(n, func(_ int, c *probe.Config) { c.Options, c.Idle = probe.Options(1, 0), true })
}

func TestOverloadSlowsOnlyTheHeavyRoomsAndEndsNone(t *testing.T) {
	for _, c := range []struct {
		rooms int
		work  time.Duration
	}{{10, heavyTick}, {97, heavyTick}, {20, 100 * time.Millisecond}} {
		t.Run(fmt.Sprint(c.rooms, "x", c.work), func(t *testing.T) {
			simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
				players := f.idleRooms(c.rooms + 3)
				light, heavy := players[:3], players[3:]
				f.settle()
				f.weighDown(c.work, heavy...)
				f.Sleep(6 * time.Second)
				pauses(light...)
				within(t, "the light rooms' rate", 29.8, 30.2, f.rates(5*time.Second, light...)...)
				within(t, "their longest wait", 0, tick+hops, pauses(light...)...)
				share := 1 / (float64(c.rooms) * c.work.Seconds())
				within(t, "the heavy rooms' rate", 0.7*share, 1.3*share, f.rates(10*time.Second, heavy...)...)
				needed := float64(c.rooms) * min(c.work.Seconds()*testgame.TickRate, 1)
				within(t, "the load", 0.9*needed, 1.1*needed, f.Metric(worker, "roomtide_worker_load"))
				f.nobodyDied()
				f.Undisturbed(players...)
			})
		})
	}
}

func TestAFullWorkerKeepsItsRateAndTheRefusedGetInOnceAnotherStarts(t *testing.T) {
	for _, offered := range []int{17, 50} {
		t.Run(fmt.Sprint(offered), func(t *testing.T) {
			simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
				f.Running(worker)[0].SlowDown(heavyTick)
				var mu sync.Mutex
				var seated []*probe.Probe
				var joins sync.WaitGroup
				ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
				defer cancel()
				for range offered {
					joins.Go(func() {
						p, err := f.Try(ctx, probe.Config{Config: client.Config{Options: probe.Options(1, 0)}, Idle: true})
						mu.Lock()
						defer mu.Unlock()
						if seated = append(seated, p); err != nil {
							t.Error(err)
						}
					})
				}
				f.Sleep(3 * time.Second)
				mu.Lock()
				first := slices.Clone(seated)
				mu.Unlock()
				within(t, "rooms admitted", 6, 6, len(first))
				within(t, "their rate", 29.8, 30.2, f.rates(5*time.Second, first...)...)
				f.Refused(f.Refusal(client.Config{Options: probe.Options(1, 0)}), proto.CodeFleetFull)

				for range offered / 6 {
					f.Start(worker).SlowDown(heavyTick)
				}
				joins.Wait()
				f.Sleep(time.Second)
				within(t, "everyone's rate", 29.6, 30.4, f.rates(3*time.Second, seated...)...)
				f.nobodyDied()
			})
		})
	}
}

func TestNewcomersGoToTheIdleWorkerHoweverManyRoomsItHas(t *testing.T) {
	simulate(t, sim.Config{Flags: flags{matchmaker: {"--no-rebalance"}}}, func(t *testing.T, f *fleet) {
		busy := f.Running(worker)[0]
		hosts := f.JoinAll(12, func(i int, c *probe.Config) { c.Options, c.Idle = probe.Options(2, i), true })
		busy.SlowDown(heavyTick)
		idle := f.Start(worker)
		f.Sleep(2 * time.Second)
		f.idleRooms(45)
		if quick := f.Join(client.Config{Options: probe.Options(2, 0)}); f.Owner(quick.RoomID()) != idle {
			t.Error("a quick join was led to the overloaded worker")
		}
		f.Refused(f.Refusal(client.Config{Room: hosts[1].RoomID()}), proto.CodeFleetFull)
		f.Join(client.Config{Room: hosts[1].RoomID(), Token: hosts[1].Token()}) // its own seat
		f.Sleep(20 * time.Second)
		if counts := f.roomCounts(); !slices.Equal(counts, []float64{12, 46}) {
			t.Errorf("the workers have %v rooms", counts)
		}
	})
}

func TestLikeRoomsSpreadEvenlyAfterAKillAndOntoANewWorker(t *testing.T) {
	for _, work := range []time.Duration{0, 600 * time.Microsecond} {
		t.Run(work.String(), func(t *testing.T) {
			simulate(t, sim.Config{Workers: 4}, func(t *testing.T, f *fleet) {
				for _, w := range f.Running(worker) {
					w.SlowDown(work)
				}
				players := f.idleRooms(100)
				f.settle()
				within(t, "rooms at first", 24, 26, f.roomCounts()...)
				f.Running(worker)[0].Kill()
				f.Sleep(time.Second)
				within(t, "rooms after a kill", 32, 35, f.roomCounts()...)

				pauses(players...)
				f.Start(worker).SlowDown(work)
				f.Sleep(45 * time.Second)
				within(t, "rooms with a new worker", 23, 26, f.roomCounts()...)
				within(t, "the pause", 0, longestMove, pauses(players...)...)
				for room, n := range f.moves() {
					if n > 1 {
						t.Errorf("%s moved %d times", room, n)
					}
				}
				f.Undisturbed(players...)
			})
		})
	}
}

func TestRoomsLeaveAHotWorkerAndThenStayPut(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		players := f.idleRooms(12)
		f.weighDown(heavyTick, players[:9]...)
		f.Start(worker)
		f.Sleep(10 * time.Second)
		within(t, "everyone's rate", 29.5, 30.5, f.rates(2*time.Second, players...)...)
		f.Sleep(30 * time.Second)
		for _, w := range f.Running(worker) {
			within(t, "the load", 0.45, 0.65, w.Metric("roomtide_worker_load"))
		}
		moved := f.Metric(worker, "roomtide_rooms_rebalanced_total")
		f.Sleep(90 * time.Second)
		within(t, "moves", 4, 6, moved)
		within(t, "moves in the end", moved, moved, f.Metric(worker, "roomtide_rooms_rebalanced_total"))
		f.Undisturbed(players...)
	})
}

func TestARolloutMovesEachRoomOnce(t *testing.T) {
	simulate(t, sim.Config{Workers: 3}, func(t *testing.T, f *fleet) {
		players := f.idleRooms(30)
		f.Release.Build = "second"
		for _, old := range f.Running(worker) {
			f.Start(worker)
			f.Sleep(10 * time.Second) // for readiness and the preStop hook
			old.Stop()
		}
		f.Sleep(time.Minute)
		for _, p := range players {
			within(t, "a room's moves", 1, 1, f.moves()[p.RoomID()])
		}
		within(t, "rooms", 9, 11, f.roomCounts()...)
	})
}

func TestADrainStopsRoomsNoFasterThanTheirNextWorkerStartsThem(t *testing.T) {
	simulate(t, sim.Config{Flags: flags{worker: {"--rooms=150"}}}, func(t *testing.T, f *fleet) {
		players, first := f.idleRooms(150), f.Running(worker)[0]
		defer f.Net.Delay(f.Start(worker).Host, f.Redis.Host, 20*time.Millisecond)()
		pauses(players...)
		first.Stop()
		f.Undisturbed(players...)
		within(t, "the pause", 0, 400*time.Millisecond, pauses(players...)...)
	})
}

func TestADrainToAVerySlowWorkerStillEndsInTime(t *testing.T) {
	simulate(t, sim.Config{Flags: flags{worker: {"--rooms=100", "--drain-timeout=6s", "--drain-wait=1s"}}}, func(t *testing.T, f *fleet) {
		players, first := f.idleRooms(100), f.Running(worker)[0]
		defer f.Net.Delay(f.Start(worker).Host, f.Redis.Host, 200*time.Millisecond)()
		first.Stop()
		f.Sleep(10 * time.Second)
		f.Undisturbed(players...)
		within(t, "planned moves", 100, 100, len(f.moves()))
	})
}

func TestRecoveringHeavyRoomsKillsNoFurtherWorkerAndDelaysNoLightRoom(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		players, first := f.idleRooms(30), f.Running(worker)[0]
		f.weighDown(heavyTick, players...)
		f.settle()
		f.Start(worker).SlowDown(300 * time.Microsecond)
		bystander := f.idleRooms(1)
		f.Sleep(time.Second)
		pauses(bystander...)
		first.Kill()
		f.Sleep(15 * time.Second)
		within(t, "a light room's longest wait", 0, 2*tick, pauses(bystander...)...)
		f.Undisturbed(players...)
		within(t, "workers declared dead", 1, 1, f.Metric(matchmaker, "roomtide_sweep_changes_total", "change=died"))
	})
}

func TestOnACrowdedWorkerARestingRoomKeepsItsClockAndAnswersAtOnce(t *testing.T) {
	release := sim.Release{Build: "first", Games: []game.Definition{game.Define[sleeper, struct{}](game.Config{Name: "sleeper", TickRate: 30, Seats: 1})}}
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		f.Running(worker)[0].Stop()
		f.Release = release
		w := f.Start(worker, "--rooms=700")
		var shown atomic.Int64
		var room *client.Room
		var joins sync.WaitGroup
		for i := range 700 {
			config := client.Config{URLs: f.URLs(), HTTPClient: f.HTTP, Game: "sleeper"}
			if i == 0 {
				config.OnSnapshot = func(s *client.Snapshot) { shown.Store(s.Values().Int("wokenAt")) }
			}
			joins.Go(func() {
				joined, err := client.Join(t.Context(), config)
				if err != nil {
					t.Error(err)
					return
				}
				if t.Cleanup(joined.Close); i == 0 {
					room = joined
				}
			})
		}
		joins.Wait()
		f.Sleep(1500 * time.Millisecond)
		turns := -w.Metric("roomtide_tick_duration_seconds_count")
		f.Sleep(time.Second)
		within(t, "a room's turns in a second", 9, 13, (turns+w.Metric("roomtide_tick_duration_seconds_count"))/700)

		var ticks []int64
		for range 2 {
			began, before := f.Net.Elapsed(), shown.Load()
			must(t, room.Send("wake", func(client.Fields) {}))
			within(t, "the answer", 0, tick+hops, f.timeUntil("the answer", func() bool { return shown.Load() != before }))
			ticks = append(ticks, shown.Load())
			f.Sleep(began + 38*tick - f.Net.Elapsed())
		}
		within(t, "ticks between the answers", 36, 40, ticks[1]-ticks[0])
	})
}

type sleeper struct {
	WokenAt int `net:"min=0,max=100000"`
	Wake    game.Command[struct{}]
}

func (s *sleeper) Step(r *game.Room) {
	for range s.Wake.All() {
		s.WokenAt = int(r.Tick())
	}
}
