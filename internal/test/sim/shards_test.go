package sim_test

import (
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/sim/simredis"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
)

func TestSteadyPlayWritesNothingOfARoomToTheDirectory(t *testing.T) {
	simulate(t, sim.Config{Sharded: true}, func(t *testing.T, f *fleet) {
		players := f.soloRooms(10)
		f.Sleep(2 * checkpointEvery)
		since := f.Net.Elapsed()
		f.Sleep(3 * checkpointEvery)
		for _, p := range players {
			var state int
			for _, shard := range f.Shards {
				for _, write := range shard.Writes(since) {
					if text := strings.Join(write, " "); strings.HasPrefix(write[1], f.Key("")) && strings.Contains(text, p.RoomID()) {
						t.Fatalf("the directory ran %.200s", text)
					} else if write[0] == "RPUSH" && strings.Contains(write[1], p.RoomID()) {
						state++
					}
				}
			}
			within(t, "a room's writes to its own slot", 140, 160, state)
		}
	})
}

func TestOnAClusterAnUntakenReservationIsFreed(t *testing.T) {
	simulate(t, sim.Config{Sharded: true}, func(t *testing.T, f *fleet) {
		host := f.Join(client.Config{Options: probe.Options(2, 0)})
		f.Sleep(2 * checkpointEvery)
		_, err := f.API().Reserve(f.Patient(), proto.Join{Token: f.Session(), Room: host.RoomID()})
		must(t, err)
		f.Sleep(reserveFor + checkpointEvery + renewEvery)
		within(t, "players listed", 1, 1, f.Listed(host.RoomID()).Players)
	})
}

func TestEitherShardMayComeBackEmptyAndAKillThenLosesNothing(t *testing.T) {
	for i, name := range []string{"directory", "other"} {
		t.Run(name, func(t *testing.T) {
			simulate(t, sim.Config{Sharded: true}, func(t *testing.T, f *fleet) {
				players, first := f.soloRooms(8), f.Running(worker)[0]
				f.Sleep(2 * checkpointEvery)
				f.unaware(players, func() {
					f.Shards[i].Rewind(time.Hour)
					f.Sleep(time.Second)
				})
				within(t, "rooms listed", 8, 8, len(f.Admin().Rooms()))
				f.settle()
				f.Start(worker)
				f.Rewelcomed(first.Kill, players...)
				f.Undisturbed(players...)
				f.Seated(players...)
			})
		})
	}
}

func TestAShardThatFailsHoldsUpOnlyItsOwnRooms(t *testing.T) {
	for name, fail := range map[string]func(*simredis.Server) func(){
		"down": (*simredis.Server).Stop, "frozen": func(s *simredis.Server) func() { return s.Host.Freeze() },
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, sim.Config{Sharded: true}, func(t *testing.T, f *fleet) {
				players := f.idleRooms(70) // more than one batch
				f.Sleep(time.Second)
				near := f.Redis.Keys("*:checkpoint")
				within(t, "rooms on the shard that stays up", 20, 50, len(near))
				appends := map[string]int{}
				f.unaware(players, func() {
					defer fail(f.Shards[1])()
					f.Sleep(3 * time.Second)
					since := f.Net.Elapsed()
					f.Sleep(2 * time.Second)
					for _, write := range f.Redis.Writes(since) {
						if write[0] == "RPUSH" {
							appends[strings.Replace(write[1], ":journal", ":checkpoint", 1)]++
						}
					}
				})
				for _, key := range near {
					within(t, "a room's saves in two seconds", 15, 21, appends[key])
				}
			})
		})
	}
}

func TestARolloutDuringAShardsOutageStopsNoRoomAndEndsNone(t *testing.T) {
	simulate(t, sim.Config{Sharded: true}, func(t *testing.T, f *fleet) {
		players, first := f.soloRooms(8), f.Running(worker)[0]
		f.Start(worker)
		restart := f.Shards[1].Stop()
		f.Sleep(2 * time.Second)
		pauses(players...)
		first.Terminate()
		f.Sleep(10 * time.Second)
		restart()
		must(t, first.Wait())
		f.Undisturbed(players...)
		within(t, "the pause", 0, longestMove, pauses(players...)...)
	})
}

func TestARoomWhoseShardLosesItsStateWhileItWaitsFailsInsteadOfStartingAgain(t *testing.T) {
	simulate(t, sim.Config{Sharded: true}, func(t *testing.T, f *fleet) {
		players := f.soloRooms(8)
		f.Sleep(time.Second)
		f.Running(worker)[0].Stop()
		lost := strings.Join(f.Shards[1].Keys("*:checkpoint"), " ")
		within(t, "rooms on the other shard", 1, 7, len(strings.Fields(lost)))
		f.Shards[1].Rewind(time.Hour)
		f.Start(worker)
		for _, p := range players {
			if strings.Contains(lost, p.RoomID()) {
				f.Closed(p, proto.CodeRoomFailed)
			} else {
				f.Undisturbed(p)
			}
		}
	})
}

func TestAnEndedRoomsStateIsDiscardedOnceItsShardIsBack(t *testing.T) {
	simulate(t, sim.Config{Sharded: true}, func(t *testing.T, f *fleet) {
		players := f.soloRooms(8)
		states := func() int { return len(f.Shards[1].Keys("*:checkpoint*")) + len(f.Shards[1].Keys("*:journal*")) }
		restart := f.Shards[1].Stop()
		for _, p := range players {
			must(t, p.Do(testgame.OpEnd, 1))
		}
		f.Sleep(5 * time.Second)
		within(t, "results", 8, 8, len(f.Admin().Results()))
		within(t, "keys while the shard is down", 1, 32, states())
		restart()
		f.Sleep(3 * time.Second)
		within(t, "keys afterwards", 0, 0, states()+len(f.Redis.Keys("*discarded")))
	})
}

func TestRoomsAreWrittenBackThoughTheAnswerThatShowedTheLossIsLost(t *testing.T) {
	simulate(t, sim.Config{Sharded: true}, func(t *testing.T, f *fleet) {
		f.idleRooms(1)
		for range 15 {
			f.Sleep(time.Second)
			heal := f.Redis.CutScripts(true)
			f.Redis.Rewind(time.Hour)
			f.Sleep(saveEvery + hops)
			heal()
			f.Sleep(time.Second)
			within(t, "rooms listed", 1, 1, len(f.Admin().Rooms()))
		}
	})
}

func TestARosterThatTheDirectoryLosesBeforeTheNextBeatIsWrittenAgain(t *testing.T) {
	simulate(t, sim.Config{Sharded: true}, func(t *testing.T, f *fleet) {
		host := f.Join(client.Config{Options: probe.Options(2, 0)})
		for range 5 {
			guest := f.Join(client.Config{Options: probe.Options(2, 0)})
			f.Sleep(2 * checkpointEvery)
			key := f.Redis.Keys("*room:" + host.RoomID() + ":seats")[0]
			seats := func() int {
				n, err := f.Redis.Do("HLEN", key)
				must(t, err)
				return n.(int)
			}
			go func() { _ = guest.Leave(f.Patient()) }()
			const step = 50 * time.Microsecond
			for seats() == 2 {
				f.Sleep(step)
			}
			f.Redis.Rewind(2 * step)
			within(t, "seats after the loss", 2, 2, seats())
			f.Sleep(time.Second)
			within(t, "seats a second later", 1, 1, seats())
		}
	})
}
