package sim_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/sim/simnet"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
	"github.com/roomtide/roomtide/roomd/game"
)

// soloRooms makes n rooms of one player each.
func (f *fleet) soloRooms(n int) []*probe.Probe {
	f.t.Helper()
	return f.JoinAll(n, func(_ int, c *probe.Config) { c.Options = probe.Options(1, 0) })
}

// breaks waits until the viewers of a worker that has just crashed play again, each
// in one new timeline, and returns how many of the ticks that each had seen were undone.
func (f *fleet) breaks(viewers ...*probe.Probe) (undone []int) {
	f.t.Helper()
	f.Sleep(hops) // the last snapshots are on their way
	var before []probe.Seen
	for _, p := range viewers {
		before = append(before, p.Seen())
	}
	for i, p := range viewers {
		f.Await("a new timeline", func(s probe.Seen) bool { return len(s.Timelines) > len(before[i].Timelines) }, p)
	}
	f.Playing(viewers...)
	for i, p := range viewers {
		if s := p.Seen(); s.Disconnects > before[i].Disconnects || len(s.Timelines) != len(before[i].Timelines)+1 {
			f.t.Fatalf("after the crash a viewer has seen %+v", s)
		}
		undone = append(undone, before[i].Tick-f.restoredTick(p.RoomID()))
	}
	return undone
}

func (f *fleet) deaths() float64 {
	return f.Metric(matchmaker, "roomtide_sweep_changes_total", "change=died")
}

// crashAtEveryPhase replaces the one worker again and again, at times that cover the cycles of renewals, saves and ticks.
func (f *fleet) crashAtEveryPhase(crash func(victim *sim.Node)) {
	// A worker's renewals and saves count from its start. The step shares no factor with either period, or with a tick.
	for phase, started := time.Duration(0), time.Duration(0); phase < renewEvery; phase += 17 * time.Millisecond {
		victim, nextStarted := f.Running(worker)[0], f.Net.Elapsed()
		f.Start(worker)
		f.Sleep(3*renewEvery - (f.Net.Elapsed()-started)%renewEvery + phase)
		crash(victim)
		victim.Kill()
		started = nextStarted
	}
}

func TestACrashLosesNothingAndPausesBriefly(t *testing.T) {
	for name, c := range map[string]struct {
		crash             func(*sim.Node)
		shortest, longest time.Duration
	}{
		"kill":    {(*sim.Node).Kill, quietAfter, afterKill},
		"freeze":  {func(n *sim.Node) { n.Host.Freeze() }, 6 * probeWait, afterFreeze},
		"cut off": {func(n *sim.Node) { n.Host.Isolate() }, 6 * probeWait, afterFreeze},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, sim.Config{Gateways: 2}, func(t *testing.T, f *fleet) {
				viewers := f.soloRooms(3)
				viewers = append(viewers, f.Join(client.Config{Room: viewers[0].RoomID(), Spectate: true}))
				f.settle()
				origin := f.origin(viewers[0])
				var paused []time.Duration
				commands := 0
				f.crashAtEveryPhase(func(victim *sim.Node) {
					pauses(viewers...)
					commands++
					must(t, viewers[0].Do(testgame.OpEcho, commands-1))
					f.Sleep(time.Duration(commands) * 3 * time.Millisecond) // so that it is on its way, run or acknowledged
					f.Rewelcomed(func() { c.crash(victim) }, viewers...)
					paused = append(paused, pauses(viewers...)...)
				})
				f.Seated(viewers...)
				f.echoedInOrder(commands, viewers[0])
				within(t, "the pause", c.shortest, c.longest, paused...)
				within(t, "the slip of the room's clock", -time.Millisecond, time.Millisecond, f.origin(viewers[0]).Sub(origin))
				if states := viewers[0].Seen().States; !slices.Equal(states, []client.State{client.Live}) {
					t.Errorf("the player went through %v", states)
				}
			})
		})
	}
}

