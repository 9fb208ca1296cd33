package sim_test

import (
	"context"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/internal/test/sim/simnet"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
)

func TestRapidResumesKeepOneSeatAndObeyOnlyTheNewestSocket(t *testing.T) {
	simulate(t, sim.Config{Gateways: 2, Matchmakers: 2}, func(t *testing.T, f *fleet) {
		witness := f.Join(client.Config{})
		resume := proto.Join{Token: f.Session(), Room: witness.RoomID()}
		last := f.Open(resume)
		player := last.Welcome.Player
		resume.Resume = true
		const fromAnOldSocket = 1_000_000
		for i := range 100 {
			next := f.Dial(f.URLs()[i%2], resume)
			next.Until(func() bool { return next.Welcome != nil })
			if next.Welcome.Player != player {
				t.Fatalf("resume %d gave the seat of player %d, want %d", i, next.Welcome.Player, player)
			}
			last.Input(next.Welcome.Input+1, fromAnOldSocket)
			last.Closes(proto.CodeReplaced)
			last = next
		}
		number := last.Welcome.Input
		f.Await("the newest socket's input", func(s probe.Seen) bool {
			number++
			last.Input(number, 7)
			return s.Seats[player].Last > 0
		}, witness)
		if s := witness.Seen(); s.Seats[player].Last != 7 || s.Joins != 2 || s.Leaves != 0 || f.Listed(resume.Room).Players != 2 {
			t.Fatalf("after 100 resumes: %+v", s)
		}
	})
}

func TestAResumeNeverTakesANewSeatWhileRedisLagsBehind(t *testing.T) {
	simulate(t, sim.Config{Flags: flags{worker: {"--lease=1m"}}}, func(t *testing.T, f *fleet) {
		host, kicked := f.Join(client.Config{}), f.Join(client.Config{})
		f.Playing(host, kicked)

		f.Net.Partition(f.Running(worker)[0].Host, f.Redis.Host) // so Redis goes on believing in the seat
		must(t, host.Do(testgame.OpKick, int(kicked.Welcome().Player)))
		f.Closed(kicked, proto.CodeKicked)
		p, err := f.Try(f.Patient(), probe.Config{Config: client.Config{Token: kicked.Token(), Room: kicked.RoomID(), Resume: true}})
		if err == nil {
			t.Fatalf("player %d lost its seat, and resumed as player %d", kicked.Welcome().Player, p.Welcome().Player)
		}
		if !probe.HasCode(err, proto.CodeSeatLost) && !probe.HasCode(err, proto.CodeKicked) {
			t.Fatal(err)
		}
	})
}

// countingDials returns a host's HTTP client, and a function that lists when it has dialled.
func countingDials(f *fleet, host *simnet.Host) (link *http.Client, dials func() []time.Duration) {
	var mu sync.Mutex
	var times []time.Duration
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		mu.Lock()
		times = append(times, f.Net.Elapsed())
		mu.Unlock()
		return host.Dial(ctx, network, address)
	}
	return &http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}, func() []time.Duration {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(times)
	}
}

func TestFinalClosesStopAClientAndALostLinkDoesNot(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		device := f.device()
		link, dials := countingDials(f, device)
		players := f.JoinAll(3, func(_ int, c *probe.Config) { c.HTTPClient = link })
		host, kicked, replaced := players[0], players[1], players[2]
		device.ResetConnections()
		f.Await("the loss to be noticed", func(s probe.Seen) bool { return s.Disconnects == 1 }, players...)
		f.Playing(players...)

		attempts := len(dials())
		successor := f.JoinAs(probe.Config{Config: client.Config{Token: replaced.Token()}, Idle: true})
		f.Closed(replaced, proto.CodeReplaced)
		if successor.Welcome().Player != replaced.Welcome().Player {
			t.Error("a quick join by the same session took a second seat")
		}
		must(t, host.Do(testgame.OpKick, int(kicked.Welcome().Player)))
		if reason := f.Closed(kicked, proto.CodeKicked); !strings.Contains(reason.Message, testgame.KickReason) {
			t.Errorf("the kick says %q", reason.Message)
		}
		must(t, host.Do(testgame.OpEnd, 0))
		f.Closed(host, proto.CodeRoomEnded)
		f.Closed(successor, proto.CodeRoomEnded)
		f.Sleep(2 * longestBackoff)
		if len(dials()) != attempts {
			t.Error("a client came back after a final close")
		}
	})
}

