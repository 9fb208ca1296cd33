package scenarios

import (
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
)

func disconnected(p *probe.Probe) func(probe.Seen) bool {
	return func(s probe.Seen) bool {
		seat, seated := s.Seats[p.Welcome().Player]
		return seated && !seat.Connected
	}
}

func TestTheLateCloseOfAnOldSocketDoesNotHurtTheNewOne(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2, Flags: flags{worker: {"--grace=1s"}}})
	link, urls := f.proxied()
	p := f.Join(client.Config{URLs: append(urls, f.URLs()[1])})
	link.BlackHole()
	f.Await("a second socket", func(s probe.Seen) bool { return s.Welcomes == 2 }, p)
	f.Playing(p)
	link.Heal() // the old socket's last inputs arrive, and then its close
	time.Sleep(2 * time.Second)
	f.Playing(p)
	if s := p.Seen(); s.Disconnects != 1 || s.Leaves != 0 || !s.Me.Connected || s.EventsLost > 0 {
		t.Fatalf("after the old socket closed: %+v", s)
	}
}

func TestRapidResumesKeepOneSeatAndObeyOnlyTheNewestSocket(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2, Matchmakers: 2, NATSNodes: 2})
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
}

func TestResumesWithWrongTokensChangeNothingForTheSeatsOwner(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Flags: flags{worker: {"--grace=2s"}}})
	witness, owner := f.Join(client.Config{}), f.Join(client.Config{})
	room, stranger := owner.RoomID(), f.Session()
	// The owner's own claims, under the signature of another token.
	forged := owner.Token()[:strings.LastIndex(owner.Token(), ".")] + stranger[strings.LastIndex(stranger, "."):]
	tryWrongTokens := func() {
		for token, want := range map[string]proto.Code{stranger: proto.CodeSeatLost, forged: proto.CodeUnauthorized} {
			if reason := f.Refusal(client.Config{Room: room, Token: token, Resume: true}); reason.Code != want {
				t.Fatalf("got %v, want %s", reason, want)
			}
		}
	}
	tryWrongTokens()
	f.Undisturbed(owner)

	// They neither cut the grace period short nor, however often they come, extend it.
	dropped := time.Now()
	owner.Close()
	f.Await("the seat to lapse", func(s probe.Seen) bool { tryWrongTokens(); return s.Leaves == 1 }, witness)
	if held := time.Since(dropped); held < 1900*time.Millisecond {
		t.Errorf("the seat was held for %v of its two seconds", held)
	}
	if reason := f.Refusal(client.Config{Room: room, Token: owner.Token(), Resume: true}); reason.Code != proto.CodeSeatLost {
		t.Errorf("a resume after the grace period got %v", reason)
	}
}

func TestAResumeNeverTakesANewSeatWhileRedisLagsBehind(t *testing.T) {
	t.Parallel()
	f := startExactly(t, cluster.Config{Gateways: 1, Matchmakers: 1})
	link := cluster.NewProxy(t, f.Redis.Addr)
	f.Start(worker, "--lease=1m", "--redis=redis://"+link.Addr)
	host, kicked := f.Join(client.Config{}), f.Join(client.Config{})
	f.Playing(host, kicked)

	link.BlackHole() // so Redis goes on believing in the seat
	must(t, host.Do(testgame.OpKick, int(kicked.Welcome().Player)))
	f.Closed(kicked, proto.CodeKicked)
	p, err := f.Try(f.Patient(), probe.Config{Config: client.Config{Token: kicked.Token(), Room: kicked.RoomID(), Resume: true}})
	if err == nil {
		t.Fatalf("player %d lost its seat, and resumed as player %d", kicked.Welcome().Player, p.Welcome().Player)
	}
	if !probe.HasCode(err, proto.CodeSeatLost) && !probe.HasCode(err, proto.CodeKicked) {
		t.Fatal(err)
	}
}

func TestFinalClosesStopAClientAndALostLinkDoesNot(t *testing.T) {
	onQuietAndBusy(t, cluster.Config{}, func(t *testing.T, f *fleet) {
		link, urls := f.proxied()
		players := f.JoinAll(3, func(_ int, c *probe.Config) { c.URLs = urls })
		host, kicked, replaced := players[0], players[1], players[2]
		link.Cut()
		f.Await("the loss to be noticed", func(s probe.Seen) bool { return s.Disconnects == 1 }, players...)
		link.Heal()
		f.Playing(players...)

		successor := f.JoinAs(probe.Config{Config: client.Config{Token: replaced.Token()}, Idle: true})
		f.Closed(replaced, proto.CodeReplaced)
		if successor.Welcome().Player != replaced.Welcome().Player {
			t.Error("a quick join by the same session took a second seat")
		}
		must(t, host.Do(testgame.OpKick, int(kicked.Welcome().Player)))
		if reason := f.Closed(kicked, proto.CodeKicked); !strings.Contains(reason.Message, testgame.KickReason) {
			t.Errorf("the kick says %q", reason.Message)
		}
		attempts := link.Accepted()
		must(t, host.Do(testgame.OpEnd, 0))
		f.Closed(host, proto.CodeRoomEnded)
		f.Closed(successor, proto.CodeRoomEnded)
		time.Sleep(500 * time.Millisecond)
		if link.Accepted() != attempts {
			t.Error("a client came back after a final close")
		}
	})
}

func TestASilentlyDeadLinkIsNoticedAtBothEnds(t *testing.T) {
	onQuietAndBusy(t, cluster.Config{Flags: flags{gateway: {"--pong-timeout=4s"}}}, func(t *testing.T, f *fleet) {
		link, urls := f.proxied()
		witness, p := f.Join(client.Config{}), f.Join(client.Config{URLs: urls})
		f.Playing(p)
		link.BlackHole()
		f.Await("the client to notice", func(s probe.Seen) bool { return s.Disconnects == 1 }, p)
		f.Await("the room to notice", disconnected(p), witness)
		link.Heal()
		f.Playing(p)
		if s := p.Seen(); s.Leaves != 0 || s.EventsLost != 0 {
			t.Fatalf("after the link came back: %+v", s)
		}
	})
}

func TestAQuietSocketCarriesTrafficBothWays(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Flags: flags{gateway: {"--pong-timeout=4s"}}})
	// Nothing moves in this room and the player sends no input. Like a proxy, the
	// client hangs up on a silent gateway and the gateway on a silent client.
	changes := make(chan client.Status, 100)
	room, err := client.Join(f.Patient(), client.Config{URLs: f.URLs(), Game: "dots", OnStatus: func(s client.Status) { changes <- s }})
	must(t, err)
	defer room.Close()
	<-changes
	select {
	case status := <-changes:
		t.Fatalf("a quiet connection became %v", status)
	case <-time.After(6 * time.Second):
	}
}