func TestWithoutItsTailACrashSaysSoAndUndoesAtMostFiveTicks(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		viewers := f.soloRooms(1)
		f.settle()
		var undone []int
		f.crashAtEveryPhase(func(victim *sim.Node) {
			heal := f.Bus.Lose(func(m simnet.Message) bool {
				return m.From == victim.Host && m.Subject == "roomtide.matchmakers.witness"
			})
			defer heal()
			f.Sleep(time.Second)
			victim.Kill()
			f.Sleep(hops)
			before := viewers[0].Seen()
			f.Sleep(afterKill + recallTime)
			f.Playing(viewers...)
			// If Redis happens to have all that the gateway showed, the timeline may go on.
			lost, broke := before.Tick-f.restoredTick(viewers[0].RoomID()), len(viewers[0].Seen().Timelines)-len(before.Timelines)
			if counted := f.Metric(worker, "roomtide_timeline_breaks_total", "reason=tail_lost"); lost > 0 && broke != 1 || int(counted) != broke {
				t.Fatalf("%d ticks were lost, in %d new timelines, of which %v were counted", lost, broke, counted)
			}
			undone = append(undone, max(lost, 0))
		})
		f.Seated(viewers...)
		within(t, "the most ticks undone", 1, mostUndone, slices.Max(undone))
	})
}

func TestEitherWitnessIsEnough(t *testing.T) {
	simulate(t, sim.Config{Matchmakers: 2, Workers: 2}, func(t *testing.T, f *fleet) {
		p := f.Join(client.Config{})
		f.settle()
		f.Rewelcomed(func() {
			f.Running(matchmaker)[0].Kill()
			f.Owner(p.RoomID()).Kill()
		}, p)
	})
}

func TestAnHeirThatDiesAtAnyStepOfARecoveryLosesNothing(t *testing.T) {
	for step := time.Duration(0); step < 40*time.Millisecond; step += 2 * time.Millisecond {
		simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
			p, owner := f.Join(client.Config{}), f.Running(worker)[0]
			heir := f.Start(worker)
			f.settle()
			f.Net.Delay(heir.Host, f.Redis.Host, 3*time.Millisecond)
			f.Net.Partition(owner.Host, f.Redis.Host) // so that only the witness has the last ticks
			f.Sleep(3 * saveEvery)
			f.Rewelcomed(func() {
				owner.Kill()
				for !slices.ContainsFunc(f.Log.Entries(), func(e sim.Entry) bool { return e.Message == "room rehomed" }) {
					f.Sleep(time.Millisecond)
				}
				f.Sleep(step)
				f.Net.Partition(heir.Host, f.Redis.Host)
				f.Sleep(5 * time.Millisecond)
				heir.Kill()
				f.Start(worker)
				f.Sleep(2 * time.Second)
			}, p)
			if timelines := p.Seen().Timelines; len(timelines) != 1 {
				t.Errorf("with the heir cut off after %v, the player saw timelines %v", step, timelines)
			}
		})
	}
}

func TestANewTimelineIsLoggedEvenIfItsWorkerDiesBeforeItPlays(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		p, owner := f.Join(client.Config{}), f.Running(worker)[0]
		heir := f.Start(worker)
		f.settle()
		logged := func(text string) bool {
			return slices.ContainsFunc(f.Log.Entries(), func(e sim.Entry) bool { return strings.HasPrefix(e.Message, text) && e.Text("room") == p.RoomID() })
		}
		f.Net.Partition(owner.Host, f.Redis.Host)
		f.Bus.Lose(func(m simnet.Message) bool {
			return m.From == owner.Host && m.Subject == "roomtide.matchmakers.witness"
		})
		f.Sleep(3 * saveEvery)
		owner.Kill()
		for !logged("room rehomed") {
			f.Sleep(time.Millisecond)
		}
		f.Sleep(recallTime / 2)
		f.Net.Delay(f.Redis.Host, heir.Host, time.Second) // its first checkpoint is stored, and it never hears so
		f.Sleep(recallTime)
		heir.Kill()
		f.Start(worker)
		f.Await("a new timeline", func(s probe.Seen) bool { return len(s.Timelines) == 2 }, p)
		if n := f.Metric(worker, "roomtide_timeline_breaks_total"); n != 0 {
			t.Fatalf("the last worker broke the timeline itself, %v times", n)
		}
		if !logged("the room starts a new timeline") {
			t.Error("no worker said so")
		}
	})
}

