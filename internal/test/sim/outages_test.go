package sim_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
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
		within(t, "from its start to play", caution, caution+2*sweepEvery+recallTime+tick+hops, f.timeUntil("play", inState(p, client.Live)))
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
		f.Rewelcomed(f.Owner(group[0].RoomID()).Kill, group...)
	})
}

func TestAWorkerThatDiesWhileRedisIsDownLosesNothing(t *testing.T) {
	simulate(t, sim.Config{Workers: 2}, func(t *testing.T, f *fleet) {
		p := f.Join(client.Config{})
		f.settle()
		owner, restart := f.Owner(p.RoomID()), f.Redis.Stop()
		f.Sleep(5 * time.Second)
		f.Rewelcomed(func() {
			owner.Kill()
			f.Sleep(5 * time.Second)
			restart()
			// The heir renews its lease, a sweep finds it, and one that follows an outage is not trusted.
			within(t, "from Redis's return to play", 0, renewEvery+2*sweepEvery+afterKill, f.timeUntil("play", inState(p, client.Live)))
		}, p)
		f.Seated(p)
	})
}

func TestLiveSeatsAndEndsWinOverAnOlderRedis(t *testing.T) {
	simulate(t, sim.Config{Workers: 2}, func(t *testing.T, f *fleet) {
		token := f.Session()
		first, mover := f.Join(client.Config{Token: token}), f.Join(client.Config{Options: probe.Options(1, 7)})
		f.settle()
		copied := f.Net.Elapsed()
		f.Sleep(time.Second)
		must(t, first.Do(testgame.OpEnd, 1))
		f.Closed(first, proto.CodeRoomEnded)
		device := f.device()
		second := f.Join(client.Config{Token: token, HTTPClient: device.HTTPClient()})
		// The copy also names a worker that has gone, and its successor has handed on again.
		f.Start(worker)
		f.Owner(mover.RoomID()).Stop()
		f.Sleep(5 * time.Minute)

		f.unaware([]*probe.Probe{mover}, func() {
			f.Redis.Rewind(f.Net.Elapsed() - copied)
			device.ResetConnections() // so it resumes before anything is written back
			f.Sleep(2*sweepEvery + hops)
			if f.Owner(first.RoomID()) != nil {
				t.Error("the ended room is back")
			}
			f.Sleep(10 * time.Second)
		})
		f.Playing(second)
		f.Seated(second, mover)
		if rooms := f.Admin().Rooms(); len(rooms) != 2 || rooms[0].Players+rooms[1].Players != 2 || f.Metric(matchmaker, "roomtide_redis_rewinds_total") != 1 {
			t.Errorf("the rooms are %+v", rooms)
		}
	})
}

func TestAFullRedisRefusesOnlyNewcomers(t *testing.T) {
	simulate(t, sim.Config{Workers: 3}, func(t *testing.T, f *fleet) {
		device := f.device()
		p, token := f.Join(client.Config{HTTPClient: device.HTTPClient()}), f.Session()
		f.settle()
		f.Redis.Fill()
		if reason := f.Refusal(client.Config{Token: token}); !reason.Retry {
			t.Errorf("a join got %v, which is final", reason)
		}
		f.Sleep(8 * time.Second)
		f.Rewelcomed(f.Owner(p.RoomID()).Stop, p)
		f.Rewelcomed(f.Owner(p.RoomID()).Kill, p)
		device.ResetConnections()
		f.Playing(p)
		f.Seated(p)
		f.EndAll([]*probe.Probe{p})
	})
}

func TestAStepBackOfRedissClockDelaysNothing(t *testing.T) {
	simulate(t, sim.Config{Workers: 2}, func(t *testing.T, f *fleet) {
		p := f.Join(client.Config{})
		f.settle()
		match := func() time.Duration {
			began, g := f.Net.Elapsed(), client.Gateway{URL: f.URLs()[0], HTTPClient: f.device().HTTPClient()}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			token := f.Session()
			_, err := g.Enqueue(ctx, f.Session(), proto.TicketRequest{Game: "dots"})
			must(t, err)
			ticket, err := g.Enqueue(ctx, token, proto.TicketRequest{Game: "dots"})
			must(t, err)
			ticket, err = g.AwaitTicket(ctx, token, ticket.ID, nil)
			if err != nil || ticket.State != proto.TicketMatched {
				t.Fatal(ticket, err)
			}
			return f.Net.Elapsed() - began
		}
		before := match()
		f.Redis.Host.StepClock(-20 * time.Second)
		// The fleet's time stands still until the next sweep, and then runs a tenth slow.
		within(t, "the wait for a match", 0, before+before/9+2*sweepEvery, match())
		pauses(p)
		f.Rewelcomed(func() { f.Owner(p.RoomID()).Host.Freeze() }, p)
		within(t, "the pause after a freeze", 0, afterFreeze+sweepEvery, pauses(p)...)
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
				f.Sleep(gatewaySilence) // the dead gateway could not say what it showed
				f.Rewelcomed(victim.Kill, viewers...)
				f.Seated(viewers...)
			})
		})
	}
}
