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
)

// soloRooms makes n rooms of one player each.
func (f *fleet) soloRooms(n int) []*probe.Probe {
	f.t.Helper()
	return f.JoinAll(n, func(_ int, c *probe.Config) { c.Options = probe.Options(1, 0) })
}

// recovers waits until the viewers of a worker that has just crashed play again, each
// in one new timeline, and returns how many of the ticks that each had seen were undone.
func (f *fleet) recovers(viewers ...*probe.Probe) (undone []int) {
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
		s := p.Seen()
		states := s.States[len(before[i].States):]
		if s.Disconnects > before[i].Disconnects || len(s.Timelines) != len(before[i].Timelines)+1 ||
			!slices.Equal(states, []client.State{client.Recovering, client.Live}) {
			f.t.Fatalf("after the crash a viewer went through %v, and has seen %+v", states, s)
		}
		undone = append(undone, before[i].Tick-f.restoredTick(p.RoomID()))
	}
	return undone
}

func TestACrashUndoesAtMostFiveTicksAndPausesForALease(t *testing.T) {
	for name, crash := range map[string]func(*sim.Node){
		"kill":   (*sim.Node).Kill,
		"freeze": func(n *sim.Node) { n.Host.Freeze() },
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
				viewers := f.soloRooms(3)
				viewers = append(viewers, f.Join(client.Config{Room: viewers[0].RoomID(), Spectate: true}))
				f.settle()
				var undone []int
				var paused []time.Duration
				// A worker's renewals and saves count from its start. The step shares no factor with either period, or with a tick.
				for phase, started := time.Duration(0), time.Duration(0); phase < renewEvery; phase += 17 * time.Millisecond {
					victim, nextStarted := f.Running(worker)[0], f.Net.Elapsed()
					f.Start(worker)
					f.Sleep(2*renewEvery - (f.Net.Elapsed()-started)%renewEvery + phase)
					pauses(viewers...)
					crash(victim)
					undone = append(undone, f.recovers(viewers...)...)
					paused = append(paused, pauses(viewers...)...)
					victim.Kill()
					started = nextStarted
				}
				f.Seated(viewers...)
				within(t, "ticks undone", 0, mostUndone, undone...)
				within(t, "the pause", lease-renewEvery, longestRecovery, paused...)
			})
		})
	}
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
		f.Recovered(2, players[1:]...)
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
			f.until("the crash to show", func() bool { return room.Status().State == client.Recovering })
			f.until("the recovery", func() bool { return room.Status().State == client.Live })
			undone = append(undone, time.Duration(report.Live.Tick-f.restoredTick(id))*tick)
		}
		// The journal is cut every 2 s, and then waits for the next save.
		within(t, "the rest undone", 0, quietJournalEvery+saveEvery, undone...)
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

		within(t, "ticks undone", 0, mostUndone, f.recovers(saved)...)
		within(t, "the pause", lease-renewEvery, longestRecovery, pauses(saved)...)
		f.Seated(saved)
		if n := f.Metric(worker, "roomtide_room_starts_total", "origin=fell_back"); n != 1 {
			t.Errorf("%v rooms fell back to the checkpoint before", n)
		}
		f.Closed(doomed, proto.CodeRoomFailed)
	})
}

// The test stands in for the room's fault: it kills any worker under which the room has run a few ticks.
func TestARoomThatKillsThreeWorkersIsEndedAndItsNeighboursAreNot(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		players := f.soloRooms(3)
		culprit, neighbours := players[0], players[1:]
		f.settle()
		for timelines := 1; timelines <= 3; timelines++ {
			f.until("the room to run", func() bool { return len(culprit.Seen().Timelines) == timelines })
			f.Sleep(testgame.CounterEvery * tick)
			f.Owner(culprit.RoomID()).Kill()
			f.Start(worker)
		}
		f.Closed(culprit, proto.CodeRoomFailed)
		if timelines := culprit.Seen().Timelines; len(timelines) != 3 {
			t.Errorf("the room ran in the timelines %q, want two recoveries", timelines)
		}
		f.Playing(neighbours...)
		f.Seated(neighbours...)
	})
}
