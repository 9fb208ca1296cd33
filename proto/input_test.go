package proto_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/roomtide/roomtide/proto"
)

func TestAnInputCarriesItsNumberAndTheTickOnScreen(t *testing.T) {
	s := everyShape(t)
	message := s.AppendInput(nil, proto.Input{Number: 70_000, Seen: 1234.9991, Record: s.Input.NewRecord()})
	var in proto.Input
	if err := s.DecodeInput(message, &in); err != nil || in.Number != 70_000 || in.Seen != 1235 {
		t.Fatalf("got %+v, %v", in, err)
	}
	if n := testing.AllocsPerRun(10, func() { _ = s.DecodeInput(message, &in) }); n > 0 {
		t.Errorf("decoding allocates %v times", n)
	}
	for _, m := range [][]byte{message, proto.AppendAck(nil, proto.DownCommandAck, 70_000)} {
		if n, err := proto.MessageNumber(m); n != 70_000 || err != nil {
			t.Errorf("the number of %x is %d, %v", m, n, err)
		}
	}
}

func TestAfterADeployOnlyChangedLayoutsAreStale(t *testing.T) {
	old := everyShape(t)
	same := compiled(t, &proto.Schema{
		Input: layout("", everyKind()...), Commands: []proto.Layout{layout("other"), layout("ready")}, Events: []proto.Layout{layout("other"), layout("whistle")},
	})
	rescaled := everyKind()
	rescaled[0].Step = 0.125 // the same number of bits
	changed := compiled(t, &proto.Schema{Input: layout("", rescaled...), Commands: []proto.Layout{layout("ready", rescaled...)}})

	for s, want := range map[*proto.Schema]error{same: nil, changed: proto.ErrStale} {
		var in proto.Input
		var c proto.Command
		var e proto.Event
		for _, err := range []error{
			s.DecodeInput(old.AppendInput(nil, proto.Input{Number: 1, Record: old.Input.NewRecord()}), &in),
			s.DecodeCommand(old.AppendCommand(nil, proto.Command{Number: 2}), &c),
			s.DecodeEvent(proto.AppendEvent(nil, 3, old.AppendEventBody(nil, proto.Event{Tick: 9})), &e),
		} {
			if !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
		if in.Number != 1 || c.Number != 2 || e.Number != 3 || want == nil && (c.Type != 1 || e.Type != 1 || e.Tick != 9) {
			t.Errorf("got %+v, %+v and %+v", in, c, e)
		}
	}
}

func TestAnInputThatNoQuantizerMakesIsRefused(t *testing.T) {
	for _, c := range []struct {
		want  string
		field proto.Field
		bits  []byte
	}{
		{"out of range", integer("f", 0, 200), []byte{201}},
		{"ends too soon", integer("f", 0, 200), nil},
		{"goes on after its end", integer("f", 0, 200), []byte{1, 0}},
		{"goes on after its end", integer("f", 0, 1), []byte{1}},
		{"vector is too long", proto.Field{Name: "f", Kind: proto.KindVector, Max: 1, Bits: 8}, []byte{254, 254}},
		{"control character", proto.Field{Name: "f", Kind: proto.KindString, Cap: 200}, []byte{1, '\n'}},
		{"invalid UTF-8", proto.Field{Name: "f", Kind: proto.KindString, Cap: 200}, []byte{1, 0xff}},
		{"out of range", proto.Field{Name: "f", Kind: proto.KindString, Cap: 200}, []byte{255}},
	} {
		s := compiled(t, &proto.Schema{Input: layout("", c.field)})
		const headerBytes = 7
		header := s.AppendInput(nil, proto.Input{Record: s.Input.NewRecord()})[:headerBytes]
		wantError(t, s.DecodeInput(slices.Concat(header, c.bits), new(proto.Input)), c.want)
	}
}
