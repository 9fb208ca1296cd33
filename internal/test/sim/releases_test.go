package sim_test

import (
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/fleet/admin"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
	"github.com/roomtide/roomtide/roomd/game"
)

const (
	trialTime = 30 * time.Second
	ruined    = 999_999
)

func releaseOf(name string, recorder game.Definition) sim.Release {
	return sim.Release{Build: name, Games: []game.Definition{recorder}}
}

// spoiler is a release that ruins a field of every seat, and fails after 7 s, which is after two of its checkpoints.
type spoiler struct {
	testgame.World
	Spoiled int
}

func (s *spoiler) spoil(r *game.Room, fail func()) {
	for _, seat := range s.Seats.All() {
		seat.BeforeGap = ruined
	}
	if s.Spoiled++; s.Spoiled == 7*testgame.TickRate {
		fail()
	}
	s.Step(r)
}

type (
	panics struct{ spoiler }
	hangs  struct{ spoiler }
)

func (p *panics) Step(r *game.Room) { p.spoil(r, func() { panic("this release is faulty") }) }
func (h *hangs) Step(r *game.Room)  { h.spoil(r, func() { time.Sleep(24 * time.Hour) }) }

var broken = releaseOf("broken", testgame.BrokenRecorder)

// rollOut starts a worker of a release, and drains the owner of a room.
func (f *fleet) rollOut(release sim.Release, room string) (started *sim.Node) {
	f.t.Helper()
	f.Release = release
	started = f.Start(worker)
	f.Owner(room).Stop()
	return started
}

func TestARoomThatANewReleaseCannotRestoreGoesBackUnharmed(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		players := f.soloRooms(3)
		good := f.Start(worker)
		pauses(players...)
		bad := f.rollOut(broken, players[0].RoomID())
		f.Undisturbed(players...)
		within(t, "the pause", 0, longestMove, pauses(players...)...)

		f.Sleep(renewEvery)
		var list admin.WorkerList
		f.Admin().Admin("workers", &list)
		status, body := bad.Get("/readyz")
		if status != 503 || !strings.Contains(body, "release") || bad.Metric("roomtide_release_failing") != 1 || !good.Ready() ||
			!strings.Contains(list.String(), "failing") || !strings.Contains(list.String(), "broken") {
			t.Errorf("/readyz says %d %s, and the workers are\n%s", status, body, list)
		}
		// No room tries it again, old or new.
		f.Playing(f.Join(client.Config{}))
		if good.Metric("roomtide_rooms") != 4 || bad.Metric("roomtide_room_stops_total", "fate=returned") != 3 {
			t.Errorf("the good worker has %v of four rooms", good.Metric("roomtide_rooms"))
		}
	})
}

func TestARoomWaitsForTheRollbackOrForAFix(t *testing.T) {
	for _, next := range []sim.Release{firstRelease, releaseOf("fixed", testgame.NextRecorder)} {
		t.Run(next.Build, func(t *testing.T) {
			simulate(t, sim.Config{Flags: flags{matchmaker: {"--wait-for-worker=5s"}}}, func(t *testing.T, f *fleet) {
				p := f.Join(client.Config{})
				f.Playing(p)
				f.rollOut(broken, p.RoomID())
				f.Sleep(90 * time.Second)
				if status := p.Status(); status.State != client.Waiting {
					t.Fatalf("the player is %v", status)
				}
				f.Release = next
				f.Start(worker)
				f.Undisturbed(p)
				f.Seated(p)
			})
		})
	}
}

func TestARoomThatFailsLaterInItsTrialKeepsItsPlayAndLosesTheDamage(t *testing.T) {
	for name, faulty := range map[string]game.Definition{
		"panic": game.Define[panics, testgame.Input](testgame.RecorderConfig),
		"hang":  game.Define[hangs, testgame.Input](testgame.RecorderConfig),
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
				p := f.Join(client.Config{})
				f.Start(worker)
				f.rollOut(releaseOf("faulty", faulty), p.RoomID())
				newcomer := f.Join(client.Config{Room: p.RoomID()})
				f.Await("the damage", func(s probe.Seen) bool { return s.Me.BeforeGap == ruined }, p)
				f.Recovered(2, p, newcomer)
				f.Seated(p, newcomer)
				if s := p.Seen(); s.Joins != 2 || s.Me.BeforeGap == ruined || s.Me.Applied < 7*testgame.TickRate-5 || f.Metric(worker, "roomtide_room_starts_total", "origin=returned") != 1 {
					t.Errorf("after its return the room shows %+v", s)
				}
				f.Sleep(time.Second)
				if kept := f.Redis.Keys("*:kept"); len(kept) > 0 {
					t.Errorf("Redis still has %v", kept)
				}
			})
		})
	}
}

