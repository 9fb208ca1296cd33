package sim_test

import (
	"slices"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
)

// joinLater starts a join that retries until it gets in. The function returned waits for that.
func (f *fleet) joinLater(config client.Config) (wait func() *probe.Probe) {
	var p *probe.Probe
	joined := make(chan error, 1)
	config.URLs = f.URLs()
	go func() {
		var err error
		p, err = f.Try(f.t.Context(), probe.Config{Config: config})
		joined <- err
	}()
	return func() *probe.Probe {
		f.t.Helper()
		f.until("a join", func() bool { return len(joined) > 0 })
		must(f.t, <-joined)
		return p
	}
}

func TestPlayGoesOnWithoutMatchmakersAndJoinsAndResumesRetry(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		viewers, device := f.FillTwoRooms(2), f.device()
		dropped := f.Join(client.Config{HTTPClient: device.HTTPClient()})
		var joined func() *probe.Probe
		f.unaware(viewers, func() {
			f.Running(matchmaker)[0].Kill()
			device.ResetConnections()
			joined = f.joinLater(client.Config{})
			if reason := f.Refusal(client.Config{}); !reason.Retry {
				t.Fatalf("a join got %v, which is final", reason)
			}
			f.Sleep(outage)
		})
		if status := dropped.Status(); status.State != client.Reconnecting {
			t.Fatalf("a player who cannot resume is %v", status)
		}
		back := f.Net.Elapsed()
		f.Start(matchmaker)
		newcomer := joined()
		within(t, "the time to join and resume", 0, longestBackoff+tick+hops, f.until("the resume", inState(dropped, client.Live))-back)
		f.Playing(dropped, newcomer)
		f.Seated(dropped)
	})
}

func TestACrashedRoomWaitsForAMatchmaker(t *testing.T) {
	simulate(t, sim.Config{Workers: 2}, func(t *testing.T, f *fleet) {
		p := f.Join(client.Config{})
		f.Running(matchmaker)[0].Kill()
		f.Sleep(time.Second)
		f.Owner(p.RoomID()).Kill()
		f.Sleep(outage)
		stoppedAt := p.Seen().Tick
		if status := p.Status(); status.State != client.Recovering {
			t.Fatalf("the player is %v", status)
		}
		f.Launch(matchmaker)
		// A new matchmaker declares nobody dead for a lease and a second.
		const caution = lease + time.Second
		within(t, "from its start to play", caution, caution+2*sweepEvery+tick+hops, f.timeUntil("play", inState(p, client.Live)))
		within(t, "ticks undone", 0, mostUndone, stoppedAt-f.restoredTick(p.RoomID()))
		f.Playing(p)
		f.Seated(p)
	})
}

func TestRoomsTickUnseenWhileNATSIsDownAndNoStaleInputCounts(t *testing.T) {
	simulate(t, sim.Config{Gateways: 2, Workers: 2}, func(t *testing.T, f *fleet) {
		services, viewers, token := f.Services(), f.FillTwoRooms(2), f.Session()
		p := viewers[0]
		origin := f.origin(p)

		restart, over := f.Bus.Stop(), f.Net.Elapsed()+outage
		must(t, p.Do(testgame.OpEcho, 0))
		within(t, "the time to be told", silentAfter-tick, silentAfter+maintainEvery+hops, f.timeUntil("recovering", inState(p, client.Recovering)))
		f.RefusesJoins(token)
		f.Sleep(over - f.Net.Elapsed())
		restart()

		// A node tries to reconnect every 150 ms, and a gateway to attach every 400 ms.
		within(t, "the time to play again", 0, 550*time.Millisecond+maintainEvery+tick+hops, f.timeUntil("play", inState(p, client.Live)))
		f.ServesAgain(services, viewers)
		f.echoedInOrder(1, p)
		within(t, "the slip of the room's clock", -time.Millisecond, time.Millisecond, f.origin(p).Sub(origin))
		// A gateway resends the inputs of the last 250 ms.
		within(t, "the inputs dropped", outage-250*time.Millisecond, outage+time.Second/2, time.Duration(p.Seen().InputsLost())*tick)
		if states := p.Seen().States; !slices.Equal(states, []client.State{client.Live, client.Recovering, client.Live}) {
			t.Errorf("the player went through %v", states)
		}
	})
}

