package scenarios

import (
	"net"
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

// A poller reads binary frames itself, and hands text and a socket's end to a goroutine.
func TestASocketCarriesTextBetweenInputsAndItsEndIsNoticed(t *testing.T) {
	onQuietAndBusy(t, cluster.Config{}, func(t *testing.T, f *fleet) {
		witness := f.Join(client.Config{})
		room, err := client.Join(f.Patient(), client.Config{URLs: f.URLs(), Room: witness.RoomID(), Spectate: true})
		must(t, err)
		defer room.Close()
		plays := func() {
			must(t, room.Become(f.Patient(), proto.RolePlayer))
			var n int64
			f.Await("an input", func(s probe.Seen) bool {
				n++
				room.Input(func(in client.Fields) { in.SetInt("n", n) })
				return s.Seats[room.Welcome().Player].Last > 0
			}, witness)
		}
		plays()
		must(t, room.Become(f.Patient(), proto.RoleSpectator))
		plays()
		room.Close()
		f.Await("the room to notice", func(s probe.Seen) bool { return !s.Seats[room.Welcome().Player].Connected }, witness)
		must(t, witness.Leave(f.Patient()))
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

func TestIdleConnectionsFromOneAddressAreCountedAtAccept(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Flags: flags{gateway: {"--max-per-address=50"}}})
	g, playing := f.Running(gateway)[0], f.Join(client.Config{})
	idle := sized(500, 9000)
	for range idle {
		conn, err := net.Dial("tcp", g.Addr)
		must(t, err)
		defer conn.Close()
	}
	f.Eventually("all but 100 to be closed", func() bool { return g.Metric("roomtide_http_connections_shed_total") >= float64(idle-100) })
	f.Undisturbed(playing, f.Join(client.Config{}))
}
