package client

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

func stepped(t *testing.T, test func(*testing.T, *fake)) {
	synctest.Test(t, func(t *testing.T) { test(t, newFake(t)) })
}

func same(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Fatalf("got %s, want %s", text, want)
	}
}

// transcript describes what the client has sent since the last call.
func (s *socket) transcript() (lines []string) {
	synctest.Wait()
	for len(s.received) > 0 {
		message := <-s.received
		number, _ := codec.MessageNumber(message)
		switch message[0] {
		case wire.UpInput:
			lines = append(lines, fmt.Sprint("input:", number))
		case wire.UpEventAck:
			lines = append(lines, fmt.Sprint("ack:", number))
		case wire.UpPong:
			lines = append(lines, fmt.Sprint("pong:", message[1]))
		case wire.UpResync:
			lines = append(lines, "resync")
		case wire.UpCommand:
			var c codec.Command
			must(s.t, s.schema.DecodeCommand(message, &c))
			lines = append(lines, fmt.Sprintf("command:%d=%d", number, s.schema.Commands[0].Fields[0].Int(c.Record)))
		default:
			lines = append(lines, string(message))
		}
	}
	return lines
}

func say(room *Room, n int64) error { return room.Send("say", func(f Fields) { f.SetInt("n", n) }) }

func TestASilentLinkIsLeftWithinThreeSecondsAndTheSeatResumedElsewhere(t *testing.T) {
	stepped(t, func(t *testing.T, f *fake) {
		var states []State
		_, s := f.join(Config{URLs: []string{"http://a", "http://b"}, OnStatus: func(s Status) { states = append(states, s.State) }})
		for range 3 {
			time.Sleep(2500 * time.Millisecond)
			s.send(wire.DownPing, 7, 0)
		}
		same(t, s.transcript(), "[pong:7 pong:7 pong:7]")
		silentSince := time.Now()
		next := (<-f.sockets).welcome(proto.Welcome{})
		if waited := next.at.Sub(silentSince); waited < deadAfter || waited > 3*time.Second {
			t.Fatalf("reconnected after %v", waited)
		}
		same(t, []any{next.host, next.join.Token, next.join.Room, next.join.Resume}, "[b token r true]")
		next.text(wire.ServerMessage{Status: &wire.Status{State: wire.RoomWaiting}})
		next.text(wire.ServerMessage{Status: &wire.Status{State: "from a later release"}})
		synctest.Wait()
		same(t, states, "[live reconnecting live waiting]")
	})
}

func TestAFinalCloseStopsTheRetries(t *testing.T) {
	for _, code := range []proto.Code{proto.CodeKicked, proto.CodeReplaced, proto.CodeRoomEnded, proto.CodeSeatLost, "unheard_of"} {
		stepped(t, func(t *testing.T, f *fake) {
			room, s := f.join(Config{})
			s.refuse(code)
			time.Sleep(time.Minute)
			var refusal *proto.Error
			if status := room.Status(); status.State != Closed || !errors.As(status.Err, &refusal) || refusal.Code != code || len(f.sockets) > 0 {
				t.Fatalf("after %s: %v, and %d new sockets", code, status, len(f.sockets))
			}
			same(t, say(room, 1), ErrClosed.Error())
		})
	}
}

func TestADrainIsFollowedAtOnceAndRefusalsByGrowingJitteredDelays(t *testing.T) {
	stepped(t, func(t *testing.T, f *fake) {
		_, s := f.join(Config{})
		delays := map[time.Duration]bool{}
		for i := range 20 {
			s.refuse(proto.CodeDraining)
			next := <-f.sockets
			delay := next.at.Sub(s.at)
			if i == 0 && delay > 0 || i > 0 && delay == 0 || i > 8 && delay < time.Second || delay > lastDelay || delays[delay] {
				t.Fatalf("attempt %d came after %v; earlier: %v", i, delay, delays)
			}
			delays[delay], s = true, next
		}
	})
}

func TestJoinNamesWhatKeptItOut(t *testing.T) {
	stepped(t, func(t *testing.T, f *fake) {
		go func() {
			for s := range f.sockets {
				s.refuse(proto.CodeFleetFull)
			}
		}()
		defer close(f.sockets)
		for url, want := range map[string]string{"http://a": "fleet_full", "http://stranger": "404 Not Found", "a:80": "not a gateway's URL"} {
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
			if _, err := Join(ctx, f.config(Config{URLs: []string{url}})); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", url, err, want)
			}
			cancel()
		}
	})
}

func TestABadSnapshotCostsOneResync(t *testing.T) {
	stepped(t, func(t *testing.T, f *fake) {
		var seen []any
		_, s := f.join(Config{
			OnDecodeError: func(error) { seen = append(seen, "error") },
			OnSnapshot: func(s *Snapshot) {
				for _, dot := range s.Rows("dots") {
					seen = append(seen, dot.Float("x"))
				}
			},
		})
		s.send(s.snapshot()...)
		s.send(s.snapshot()...)
		s.send(wire.DownKeyframe)
		s.send(s.snapshot()...)
		s.send(0x7f, 1, 2, 3) // a message from a later release
		s.view.Reset()
		s.send(s.snapshot()...)
		s.send(s.snapshot()...)
		same(t, s.transcript(), "[resync]")
		same(t, seen, "[1 2 error 4 5]")
	})
}