func TestPlayGoesOnWhileRedisIsDownAndAnEndWaitsForIt(t *testing.T) {
	simulate(t, sim.Config{Gateways: 2, Workers: 2}, func(t *testing.T, f *fleet) {
		services, viewers, token, device := f.Services(), f.FillTwoRooms(2), f.Session(), f.device()
		dropped := f.Join(client.Config{HTTPClient: device.HTTPClient(), Options: probe.Options(2, 2)})
		ending := f.Join(client.Config{Options: probe.Options(2, 3)})

		f.unaware(viewers, func() {
			restart, back := f.Redis.Stop(), f.Net.Elapsed()+outage
			device.ResetConnections()
			must(t, ending.Do(testgame.OpEnd, 1))
			joined := f.joinLater(client.Config{Token: f.Session()})
			f.RefusesJoins(token)
			f.Sleep(back - f.Net.Elapsed())
			if ending.Status().State == client.Closed || dropped.Status().State != client.Reconnecting {
				t.Fatalf("without Redis, the player of an ended room is %v and one who dropped is %v", ending.Status(), dropped.Status())
			}
			restart()
			within(t, "the time to announce the end", 0, time.Second, f.until("the end", inState(ending, client.Closed))-back)
			joined()
			within(t, "the time to join and resume", 0, longestBackoff+tick+hops, f.until("the resume", inState(dropped, client.Live))-back)
			f.ServesAgain(services, viewers)
		})
		f.Playing(dropped)
		f.Reported([]*probe.Probe{ending})

		// The play of the outage has been saved since.
		group := probe.ByRoom(viewers)[viewers[0].RoomID()]
		f.settle()
		f.Owner(group[0].RoomID()).Kill()
		within(t, "ticks undone by the next crash", 0, mostUndone, f.recovers(group...)...)
	})
}

func TestAWorkerThatDiesWhileRedisIsDownLosesThePlaySinceThen(t *testing.T) {
	simulate(t, sim.Config{Workers: 2}, func(t *testing.T, f *fleet) {
		p := f.Join(client.Config{})
		f.Sleep(time.Second)
		owner, savedAt := f.Owner(p.RoomID()), p.Seen().Tick
		restart := f.Redis.Stop()
		f.Sleep(5 * time.Second)
		owner.Kill()
		restart()
		f.recovers(p)
		within(t, "ticks undone from before the outage", 0, mostUndone, savedAt-f.restoredTick(p.RoomID()))
		f.Seated(p)
	})
}

func TestWhatRedisLosesIsWrittenBack(t *testing.T) {
	for name, lost := range map[string]time.Duration{"empty": time.Hour, "failover": time.Second} {
		t.Run(name, func(t *testing.T) {
			simulate(t, sim.Config{Gateways: 2}, func(t *testing.T, f *fleet) {
				services, viewers := f.Services(), f.FillTwoRooms(2)
				f.settle()
				room := viewers[0].RoomID()
				f.unaware(viewers, func() {
					f.Redis.Rewind(lost)
					within(t, "the time to list the seats", 0, 250*time.Millisecond+2*saveEvery, f.timeUntil("the seats", func() bool { return f.Listed(room).Players == 2 }))
					f.ServesAgain(services, viewers)
				})

				// What was written back is enough to resume a seat and to survive a crash.
				f.Running(gateway)[0].Kill()
				f.Playing(viewers...)
				victim := f.Running(worker)[0]
				f.Start(worker)
				f.settle()
				victim.Kill()
				within(t, "ticks undone by the next crash", 0, mostUndone, f.recovers(viewers...)...)
				f.Seated(viewers...)
			})
		})
	}
}
