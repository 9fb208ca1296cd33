package scenarios

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

func TestRepeatedKeyframeRequestsAreCoalesced(t *testing.T) {
	onQuietAndBusy(t, cluster.Config{}, func(t *testing.T, f *fleet) {
		neighbour := f.join(client.Config{})
		for _, role := range []proto.Role{proto.RolePlayer, proto.RoleSpectator} {
			s := f.open(proto.Join{Room: roomOf(neighbour), Role: role})
			const ticks = 45
			for first := s.tick; s.tick < first+ticks; {
				s.send(wire.UpResync)
				s.send(wire.UpResync)
				last := s.tick
				s.until(func() bool { return s.tick > last })
			}
			if s.keyframes < 2 || s.keyframes > ticks/3 {
				t.Errorf("a %s that asked twice a tick got %d keyframes in %d ticks", role, s.keyframes, ticks)
			}
			_ = s.conn.CloseNow()
		}
		f.undisturbed(neighbour)
		if n := neighbour.Seen().Keyframes; n != 1 {
			t.Errorf("its neighbour got %d keyframes", n)
		}
	})
}

func TestBadMessagesHurtOnlyTheirSender(t *testing.T) {
	onQuietAndBusy(t, cluster.Config{}, func(t *testing.T, f *fleet) {
		neighbour := f.join(client.Config{})
		join := proto.Join{Room: roomOf(neighbour)}
		for _, message := range [][]byte{{}, {wire.UpInput}, {wire.UpInput, 1, 2}, {wire.UpCommand, 0x80}, {wire.UpEventAck}, {0x77, 1}} {
			s := f.open(join)
			s.send(message...)
			t.Logf("sent % x", message)
			s.closes(proto.CodeBadRequest)
		}

		s := f.open(join)
		must(t, s.conn.Write(s.ctx, websocket.MessageText, []byte(`{"leave":`)))
		s.closes(proto.CodeBadRequest)

		s = f.open(join)
		s.send(make([]byte, wire.MaxClientMessage+1)...)
		for s.read() {
		}
		if websocket.CloseStatus(s.err) != websocket.StatusMessageTooBig {
			t.Errorf("an oversized message ended in %v", s.err)
		}

		s = f.open(join)
		for n := range 2000 {
			s.input(uint32(n+1), n+1)
		}
		s.closes(proto.CodeRateLimited)
		f.undisturbed(neighbour)
	})
}

func TestAClientThatStallsInMidFrameIsStillClosed(t *testing.T) {
	onQuietAndBusy(t, cluster.Config{}, func(t *testing.T, f *fleet) {
		sockets := func() float64 { return f.Metric(gateway, "roomtide_connections") }
		others := sockets()
		s := f.open(proto.Join{Game: "dots"})
		s.mute = true
		s.send(0x77)
		s.until(func() bool { return s.reason != nil })
		_, err := s.raw.Write([]byte("\x82\x88masksome"))
		must(t, err)
		f.eventually("the gateway to let go", func() bool { return sockets() == others })
	})
}

func TestAClientThatStopsReadingCatchesUpOrIsClosed(t *testing.T) {
	onQuietAndBusy(t, cluster.Config{Flags: flags{gateway: {"--pong-timeout=9s"}}}, func(t *testing.T, f *fleet) {
		neighbour := f.join(client.Config{})
		join := proto.Join{Room: roomOf(neighbour)}
		sleeper := f.open(join)
		gone := f.open(join)
		stalled := time.Now()

		// Twice what a gateway lets a client leave unacknowledged.
		const bursts, rows = 22, 500
		for range bursts {
			must(t, neighbour.Do(testgame.OpGrow, rows))
		}
		f.echo(neighbour, 1)
		time.Sleep(4*time.Second - time.Since(stalled))
		present := neighbour.Seen().Tick
		sleeper.until(func() bool { return sleeper.keyframes == 2 })
		// The delta that crosses the limit is sent whole.
		if sleeper.tick < present || sleeper.bytes-sleeper.largest > 1<<20 {
			t.Errorf("after %d bytes of backlog came tick %d, when the room was at %d", sleeper.bytes, sleeper.tick, present)
		}
		must(t, sleeper.conn.CloseNow())

		f.await("the gateway to give up", func(s probe.Seen) bool { return !s.Seats[gone.welcome.Player].Connected }, neighbour)
		gone.mute = true
		gone.closes(proto.CodeTimeout)
		f.undisturbed(neighbour)
	})
}

