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
		neighbour := f.Join(client.Config{})
		for _, role := range []proto.Role{proto.RolePlayer, proto.RoleSpectator} {
			s := f.Open(proto.Join{Room: neighbour.RoomID(), Role: role})
			const ticks = 45
			for first := s.Tick; s.Tick < first+ticks; {
				s.Send(wire.UpResync)
				s.Send(wire.UpResync)
				last := s.Tick
				s.Until(func() bool { return s.Tick > last })
			}
			if s.Keyframes < 2 || s.Keyframes > ticks/3 {
				t.Errorf("a %s that asked twice a tick got %d keyframes in %d ticks", role, s.Keyframes, ticks)
			}
			_ = s.Conn.CloseNow()
		}
		f.Undisturbed(neighbour)
		if n := neighbour.Seen().Keyframes; n != 1 {
			t.Errorf("its neighbour got %d keyframes", n)
		}
	})
}

func TestBadMessagesHurtOnlyTheirSender(t *testing.T) {
	onQuietAndBusy(t, cluster.Config{}, func(t *testing.T, f *fleet) {
		neighbour := f.Join(client.Config{})
		join := proto.Join{Room: neighbour.RoomID()}
		for _, message := range [][]byte{{}, {wire.UpInput}, {wire.UpInput, 1, 2}, {wire.UpCommand, 0x80}, {wire.UpEventAck}, {0x77, 1}} {
			s := f.Open(join)
			s.Send(message...)
			t.Logf("sent % x", message)
			s.Closes(proto.CodeBadRequest)
		}

		s := f.Open(join)
		must(t, s.Conn.Write(t.Context(), websocket.MessageText, []byte(`{"leave":`)))
		s.Closes(proto.CodeBadRequest)

		s = f.Open(join)
		s.Send(make([]byte, wire.MaxClientMessage+1)...)
		for s.Read() {
		}
		if websocket.CloseStatus(s.Err) != websocket.StatusMessageTooBig {
			t.Errorf("an oversized message ended in %v", s.Err)
		}

		s = f.Open(join)
		for n := range 2000 {
			s.Input(uint32(n+1), n+1)
		}
		s.Closes(proto.CodeRateLimited)
		f.Undisturbed(neighbour)
	})
}

func TestAClientThatStallsInMidFrameIsStillClosed(t *testing.T) {
	onQuietAndBusy(t, cluster.Config{}, func(t *testing.T, f *fleet) {
		sockets := func() float64 { return f.Metric(gateway, "roomtide_connections") }
		others := sockets()
		s := f.Open(proto.Join{Game: "dots"})
		s.Mute = true
		s.Send(0x77)
		s.Until(func() bool { return s.Reason != nil })
		_, err := s.Raw.Write([]byte("\x82\x88masksome"))
		must(t, err)
		f.Eventually("the gateway to let go", func() bool { return sockets() == others })
	})
}

func TestAClientThatStopsReadingCatchesUpOrIsClosed(t *testing.T) {
	onQuietAndBusy(t, cluster.Config{Flags: flags{gateway: {"--pong-timeout=9s"}}}, func(t *testing.T, f *fleet) {
		neighbour := f.Join(client.Config{})
		join := proto.Join{Room: neighbour.RoomID()}
		sleeper := f.Open(join)
		gone := f.Open(join)
		stalled := time.Now()

		// Twice what a gateway lets a client leave unacknowledged.
		const bursts, rows = 22, 500
		for range bursts {
			must(t, neighbour.Do(testgame.OpGrow, rows))
		}
		f.Echo(neighbour, 1)
		time.Sleep(4*time.Second - time.Since(stalled))
		present := neighbour.Seen().Tick
		sleeper.Until(func() bool { return sleeper.Keyframes == 2 })
		// The delta that crosses the limit is sent whole.
		if sleeper.Tick < present || sleeper.Bytes-sleeper.Largest > 1<<20 {
			t.Errorf("after %d bytes of backlog came tick %d, when the room was at %d", sleeper.Bytes, sleeper.Tick, present)
		}
		must(t, sleeper.Conn.CloseNow())

		f.Await("the gateway to give up", func(s probe.Seen) bool { return !s.Seats[gone.Welcome.Player].Connected }, neighbour)
		gone.Mute = true
		gone.Closes(proto.CodeTimeout)
		f.Undisturbed(neighbour)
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
	players := f.JoinAll(3, nil)
	viewers := append(f.JoinAll(2, func(_ int, c *probe.Config) { c.Spectate = true }), players...)
	f.Playing(viewers...)

	toGateway.Drop(cluster.Randomly(0.15, 1))
	toWorker.Drop(cluster.Randomly(0.15, 2))
	const each = 30
	for n := range each {
		for _, p := range players {
			must(t, p.Do(testgame.OpEcho, n))
		}
		time.Sleep(2 * probe.Period)
	}
	f.Await("every echo", func(s probe.Seen) bool { return len(s.Echoes) >= each*len(players) }, viewers...)
	toGateway.Drop(nil)
	toWorker.Drop(nil)
	if toGateway.Dropped() == 0 || toWorker.Dropped() == 0 {
		t.Fatal("no message was lost")
	}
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
}

func TestJoinsAndLeavesGetThroughALossyBus(t *testing.T) {
	t.Parallel()
	f, toGateway, toWorker := lossy(t)
	host := f.Join(client.Config{})
	toGateway.Drop(cluster.Randomly(0.2, 3))
	toWorker.Drop(cluster.Randomly(0.3, 4))
	guests := f.JoinAll(9, nil)
	for _, p := range guests {
		must(t, p.Leave(f.Patient()))
	}
	// The grace period is a minute, longer than this waits.
	f.Await("nine joins and leaves", func(s probe.Seen) bool { return s.Joins == 10 && s.Leaves == 9 }, host)
}

func TestTheLossOfAStreamsLastDeltaIsNoticed(t *testing.T) {
	t.Parallel()
	f, toGateway, _ := lossy(t)
	var dots atomic.Int64
	join := func(onSnapshot func(*client.Snapshot)) *client.Room {
		room, err := client.Join(f.Patient(), client.Config{URLs: f.URLs(), Game: "dots", OnSnapshot: onSnapshot})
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
	f.Eventually("two dots", func() bool { return dots.Load() == 2 })

	// One dot goes while nothing reaches the gateway, and then the room is at rest.
	toGateway.Drop(func(subject string, _ []byte) bool { return strings.Contains(subject, ".gateway.") })
	go func() { _ = leaver.Leave(t.Context()) }()
	f.Eventually("the leave", func() bool { return f.Metric(worker, "roomtide_players") == 1 })
	time.Sleep(400 * time.Millisecond)
	if dots.Load() != 2 {
		t.Fatal("the delta was not lost")
	}
	toGateway.Drop(nil)
	f.Eventually("one dot", func() bool { return dots.Load() == 1 })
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
	other := f.Join(client.Config{Options: probe.Options(1, 1)})
	p := f.Join(client.Config{OnSnapshot: checkPadding()})
	must(t, p.Do(testgame.OpGrow, rows))
	f.Eventually("an exact delta", func() bool { return exact.Load() == 1 })
	watcher := f.Join(client.Config{Room: p.RoomID(), Spectate: true, OnSnapshot: checkPadding()})
	f.Eventually("an exact keyframe", func() bool { return exact.Load() == 2 })
	f.Undisturbed(p, watcher)

	must(t, p.Do(testgame.OpGrow, 50_000))
	t.Log(f.Closed(p, proto.CodeRoomFailed).Message)
	f.Closed(watcher, proto.CodeRoomFailed)
	f.Undisturbed(other)
}
