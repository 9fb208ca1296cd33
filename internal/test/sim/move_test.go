package sim_test

import (
	"slices"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
	"github.com/roomtide/roomtide/roomd/game"
)

// echoedInOrder checks that the viewers have each had the echoes 0 to n-1 of one player, once.
func (f *fleet) echoedInOrder(n int, viewers ...*probe.Probe) {
	f.t.Helper()
	f.Await("every echo", func(s probe.Seen) bool { return len(s.Echoes) >= n }, viewers...)
	for _, p := range viewers {
		for i, echo := range p.Seen().Echoes {
			if echo.N != i {
				f.t.Fatalf("commands were lost or doubled: %v", p.Seen().Echoes)
			}
		}
	}
}

// inputsLost returns how many inputs of each viewer the room has passed over.
func inputsLost(viewers ...*probe.Probe) (lost []int) {
	for _, p := range viewers {
		lost = append(lost, p.Seen().InputsLost())
	}
	return lost
}

func TestAMoveMissesAtMostOneSnapshotAndLosesNothing(t *testing.T) {
	simulate(t, sim.Config{Gateways: 2}, func(t *testing.T, f *fleet) {
		viewers := f.FillTwoRooms(2)
		talker, echoes := viewers[0], 0
		origin := talker.Lap().Origin
		pauses(viewers...)
		var exits []time.Duration
		for phase := time.Duration(0); phase < saveEvery; phase += 7 * time.Millisecond {
			old := f.Running(worker)[0]
			f.Start(worker)
			f.Sleep(time.Second - f.Net.Elapsed()%saveEvery + phase)
			old.Terminate()
			began := f.Net.Elapsed()
			for ; !old.Host.Dead(); echoes++ {
				must(t, talker.Do(testgame.OpEcho, echoes))
				f.Sleep(hops)
			}
			must(t, old.Wait())
			exits = append(exits, f.Net.Elapsed()-began)
			f.Undisturbed(viewers...)
		}
		within(t, "the pause", 0, longestMove, pauses(viewers...)...)
		within(t, "the time to exit", 0, 150*time.Millisecond, exits...)
		within(t, "inputs lost", 0, 0, inputsLost(viewers...)...)
		within(t, "the slip of the room's clock", -time.Millisecond, time.Millisecond, f.origin(talker).Sub(origin))
		f.Seated(viewers...)
		f.echoedInOrder(echoes, probe.ByRoom(viewers)[talker.RoomID()]...)
		for _, p := range viewers {
			if states := p.Seen().States; !slices.Equal(states, []client.State{client.Live}) {
				t.Errorf("a viewer went through %v", states)
			}
		}
	})
}

func TestASlowMoveMakesUpForItsTicksUnlessTheClocksDisagree(t *testing.T) {
	// The new owner asks Redis three times, or four if it must first send a script.
	const slowness = 40 * time.Millisecond
	const shortest, longest = 3 * slowness, 5*slowness + longestMove
	for _, skew := range []time.Duration{0, -time.Second, time.Second, time.Minute} {
		t.Run(skew.String(), func(t *testing.T) {
			simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
				p, old, next := f.Join(client.Config{}), f.Running(worker)[0], f.Start(worker)
				next.Host.StepClock(skew)
				f.Sleep(time.Second)
				f.Net.Delay(f.Redis.Host, next.Host, slowness)
				origin := f.origin(p)
				old.Stop()
				f.Undisturbed(p)
				f.Sleep(time.Second)
				pause, slip := pauses(p)[0], f.origin(p).Sub(origin)
				within(t, "the pause", shortest, longest, pause)
				if skew == 0 {
					within(t, "the slip of the room's clock", -time.Millisecond, time.Millisecond, slip)
					within(t, "inputs lost", 0, 0, inputsLost(p)...)
				} else {
					within(t, "the slip of the room's clock", pause-2*tick-hops, pause, slip)
				}
			})
		})
	}
}

func inState(p *probe.Probe, state client.State) func() bool {
	return func() bool { return p.Status().State == state }
}