func TestAGatewayThatCannotSayWhatItShowedBreaksTheTimeline(t *testing.T) {
	simulate(t, sim.Config{Gateways: 2, Workers: 2}, func(t *testing.T, f *fleet) {
		p := f.Join(client.Config{URLs: f.URLs()[:1]})
		f.Join(client.Config{URLs: f.URLs()[1:]})
		f.settle()
		pauses(p)
		f.Running(gateway)[1].Kill()
		f.Owner(p.RoomID()).Kill()
		within(t, "ticks undone", 0, 0, f.breaks(p)...)
		within(t, "the pause", recallTime, afterKill+recallTime, pauses(p)...)
		if n := f.Metric(worker, "roomtide_timeline_breaks_total", "reason=unconfirmed"); n != 1 {
			t.Errorf("%v breaks were counted", n)
		}
	})
}

func TestACrashPrefersTheRoomsOwnReleaseAndBreaksTheTimelineOnAnother(t *testing.T) {
	simulate(t, sim.Config{Workers: 2}, func(t *testing.T, f *fleet) {
		p := f.Join(client.Config{})
		f.Release = releaseOf("next", testgame.NextRecorder)
		f.Start(worker)
		f.settle()
		f.Rewelcomed(f.Owner(p.RoomID()).Kill, p)
		f.Sleep(time.Second)
		f.Owner(p.RoomID()).Kill()
		within(t, "ticks undone", 0, 0, f.breaks(p)...)
		if n := f.Metric(worker, "roomtide_timeline_breaks_total", "reason=other_release"); n != 1 {
			t.Errorf("%v breaks were counted", n)
		}
	})
}

// clockReader is not deterministic.
type clockReader struct {
	testgame.World
	Millis int `net:"min=0,max=999"`
}

func (c *clockReader) Step(r *game.Room) {
	c.Millis = time.Now().Nanosecond() / 1e6
	c.World.Step(r)
}

func TestACrashOfRulesThatAreNotDeterministicBreaksTheTimeline(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		f.Running(worker)[0].Stop()
		f.Release = releaseOf("clock", game.Define[clockReader, testgame.Input](testgame.RecorderConfig))
		f.Start(worker)
		f.Start(worker)
		p := f.Join(client.Config{})
		f.settle()
		f.Owner(p.RoomID()).Kill()
		within(t, "ticks undone", 0, 0, f.breaks(p)...)
		if n := f.Metric(worker, "roomtide_timeline_breaks_total", "reason=diverged"); n != 1 {
			t.Errorf("%v breaks were counted", n)
		}
	})
}

func TestAGatewayThatNoWitnessKnewBreaksTheTimelineWhenItSpeaks(t *testing.T) {
	simulate(t, sim.Config{Gateways: 2, Workers: 2}, func(t *testing.T, f *fleet) {
		player := f.Join(client.Config{URLs: f.URLs()[:1]})
		f.settle()
		owner, known, unknown := f.Owner(player.RoomID()), f.Running(gateway)[0], f.Running(gateway)[1]
		f.Net.Partition(owner.Host, f.Redis.Host)
		f.Net.Partition(owner.Host, known.Host)
		f.Bus.Lose(func(m simnet.Message) bool {
			return m.From == owner.Host && m.Subject == "roomtide.matchmakers.witness"
		})
		spectator := f.Join(client.Config{URLs: f.URLs()[1:], Room: player.RoomID(), Spectate: true})
		f.Await("later ticks", func(s probe.Seen) bool { return s.Tick > player.Seen().Tick+3 }, spectator)

		thaw := unknown.Host.Freeze()
		f.Rewelcomed(owner.Kill, player)
		thaw()
		f.Recovered(2, player, spectator)
		if n := f.Metric(worker, "roomtide_timeline_breaks_total", "reason=forked"); n != 1 {
			t.Errorf("%v breaks were counted", n)
		}
	})
}