// lossy starts a fleet whose gateway and worker are behind links that can lose bus messages.
func lossy(t *testing.T) (f *fleet, toGateway, toWorker *cluster.NATSProxy) {
	f = startExactly(t, cluster.Config{Matchmakers: 1})
	toGateway, toWorker = cluster.NewNATSProxy(t, f.NATS[0]), cluster.NewNATSProxy(t, f.NATS[0])
	f.Start(worker, "--nats="+toWorker.URL())
	f.Start(gateway, "--nats="+toGateway.URL())
	return f, toGateway, toWorker
}

func TestLostBusMessagesLoseNoEventAndNoSocket(t *testing.T) {
	t.Parallel()
	f, toGateway, toWorker := lossy(t)
	players := f.joinAll(3, nil)
	viewers := append(f.joinAll(2, func(_ int, c *probe.Config) { c.Spectate = true }), players...)
	f.playing(viewers...)

	toGateway.Drop(cluster.Randomly(0.15, 1))
	toWorker.Drop(cluster.Randomly(0.15, 2))
	const each = 30
	for n := range each {
		for _, p := range players {
			must(t, p.Do(testgame.OpEcho, n))
		}
		time.Sleep(2 * probe.Period)
	}
	f.await("every echo", func(s probe.Seen) bool { return len(s.Echoes) >= each*len(players) }, viewers...)
	toGateway.Drop(nil)
	toWorker.Drop(nil)
	if toGateway.Dropped() == 0 || toWorker.Dropped() == 0 {
		t.Fatal("no message was lost")
	}
	f.undisturbed(viewers...)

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
}

func TestJoinsAndLeavesGetThroughALossyBus(t *testing.T) {
	t.Parallel()
	f, toGateway, toWorker := lossy(t)
	host := f.join(client.Config{})
	toGateway.Drop(cluster.Randomly(0.2, 3))
	toWorker.Drop(cluster.Randomly(0.3, 4))
	guests := f.joinAll(9, nil)
	for _, p := range guests {
		must(t, p.Leave(f.patient()))
	}
	// The grace period is a minute, longer than this waits.
	f.await("nine joins and leaves", func(s probe.Seen) bool { return s.Joins == 10 && s.Leaves == 9 }, host)
}

func TestTheLossOfAStreamsLastDeltaIsNoticed(t *testing.T) {
	t.Parallel()
	f, toGateway, _ := lossy(t)
	var dots atomic.Int64
	join := func(onSnapshot func(*client.Snapshot)) *client.Room {
		room, err := client.Join(f.patient(), client.Config{URLs: f.URLs(), Game: "dots", OnSnapshot: onSnapshot})
		must(t, err)
		t.Cleanup(room.Close)
		return room
	}
	join(func(s *client.Snapshot) {
		var n int64
		for range s.Rows("dots") {
			n++
		}
		dots.Store(n)
	})
	leaver := join(nil)
	f.eventually("two dots", func() bool { return dots.Load() == 2 })

	// One dot goes while nothing reaches the gateway, and then the room is at rest.
	toGateway.Drop(func(subject string, _ []byte) bool { return strings.Contains(subject, ".gateway.") })
	go func() { _ = leaver.Leave(t.Context()) }()
	f.eventually("the leave", func() bool { return f.Metric(worker, "roomtide_players") == 1 })
	time.Sleep(400 * time.Millisecond)
	if dots.Load() != 2 {
		t.Fatal("the delta was not lost")
	}
	toGateway.Drop(nil)
	f.eventually("one dot", func() bool { return dots.Load() == 1 })
}

func TestStatePastTheBusPayloadLimitDecodesExactlyOrEndsOnlyItsRoom(t *testing.T) {
	f := start(t, cluster.Config{})
	const rows = 10_000 // two megabytes
	var exact atomic.Int64
	checkPadding := func() func(*client.Snapshot) {
		done := false
		return func(s *client.Snapshot) {
			n := 0
			for _, row := range s.Rows("padding") {
				if done || row.Text("text") != testgame.PaddingText(n) {
					return
				}
				n++
			}
			if done = done || n == rows; n == rows {
				exact.Add(1)
			}
		}
	}
	other := f.join(client.Config{Options: probe.Options(1, 1)})
	p := f.join(client.Config{OnSnapshot: checkPadding()})
	must(t, p.Do(testgame.OpGrow, rows))
	f.eventually("an exact delta", func() bool { return exact.Load() == 1 })
	watcher := f.join(client.Config{Room: roomOf(p), Spectate: true, OnSnapshot: checkPadding()})
	f.eventually("an exact keyframe", func() bool { return exact.Load() == 2 })
	f.undisturbed(p, watcher)

	must(t, p.Do(testgame.OpGrow, 50_000))
	t.Log(f.closed(p, proto.CodeRoomFailed).Message)
	f.closed(watcher, proto.CodeRoomFailed)
	f.undisturbed(other)
}