func TestWithNoFreeWorkerRoomsPlayThenWaitThenPlay(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		viewers, old := f.FillTwoRooms(2), f.Running(worker)[0]
		p := viewers[0]
		pauses(viewers...)
		old.Terminate()
		played := f.timeUntil("to be told", inState(p, client.Waiting))
		within(t, "play before the wait", drainWait, drainWait+saveEvery+maintainEvery, played)
		within(t, "the wait for a snapshot until then", 0, tick+maintainEvery+hops, pauses(p)...)
		must(t, old.Wait())
		stoppedAt := p.Seen().Tick

		f.Sleep(grace + time.Second)
		for _, v := range viewers {
			if status := v.Status(); status.State != client.Waiting {
				t.Fatalf("a viewer of a waiting room is %v", status)
			}
		}
		f.Launch(worker)
		within(t, "from a worker's start to play", 0, sweepEvery+tick+2*hops, f.timeUntil("play", func() bool { return p.Seen().Tick > stoppedAt }))
		within(t, "ticks undone", 0, 0, stoppedAt-f.restoredTick(p.RoomID()))
		f.Undisturbed(viewers...)
		f.Seated(viewers...)
	})
}

// An hour of sweeps would take too long, so this sets a shorter wait.
func TestARoomThatFindsNoWorkerEnds(t *testing.T) {
	const waitForWorker = 20 * time.Second
	simulate(t, sim.Config{Flags: flags{matchmaker: {"--wait-for-worker=" + waitForWorker.String()}}}, func(t *testing.T, f *fleet) {
		p := f.Join(client.Config{})
		f.Running(worker)[0].Terminate()
		f.until("to be told", inState(p, client.Waiting))
		waited := f.timeUntil("the end", inState(p, client.Closed))
		within(t, "the wait", waitForWorker-maintainEvery, waitForWorker+sweepEvery+hops, waited)
		f.Closed(p, proto.CodeRoomFailed)
	})
}

func TestReplacingEveryNodeUnderLoadLosesNoMatchAndNoSeat(t *testing.T) {
	simulate(t, sim.Config{Gateways: 2, Workers: 2, Matchmakers: 2}, func(t *testing.T, f *fleet) {
		viewers := append(f.FillTwoRooms(3), f.JoinAll(20, nil)...)
		pauses(viewers...)
		old := slices.Concat(f.Running(matchmaker), f.Running(worker))
		for _, n := range old {
			f.Start(n.Kind)
		}
		for _, n := range old {
			n.Stop()
		}
		f.Undisturbed(viewers...)
		// The new workers started first, so no room has moved twice.
		rooms := float64(len(probe.ByRoom(viewers)))
		within(t, "moves", rooms, rooms, f.Metric(worker, "roomtide_room_starts_total", "origin=moved"))
		for _, n := range f.Running(gateway) {
			n.Stop()
			f.Relaunch(n).WaitReady()
		}
		f.Playing(viewers...)
		f.Seated(viewers...)
		within(t, "the pause", 0, longestMove, pauses(viewers...)...)
		within(t, "inputs lost", 0, 0, inputsLost(viewers...)...)
		for _, p := range viewers {
			if s := p.Seen(); len(s.Timelines) != 1 || s.Disconnects == 0 {
				t.Fatalf("after the rollout: %+v", s)
			}
		}
		f.EndAll(viewers)
	})
}

func TestAMovedRoomRunsTheCodeAndMapOfItsNewWorker(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		viewers := []*probe.Probe{f.Join(client.Config{}), f.Join(client.Config{Spectate: true})}
		deploy := func(release sim.Release, arrived func(probe.Seen) bool) {
			old := f.Running(worker)[0]
			f.Release = release
			f.Start(worker)
			old.Stop()
			f.Await("the new code", arrived, viewers...)
			f.Undisturbed(viewers...)
			for _, p := range viewers {
				if build := p.Welcome().Build; build != release.Build {
					t.Errorf("the room announces build %s, want %s", build, release.Build)
				}
			}
		}
		next := sim.Release{Build: "next", Games: []game.Definition{testgame.NextRecorder}}
		deploy(next, func(s probe.Seen) bool { return s.Map == "canyon" && s.NewSteps > 0 && s.NewSteps < s.Tick })
		deploy(firstRelease, func(s probe.Seen) bool { return s.Map == "meadow" && s.NewSteps == 0 })
		within(t, "the pause", 0, longestMove, pauses(viewers...)...)
	})
}