func TestAKickThatWasSeenOutlivesACrash(t *testing.T) {
	simulate(t, sim.Config{Workers: 2}, func(t *testing.T, f *fleet) {
		players := f.JoinAll(2, nil)
		stays, kicked, owner := players[0], players[1], f.Owner(players[0].RoomID())
		f.settle()
		f.Net.Partition(owner.Host, f.Redis.Host)
		must(t, stays.Do(testgame.OpKick, int(kicked.Welcome().Player)))
		f.Closed(kicked, proto.CodeKicked)
		f.Rewelcomed(owner.Kill, stays)
		if s := stays.Seen(); s.Joins != 2 || s.Leaves != 1 || f.Listed(stays.RoomID()).Players != 1 {
			t.Errorf("the room is listed as %+v, and shows %+v", f.Listed(stays.RoomID()), s)
		}
	})
}

func TestNobodyIsDeclaredDeadFor(t *testing.T) {
	for name, trouble := range map[string]func(f *fleet, owner *sim.Node){
		"a stall of 500 ms":            func(f *fleet, owner *sim.Node) { defer owner.Host.Freeze()(); f.Sleep(500 * time.Millisecond) },
		"a matchmaker's own stall":     func(f *fleet, _ *sim.Node) { defer f.Running(matchmaker)[0].Host.Freeze()(); f.Sleep(3 * time.Second) },
		"the death of its NATS server": func(f *fleet, owner *sim.Node) { f.Bus.Disconnect(owner.Host) },
		"a restart of NATS":            func(f *fleet, _ *sim.Node) { defer f.Bus.Stop()(); f.Sleep(300 * time.Millisecond) },
		"a broken route to the matchmaker": func(f *fleet, owner *sim.Node) {
			defer f.Net.Partition(owner.Host, f.Running(matchmaker)[0].Host)()
			f.Sleep(2 * time.Second)
		},
		"a step of Redis's clock": func(f *fleet, _ *sim.Node) { f.Redis.Host.StepClock(20 * time.Second) },
		"a full Redis":            func(f *fleet, _ *sim.Node) { defer f.Redis.Fill()(); f.Sleep(3 * time.Second) },
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, sim.Config{Workers: 2}, func(t *testing.T, f *fleet) {
				p := f.Join(client.Config{})
				f.settle()
				for i := range 12 {
					trouble(f, f.Owner(p.RoomID()))
					f.Sleep(1200*time.Millisecond + time.Duration(i)*37*time.Millisecond)
				}
				if f.Undisturbed(p); f.deaths() != 0 {
					t.Errorf("%v deaths", f.deaths())
				}
			})
		})
	}
}

func TestAHundredRoomsOutliveTheirWorkerAndItsHeir(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		players, first := f.soloRooms(100), f.Running(worker)[0]
		heir := f.Start(worker)
		f.settle()
		pauses(players...)
		first.Kill()
		f.until("the heir to take them", func() bool { return heir.Metric("roomtide_rooms") == 100 })
		f.Sleep(50 * time.Millisecond)
		f.Rewelcomed(func() { heir.Kill(); f.Start(worker) }, players...)
		// The suspects start in four groups.
		within(t, "the pause", 0, afterKill+3*probation+50*time.Millisecond+hops, pauses(players...)...)
		f.Seated(players...)
	})
}

func TestPlayersWhoComeAndGoDuringARecoveryAreCountedOnce(t *testing.T) {
	simulate(t, sim.Config{Gateways: 2, Workers: 2, Matchmakers: 2}, func(t *testing.T, f *fleet) {
		players := f.JoinAll(3, nil)
		leaver, room := players[0], players[0].RoomID()
		f.settle()
		f.Owner(room).Kill()
		left := make(chan error, 1)
		go func() { left <- leaver.Leave(t.Context()) }()
		newcomer := f.Join(client.Config{Room: room})
		must(t, <-left)
		f.Undisturbed(players[1:]...)
		f.Playing(newcomer)
		if s := newcomer.Seen(); s.Joins != 4 || s.Leaves != 1 || f.Listed(room).Players != 3 {
			t.Errorf("the room is listed as %+v, and shows %+v", f.Listed(room), s)
		}
	})
}

