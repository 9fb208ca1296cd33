package sim_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/sim/simnet"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
)

// A worker that has lost a room is stopped by two fences, Redis's and the gateways'.
// Each test here keeps the worker from one of them, so that the other must hold alone.

// replaceFrozen freezes a worker with two rooms, and waits until they play on another.
func (f *fleet) replaceFrozen() (viewers []*probe.Probe, frozen *sim.Node, thaw func()) {
	f.t.Helper()
	viewers, frozen = f.FillTwoRooms(2), f.Running(worker)[0]
	f.Start(worker)
	f.settle()
	f.Rewelcomed(func() { thaw = frozen.Host.Freeze() }, viewers...)
	f.Sleep(time.Second)
	return viewers, frozen, thaw
}

// unaware checks that the viewers notice nothing of what happens in during.
func (f *fleet) unaware(viewers []*probe.Probe, during func()) {
	f.t.Helper()
	var before []probe.Seen
	for _, p := range viewers {
		before = append(before, p.Seen())
	}
	pauses(viewers...)
	during()
	f.Playing(viewers...)
	within(f.t, "the wait for a snapshot", 0, tick+hops, pauses(viewers...)...)
	for i, p := range viewers {
		was, is := before[i], p.Seen()
		if is.Welcomes != was.Welcomes || is.Keyframes != was.Keyframes || len(is.States) != len(was.States) ||
			is.EventsLost != was.EventsLost || is.InputsLost() != was.InputsLost() {
			f.t.Fatalf("a viewer had seen %+v\nand has now seen %+v", was, is)
		}
	}
}

// dropsRoomsWithin checks that a worker runs no room after that time.
func (f *fleet) dropsRoomsWithin(limit time.Duration, n *sim.Node) {
	f.t.Helper()
	f.Sleep(limit)
	if rooms := n.Metric("roomtide_rooms"); rooms != 0 {
		f.t.Fatalf("after %v, %s still runs %v rooms", limit, n.Name, rooms)
	}
}

func TestRedisRefusesTheWritesOfAWorkerThatWakes(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		viewers, frozen, thaw := f.replaceFrozen()
		successor := f.Running(worker)[1]
		heal := f.Bus.Lose(func(m simnet.Message) bool { return m.To == frozen.Host }) // so no gateway or witness can tell it
		f.unaware(viewers, func() {
			thaw()
			f.dropsRoomsWithin(2*tick+saveEvery+hops, frozen)
		})
		heal()
		for room := range probe.ByRoom(viewers) {
			if f.Owner(room) != successor {
				t.Fatalf("room %s has left its new owner", room)
			}
		}
		// What Redis holds is still the successor's play.
		f.Sleep(renewEvery)
		f.Rewelcomed(successor.Kill, viewers...)
		f.Seated(viewers...)
		f.EndAll(viewers)
	})
}

func TestGatewaysIgnoreTheFramesOfAWorkerThatWakesAndTellItSo(t *testing.T) {
	simulate(t, sim.Config{Gateways: 2}, func(t *testing.T, f *fleet) {
		const deposeEvery = 250 * time.Millisecond
		viewers, frozen, thaw := f.replaceFrozen()
		f.Net.Partition(frozen.Host, f.Redis.Host)
		var stale atomic.Int64
		hear := f.Bus.Lose(func(m simnet.Message) bool {
			if m.From == frozen.Host && m.To != frozen.Host {
				stale.Add(1)
			}
			return m.To == frozen.Host
		})
		f.unaware(viewers, func() {
			thaw()
			f.Sleep(time.Second)
			if stale.Load() < testgame.TickRate {
				t.Fatalf("in a second it sent only %d messages", stale.Load())
			}
			hear()
			f.dropsRoomsWithin(deposeEvery+tick+hops, frozen)
		})
		f.EndAll(viewers)
	})
}

func TestAWorkerThatLosesRedisAloneIsReplacedWithNothingLost(t *testing.T) {
	simulate(t, sim.Config{Gateways: 2}, func(t *testing.T, f *fleet) {
		players := f.JoinAll(4, func(i int, c *probe.Config) { c.Options = probe.Options(2, i/2) })
		ending, lasting := players[:2], players[2:]
		cutOff := f.Running(worker)[0]
		f.Start(worker)
		f.settle()

		pauses(lasting...)
		var heal func()
		f.Rewelcomed(func() {
			heal = f.Net.Partition(cutOff.Host, f.Redis.Host)
			// This end cannot be stored, so it is the next owner that announces it.
			must(t, ending[0].Do(testgame.OpEnd, 1))
			f.Sleep(lease - renewEvery - hops)
			if status := ending[0].Status(); status.State == client.Closed {
				t.Fatalf("the end was announced unsaved: %v", status)
			}
		}, lasting...)
		within(t, "the pause", 0, longestMove+recallEvery, pauses(lasting...)...)
		f.Closed(ending[1], proto.CodeRoomEnded)

		f.unaware(lasting, func() {
			heal()
			cutOff.WaitReady()
			f.dropsRoomsWithin(lease, cutOff)
		})
		if results := f.Admin().Results(); len(results) != 1 {
			t.Fatalf("one room has ended, with the results %s", results)
		}
	})
}

func TestAnOwnerThatWakesLongAfterItsRoomHasEndedCannotBringItBack(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		viewers, frozen, thaw := f.replaceFrozen()
		f.EndAll(viewers)
		f.Sleep(5 * time.Minute)
		thaw()
		frozen.WaitReady()
		f.dropsRoomsWithin(lease, frozen)
		if rooms := f.Admin().Rooms(); len(rooms) > 0 {
			t.Errorf("%v are back", rooms)
		}
	})
}

func TestARoomPlacedOnAFrozenWorkerPlaysAndReportsOnce(t *testing.T) {
	simulate(t, sim.Config{Workers: 2}, func(t *testing.T, f *fleet) {
		f.settle()
		frozen := f.Running(worker)[0]
		thaw := frozen.Host.Freeze()
		// Two new rooms go to different workers.
		began := f.Net.Elapsed()
		players := f.JoinAll(4, func(i int, c *probe.Config) { c.Options = probe.Options(2, i%2) })
		within(t, "the slowest join", 6*probeWait, afterFreeze+5*hops+200*time.Millisecond, f.Net.Elapsed()-began)
		f.Playing(players...)
		f.unaware(players, func() {
			thaw()
			f.Sleep(lease)
		})
		if rooms := f.Metric(worker, "roomtide_rooms"); rooms != 2 {
			t.Fatalf("%v copies of two rooms are running", rooms)
		}
		f.Undisturbed(players...)
		f.Playing(f.Join(client.Config{})) // on the worker that woke, which has the fewest rooms
		f.EndAll(players)
	})
}
