package probe

import (
	"iter"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// script feeds an account what a broken fleet might send.
type script struct {
	account
	schema *codec.Schema
}

func newScript(t *testing.T) *script {
	schema, err := codec.ParseSchema(engine.GameOf(testgame.Recorder).Schema())
	if err != nil {
		t.Fatal(err)
	}
	s := &script{account{ledger: new(Ledger)}, schema}
	s.timeline("a")
	return s
}

func (s *script) timeline(name string) {
	s.welcome(proto.Welcome{Room: "r", Player: 1, Seats: 1, Timeline: name})
}

type values = map[string]int64

// show sends a sound room with one player, but for the given values of the room or the seat.
func (s *script) show(tick int64, set values) {
	blank := func(l *codec.Layout) client.Fields { return client.Fields(codec.Bind(l, l.NewRecord())) }
	room, seat := blank(&s.schema.Values), blank(&s.schema.Tables[0].Layout)
	room.SetInt("steps", tick)
	room.SetInt("joins", 1)
	for name, n := range set {
		room.SetInt(name, n)
		seat.SetInt(name, n)
	}
	s.snapshot(proto.Header{Tick: proto.Tick(tick)}, oneSeat{room, seat})
}

type oneSeat struct{ room, seat client.Fields }

func (w oneSeat) Values() client.Fields { return w.room }

func (w oneSeat) Rows(string) iter.Seq2[proto.Row, client.Fields] {
	return func(yield func(proto.Row, client.Fields) bool) { yield(proto.Row{ID: 1, Owner: 1}, w.seat) }
}

func (s *script) counter(n int64) {
	fields := client.Fields(codec.Bind(&s.schema.Events[0], s.schema.Events[0].NewRecord()))
	fields.SetInt("n", n)
	s.event(client.Event{Fields: fields})
}

func TestEachBrokenPromiseIsAFault(t *testing.T) {
	for want, play := range map[string]func(*script){
		"is of tick 4":          func(s *script) { s.show(5, nil); s.show(4, nil) },
		"went back to timeline": func(s *script) { s.timeline("b"); s.timeline("a") },
		"applied twice":         func(s *script) { s.show(1, values{"repeated": 1}) },
		"another dt":            func(s *script) { s.show(1, values{"oddSteps": 1}) },
		"after 2 joins":         func(s *script) { s.show(1, values{"joins": 2}) },
		"another history":       func(s *script) { s.ledger.agrees("r", "a", 8, 1); s.show(8, values{"history": 2}) },
		"counter 1 followed":    func(s *script) { s.counter(1); s.counter(1) },
		"counter 3 followed":    func(s *script) { s.counter(1); s.counter(3) },
		"as player 2":           func(s *script) { s.welcome(proto.Welcome{Room: "r", Player: 2, Timeline: "a"}) },
	} {
		s := newScript(t)
		if play(s); len(s.Faults) != 1 || !strings.Contains(s.Faults[0], want) {
			t.Errorf("got %q, want one fault with %q", s.Faults, want)
		}
	}
}

func TestUndonePlayIsCountedWhetherOrNotTheTickGoesBack(t *testing.T) {
	for _, resumesAt := range []int64{97, 160} {
		s := newScript(t)
		s.show(100, values{"last": 90, "applied": 90})
		s.timeline("b")
		s.show(resumesAt, values{"last": 87, "applied": 87})
		s.show(resumesAt+1, values{"last": 150, "applied": 88, "beforeGap": 87})
		if s.Undone != 3 || s.InputsLost() != 62 || len(s.Faults) > 0 {
			t.Errorf("resuming at tick %d: %+v", resumesAt, s.Seen)
		}
	}
}

func TestUndonePlayIsCountedEvenIfTheTimelineKeepsItsName(t *testing.T) {
	for kept, want := range map[int64]int{90: 0, 87: 3} {
		s := newScript(t)
		s.show(100, values{"last": 90, "applied": 90})
		s.timeline("a")
		s.show(160, values{"last": 150, "applied": kept + 1, "beforeGap": kept})
		if s.Undone != want || len(s.Faults) > 0 {
			t.Errorf("with %d inputs kept: %+v", kept, s.Seen)
		}
	}
}