func TestARoomAtRestLosesAtMostTwoSecondsThatNobodySaw(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		const quietJournalEvery = 2 * time.Second
		room := f.joinDots(client.Config{})
		id := room.Welcome().Room
		f.settle()
		var undone []time.Duration
		for rest := quietJournalEvery; rest < 2*quietJournalEvery; rest += 2 * tick {
			victim := f.Owner(id)
			f.Start(worker)
			f.Sleep(rest)
			var report struct{ Live struct{ Tick int } }
			f.Admin().Admin("rooms/"+id, &report)
			victim.Kill()
			f.Sleep(afterKill)
			undone = append(undone, time.Duration(report.Live.Tick-f.restoredTick(id))*tick)
		}
		// The journal is cut every 2 s. The new owner makes up for what is under a second.
		within(t, "the rest undone", -afterKill, quietJournalEvery, undone...)
	})
}

func TestADamagedCheckpointFallsBackOrEndsItsRoom(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		players := f.soloRooms(2)
		saved, doomed := players[0], players[1]
		victim := f.Running(worker)[0]
		f.Start(worker)
		f.Sleep(12 * time.Second) // several checkpoints
		victim.Kill()
		f.Sleep(hops)
		pauses(saved)
		damage := func(p *probe.Probe, suffix string) {
			key := "roomtide:room:" + p.RoomID() + ":checkpoint" + suffix
			stored, err := f.Redis.Do("GET", key)
			must(t, err)
			checkpoint := []byte(stored.(string))
			checkpoint[len(checkpoint)/2] ^= 1
			_, err = f.Redis.Do("SET", key, string(checkpoint))
			must(t, err)
		}
		damage(saved, "")
		damage(doomed, "")
		damage(doomed, ":previous")

		f.Undisturbed(saved)
		within(t, "the pause", 0, afterKill, pauses(saved)...)
		f.Seated(saved)
		if n := f.Metric(worker, "roomtide_room_starts_total", "origin=fell_back"); n != 1 {
			t.Errorf("%v rooms fell back to the checkpoint before", n)
		}
		f.Closed(doomed, proto.CodeRoomFailed)
	})
}

// The test stands in for the room's fault: it kills any worker under which the room has run a few ticks.
func TestARoomThatKillsWorkersIsEndedAndItsNeighboursAreNot(t *testing.T) {
	// Each death after the second leaves a quarter of the suspects.
	for rooms, deaths := range map[int]int{1: 3, 4: 3, 16: 4} {
		for culprit := range rooms { // whichever group it is in
			t.Run(fmt.Sprint(culprit, " of ", rooms), func(t *testing.T) { killWorkersUnderOneOf(t, culprit, rooms, deaths) })
		}
	}
}

func killWorkersUnderOneOf(t *testing.T, index, rooms, deaths int) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		players := f.soloRooms(rooms)
		culprit, neighbours := players[index], slices.Concat(players[:index], players[index+1:])
		f.settle()
		killed := 0
		starts := func() (n int) {
			for _, e := range f.Log.Entries() {
				if e.Message == "room started" && e.Text("room") == culprit.RoomID() {
					n++
				}
			}
			return n
		}
		for {
			f.until("the room to run or end", func() bool { return starts() > killed || culprit.Status().State == client.Closed })
			if culprit.Status().State == client.Closed {
				break
			}
			f.Sleep(testgame.CounterEvery * tick)
			f.Owner(culprit.RoomID()).Kill()
			f.Start(worker)
			killed++
		}
		f.Closed(culprit, proto.CodeRoomFailed)
		within(t, "the workers that it killed", 3, deaths, killed)
		f.Playing(neighbours...)
		f.Seated(neighbours...)
	})
}
