package sim_test

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/sim/simnet"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// loseNext waits for the next bus message from one node to another, and loses it.
func (f *fleet) loseNext(from, to *sim.Node) {
	f.t.Helper()
	var lost atomic.Bool
	heal := f.Bus.Lose(func(m simnet.Message) bool {
		return m.From == from.Host && m.To == to.Host && lost.CompareAndSwap(false, true)
	})
	defer heal()
	f.until("a message to lose", lost.Load)
}

// loseShare loses a share of the bus messages for a node. The function returned ends that, and fails if none was lost.
func (f *fleet) loseShare(share float64, to *sim.Node) (heal func()) {
	random := f.Net.Rand("losses of " + to.Name)
	var lost atomic.Int64
	stop := f.Bus.Lose(func(m simnet.Message) bool {
		if m.To != to.Host || random.Float64() >= share {
			return false
		}
		lost.Add(1)
		return true
	})
	return func() {
		f.t.Helper()
		stop()
		if lost.Load() == 0 {
			f.t.Fatalf("%s lost no message", to.Name)
		}
	}
}

func TestALostSnapshotCostsOneKeyframeAndItsEventIsSentAgain(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		const firstResend = 300 * time.Millisecond
		player := f.Join(client.Config{})
		viewers := []*probe.Probe{player, f.Join(client.Config{Spectate: true})}
		var delays []time.Duration
		const losses = testgame.CounterEvery
		f.Sleep(time.Second)
		pauses(viewers...)
		for n := range losses {
			// Just after a snapshot, so that the next message holds the next one and the echo.
			seen := player.Seen().Tick
			f.until("a tick", func() bool { return player.Seen().Tick > seen && player.Seen().Tick%testgame.CounterEvery == n })
			must(t, player.Do(testgame.OpEcho, n))
			f.loseNext(f.Running(worker)[0], f.Running(gateway)[0])
			lostAt := f.Net.Elapsed()
			for _, p := range viewers {
				delays = append(delays, f.until("the echo", func() bool { return len(p.Seen().Echoes) > n })-lostAt)
			}
			f.Sleep(time.Second)
		}
		// The gap shows with the next snapshot, and the one after that is the keyframe.
		within(t, "the pause", 2*tick, 3*tick+hops, pauses(viewers...)...)
		within(t, "the delay of the lost event", tick, firstResend+2*tick+hops, delays...)
		f.Undisturbed(viewers...)
		f.echoedInOrder(losses, viewers...)
		for _, p := range viewers {
			within(t, "keyframes after the first", losses, losses, p.Seen().Keyframes-1)
		}
	})
}

func TestALostInputIsSkippedAndALostCommandIsSentAgain(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		const resendAfter = 500 * time.Millisecond
		from, to := f.Running(gateway)[0], f.Running(worker)[0]
		player := f.Join(client.Config{})
		f.Playing(player)
		const losses = 5
		var delays []time.Duration
		for n := range losses {
			// Just after an input, so that one message holds both that and the command.
			sent := player.Sent()
			f.until("an input", func() bool { return player.Sent() > sent })
			must(t, player.Do(testgame.OpEcho, n))
			f.loseNext(from, to)
			delays = append(delays, f.timeUntil("the echo", func() bool { return len(player.Seen().Echoes) > n }))
			f.Sleep(time.Second)
		}
		within(t, "the delay of the lost command", resendAfter-tick, resendAfter+2*tick+hops, delays...)
		within(t, "inputs lost", 1, losses, inputsLost(player)...)
		within(t, "the wait for a snapshot", 0, tick+hops, pauses(player)...)
		f.Undisturbed(player)
		f.echoedInOrder(losses, player)
	})
}

func TestALossyBusLosesNoEventNoCommandAndNoSocket(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		players := f.JoinAll(3, nil)
		viewers := append(f.JoinAll(2, func(_ int, c *probe.Config) { c.Spectate = true }), players...)
		f.Playing(viewers...)

		healGateway, healWorker := f.loseShare(0.15, f.Running(gateway)[0]), f.loseShare(0.15, f.Running(worker)[0])
		const each = 60
		for n := range each {
			for _, p := range players {
				must(t, p.Do(testgame.OpEcho, n))
			}
			f.Sleep(2 * tick)
		}
		f.Await("every echo", func(s probe.Seen) bool { return len(s.Echoes) >= each*len(players) }, viewers...)
		healGateway()
		healWorker()
		f.Undisturbed(viewers...)

		echoes, next := players[0].Seen().Echoes, map[proto.PlayerID]int{}
		for _, echo := range echoes {
			if echo.N != next[echo.Player] {
				t.Fatalf("commands were lost, doubled or reordered: %v", echoes)
			}
			next[echo.Player]++
		}
		for _, p := range viewers {
			if got := p.Seen().Echoes; !slices.Equal(got, echoes) {
				t.Errorf("one viewer got %v and another %v", got, echoes)
			}
		}
	})
}

func TestJoinsAndLeavesGetThroughALossyBus(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		host := f.Join(client.Config{})
		healGateway, healWorker := f.loseShare(0.2, f.Running(gateway)[0]), f.loseShare(0.3, f.Running(worker)[0])
		for _, p := range f.JoinAll(9, nil) {
			must(t, p.Leave(f.Patient()))
		}
		// The grace period is longer than this waits.
		f.Await("nine joins and leaves", func(s probe.Seen) bool { return s.Joins == 10 && s.Leaves == 9 }, host)
		healGateway()
		healWorker()
	})
}

// joinDots joins a game in which nothing moves by itself.
func (f *fleet) joinDots(config client.Config) *client.Room {
	f.t.Helper()
	config.URLs, config.HTTPClient, config.Game = f.URLs(), f.HTTP, "dots"
	room, err := client.Join(f.Patient(), config)
	must(f.t, err)
	f.t.Cleanup(room.Close)
	return room
}

func TestTheLossOfAStreamsLastDeltaIsNoticedWithinASecond(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		var dots atomic.Int64
		f.joinDots(client.Config{OnSnapshot: func(s *client.Snapshot) {
			var n int64
			for range s.Rows("dots") {
				n++
			}
			dots.Store(n)
		}})
		leaver := f.joinDots(client.Config{})
		f.until("two dots", func() bool { return dots.Load() == 2 })

		// One dot goes while nothing reaches the gateway, and then the room is at rest.
		to := f.Running(gateway)[0].Host
		heal := f.Bus.Lose(func(m simnet.Message) bool { return m.To == to })
		go func() { _ = leaver.Leave(t.Context()) }()
		f.Sleep(3 * tick)
		heal()
		within(t, "the time to be current", time.Second/2, time.Second, f.timeUntil("one dot", func() bool { return dots.Load() == 1 }))
	})
}

func TestRepeatedKeyframeRequestsAreCoalesced(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		const asking = 2 * time.Second
		neighbour := f.Join(client.Config{})
		f.unaware([]*probe.Probe{neighbour}, func() {
			for _, role := range []proto.Role{proto.RolePlayer, proto.RoleSpectator} {
				s := f.Open(proto.Join{Room: neighbour.RoomID(), Role: role})
				for over := f.Net.Elapsed() + asking; f.Net.Elapsed() < over; {
					s.Send(wire.UpResync)
					s.Send(wire.UpResync)
					last := s.Tick
					s.Until(func() bool { return s.Tick > last })
				}
				within(t, "keyframes for a "+string(role), int(asking/(keyframeEvery+maintainEvery)), int(asking/keyframeEvery), s.Keyframes-1)
				must(t, s.Conn.CloseNow())
			}
		})
	})
}