func TestClientsThatLoseAGatewayTogetherDoNotRetryTogether(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		link, dials := countingDials(f, f.device())
		players := f.JoinAll(20, func(_ int, c *probe.Config) { c.HTTPClient = link })
		f.Sleep(3 * time.Second)
		earlier, killed := len(dials()), f.Net.Elapsed()
		f.Running(gateway)[0].Kill()
		f.Sleep(time.Second)
		first := dials()[earlier:][:len(players)]
		within(t, "the first retries", 25*time.Millisecond, 100*time.Millisecond+hops, first[0]-killed, first[19]-killed)
		within(t, "their spread", 40*time.Millisecond, 75*time.Millisecond, first[19]-first[0])
	})
}

func TestTheLateCloseOfAnOldSocketDoesNotHurtTheNewOne(t *testing.T) {
	simulate(t, sim.Config{Gateways: 2}, func(t *testing.T, f *fleet) {
		device := f.device()
		p := f.Join(client.Config{HTTPClient: device.HTTPClient()})
		heal := f.Net.Partition(device, f.Running(gateway)[0].Host)
		f.Await("a second socket", func(s probe.Seen) bool { return s.Welcomes == 2 }, p)
		f.Playing(p)
		f.Sleep(time.Second)
		f.unaware([]*probe.Probe{p}, func() {
			heal() // the old socket's last inputs arrive, and then its close
			f.Sleep(longestGrace)
		})
		if s := p.Seen(); s.Disconnects != 1 || s.Leaves != 0 || !s.Me.Connected || s.EventsLost > 0 {
			t.Fatalf("after the old socket closed: %+v", s)
		}
	})
}

func TestASilentlyDeadLinkIsNoticedAtBothEnds(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		// The gateway tells the room only once it has given up waiting for an answer to its close.
		const pingEvery, closeWait = time.Second, 5 * time.Second
		device := f.device()
		witness, p := f.witness(client.Config{}), f.Join(client.Config{HTTPClient: device.HTTPClient()})
		f.Playing(p)
		heal, died := device.Isolate(), f.Net.Elapsed()
		within(t, "the time for the client to notice", 2500*time.Millisecond, 3*time.Second, f.timeUntil("reconnecting", inState(p, client.Reconnecting)))
		noticed := f.until("the room to notice", func() bool { return !witness.Seen().Seats[p.Welcome().Player].Connected })
		within(t, "the time for the room to notice", pongTimeout, pongTimeout+pingEvery+closeWait+maintainEvery+tick+hops, noticed-died)
		heal()
		f.Playing(p)
		if s := p.Seen(); s.Leaves != 0 || s.EventsLost != 0 {
			t.Fatalf("after the link came back: %+v", s)
		}
	})
}

func TestAQuietSocketCarriesTrafficBothWays(t *testing.T) {
	simulate(t, sim.Config{}, func(t *testing.T, f *fleet) {
		// Nothing moves in this room and the player sends no input. Like a proxy, the
		// client hangs up on a silent gateway and the gateway on a silent client.
		changes := make(chan client.Status, 100)
		f.joinDots(client.Config{OnStatus: func(s client.Status) { changes <- s }})
		<-changes
		f.Sleep(3 * pongTimeout)
		if len(changes) > 0 {
			t.Fatalf("a quiet connection became %v", <-changes)
		}
	})
}