func TestEventsArriveOnceInOrderWithinATimeline(t *testing.T) {
	stepped(t, func(t *testing.T, f *fake) {
		var seen []int64
		_, s := f.join(Config{OnEvent: func(e Event) { seen = append(seen, e.Int("n")) }})
		for _, n := range []uint32{1, 3, 2, 2} {
			s.event(n)
		}
		time.Sleep(ackEvery)
		same(t, s.transcript(), "[ack:1 ack:2]")
		s.welcome(proto.Welcome{Event: 1})
		s.event(2)
		s.event(3)
		s.welcome(proto.Welcome{Event: 1, Timeline: "after a crash"})
		s.event(2)
		time.Sleep(ackEvery)
		same(t, s.transcript(), "[ack:2]")
		same(t, seen, "[1 2 3 2]")
	})
}

func TestCommandsAreResentAndRenumberedUntilAcknowledged(t *testing.T) {
	stepped(t, func(t *testing.T, f *fake) {
		room, s := f.join(Config{})
		for n := range int64(3) {
			must(t, say(room, 10+n))
		}
		same(t, s.transcript(), "[command:1=10 command:2=11 command:3=12]")
		s.send(wire.DownCommandAck, 1)
		time.Sleep(time.Second)
		s.send(s.snapshot()...)
		same(t, s.transcript(), "[command:2=11 command:3=12]")
		s.welcome(proto.Welcome{Command: 2})
		same(t, s.transcript(), "[command:3=12]")
		s.welcome(proto.Welcome{Command: 0, Timeline: "after a crash"})
		same(t, s.transcript(), "[command:1=12]")

		same(t, room.Send("shout", nil), `dots has no command "shout"`)
		for range maxCommands - 1 {
			must(t, say(room, 0))
		}
		same(t, say(room, 0), "1024 commands are waiting for the room")
		same(t, len(s.transcript()), fmt.Sprint(commandWindow-1))
	})
}

func TestABurstOfCommandsLeavesAtOnceAndIsResentAFewAtATime(t *testing.T) {
	stepped(t, func(t *testing.T, f *fake) {
		room, s := f.join(Config{})
		for range 61 {
			must(t, say(room, 0))
		}
		same(t, len(s.transcript()), "61")
		time.Sleep(time.Second)
		s.send(s.snapshot()...)
		same(t, len(s.transcript()), "16")
		s.send(wire.DownCommandAck, 16)
		same(t, len(s.transcript()), "45")
	})
}

func TestLargeCommandsLeaveAFewAtATime(t *testing.T) {
	stepped(t, func(t *testing.T, f *fake) {
		f.schema.Commands[0].Fields = []codec.Field{{Name: "text", Kind: codec.KindString, Cap: 400}}
		must(t, f.schema.Compile())
		room, s := f.join(Config{})
		for range 61 {
			must(t, room.Send("say", func(f Fields) { f.SetText("text", strings.Repeat("x", 400)) }))
		}
		synctest.Wait()
		same(t, len(s.received), "16")
	})
}

func TestOnlyFreshUnappliedInputsAreResentOnANewSocket(t *testing.T) {
	stepped(t, func(t *testing.T, f *fake) {
		room, s := f.join(Config{})
		press := func(Fields) {}
		room.Input(press)
		room.Input(press)
		time.Sleep(time.Second)
		room.Input(press)
		same(t, s.transcript(), "[input:1 input:2 input:3]")
		s.refuse(proto.CodeDraining)
		s = <-f.sockets
		room.Input(press)
		s.welcome(proto.Welcome{Input: 1})
		same(t, s.transcript(), "[input:3 input:4]")
		s.welcome(proto.Welcome{Input: 9})
		synctest.Wait()
		room.Input(press)
		same(t, s.transcript(), "[input:10]")
	})
}

func TestLeaveReconnectsToGiveTheSeatUp(t *testing.T) {
	stepped(t, func(t *testing.T, f *fake) {
		room, s := f.join(Config{})
		_ = s.conn.CloseNow()
		left := make(chan error)
		go func() { left <- room.Leave(t.Context()) }()
		s = (<-f.sockets).welcome(proto.Welcome{})
		same(t, s.transcript(), `[{"leave":{}}]`)
		s.refuse(proto.CodeLeft)
		must(t, <-left)
	})
}

func TestAWarmSnapshotAndInputAllocateNothing(t *testing.T) {
	rows := 0
	room, s := newFake(t).join(Config{OnSnapshot: func(s *Snapshot) {
		for range s.Rows("dots") {
			rows++
		}
	}})
	// With the reader gone, the test can stand in for it.
	room.Close()
	var messages [][]byte
	for range 300 {
		messages = append(messages, s.snapshot())
	}
	step := func() {
		must(t, room.handleBinary(nil, messages[0]))
		room.Input(func(f Fields) { f.SetInt("n", 1) })
		messages = messages[1:]
	}
	for range 100 {
		step()
	}
	same(t, testing.AllocsPerRun(199, step), "0")
	same(t, rows, "300")
}