func TestARoomThatHasJustReturnedGoesOnInItsTimelineAfterAMoveOrACrash(t *testing.T) {
	for name, lose := range map[string]func(*sim.Node){"move": (*sim.Node).Stop, "crash": (*sim.Node).Kill} {
		t.Run(name, func(t *testing.T) {
			onBothRedises(t, sim.Config{}, func(t *testing.T, f *fleet) {
				p := f.Join(client.Config{})
				f.rollOut(releaseOf("faulty", game.Define[panics, testgame.Input](testgame.RecorderConfig)), p.RoomID())
				f.Release = releaseOf("fixed", testgame.NextRecorder)
				f.Start(worker)
				f.Start(worker)
				f.Await("the return", func(s probe.Seen) bool { return len(s.Timelines) == 2 }, p)
				f.Rewelcomed(func() { lose(f.Owner(p.RoomID())) }, p)
				f.Playing(p)
				if s := p.Seen(); len(s.Timelines) != 2 || s.Me.BeforeGap == ruined {
					t.Errorf("on its next worker the room shows %+v", s)
				}
			})
		})
	}
}

func TestAfterItsTrialARoomsFailureIsItsOwn(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		p := f.Join(client.Config{})
		f.Start(worker)
		f.rollOut(releaseOf("next", testgame.NextRecorder), p.RoomID())
		f.Sleep(trialTime - time.Second)
		during := f.Redis.Keys("*:kept")
		f.Sleep(time.Second + saveEvery + tick)
		if after := f.Redis.Keys("*:kept"); len(during) != 2 || len(after) != 0 {
			t.Errorf("Redis kept %v, and then %v", during, after)
		}
		must(t, p.Do(testgame.OpPanic, 0))
		f.Closed(p, proto.CodeRoomFailed)
	})
}

func TestARoomThatFailsOnItsOldReleaseTooIsEnded(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		p := f.Join(client.Config{})
		f.Sleep(time.Second)
		f.Start(worker)
		next := f.rollOut(releaseOf("next", testgame.NextRecorder), p.RoomID())
		f.Playing(p)
		must(t, p.Do(testgame.OpPanic, 0)) // never acknowledged, so the next worker gets it too
		f.Closed(p, proto.CodeRoomFailed)
		if f.Sleep(renewEvery); !next.Ready() || next.Metric("roomtide_room_stops_total", "fate=returned") != 1 {
			t.Error("the room did not go back, or it has halted the rollout alone")
		}
	})
}

func TestANewRoomThatFailsTriesAnotherReleaseButDoesNotWaitForOne(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		good := f.Running(worker)[0]
		first := f.Join(client.Config{})
		f.Release = broken
		f.Start(worker)
		second := f.Join(client.Config{Options: probe.Options(1, 1)})
		if f.Playing(first, second); f.Owner(second.RoomID()) != good {
			t.Error("the new room is not on the good worker")
		}
		f.EndAll([]*probe.Probe{first, second})
		good.Stop()
		if reason := f.Refusal(client.Config{}); reason.Code != proto.CodeRoomFailed {
			t.Errorf("with only the broken release, a join got %v", reason)
		}
	})
}

func TestTwoDrainsThatCountOneSlotParkNoRoom(t *testing.T) {
	simulate(t, sim.Config{Workers: 2, Flags: flags{worker: {"--rooms=1"}}}, func(t *testing.T, f *fleet) {
		players, draining := f.soloRooms(2), f.Running(worker)
		f.Start(worker)
		pauses(players...)
		for _, n := range draining {
			n.Terminate()
		}
		f.Sleep(drainWait - time.Second)
		f.Start(worker)
		for _, n := range draining {
			must(t, n.Wait())
		}
		f.Undisturbed(players...)
		within(t, "the pause", 0, longestMove, pauses(players...)...)
	})
}

// hoarder's state is too large to save from its second second on.
type hoarder struct {
	testgame.World
	Hoard map[int][]byte
}

var hoard = make([]byte, 40<<20)

func (h *hoarder) Step(r *game.Room) {
	if h.World.Step(r); h.Steps == testgame.TickRate {
		h.Hoard = map[int][]byte{0: hoard}
	}
}

func TestARoomThatCannotBeSavedBacksOffMovesOnItsJournalAndSavesItsSeats(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		release := releaseOf("hoarder", game.Define[hoarder, testgame.Input](testgame.RecorderConfig))
		old := f.Running(worker)[0]
		f.Release = release
		f.Start(worker)
		old.Stop()
		p := f.Join(client.Config{})
		f.Sleep(time.Minute)
		if tries := f.Metric(worker, "roomtide_checkpoint_errors_total"); tries > 5 || f.Metric(worker, "roomtide_rooms_unsaveable") != 1 {
			t.Errorf("%v checkpoints failed in a minute", tries)
		}
		f.Rewelcomed(func() { f.rollOut(release, p.RoomID()) }, p)

		journal := func() any {
			n, _ := f.Redis.Do("LLEN", "roomtide:room:"+p.RoomID()+":journal")
			return n
		}
		f.Sleep(5*time.Minute + time.Second)
		before := journal()
		must(t, f.Join(client.Config{Room: p.RoomID()}).Leave(t.Context()))
		if players := f.Listed(p.RoomID()).Players; players != 1 || journal() != before {
			t.Errorf("%d players are listed, and the journal went from %v pieces to %v", players, before, journal())
		}
	})
}
