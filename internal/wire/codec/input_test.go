package codec_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
)

func TestAnInputCarriesItsNumberAndTheTickOnScreen(t *testing.T) {
	s := everyShape(t)
	message := s.AppendInput(nil, codec.Input{Number: 70_000, Seen: 1234.9991, Record: s.Input.NewRecord()})
	var in codec.Input
	if err := s.DecodeInput(message, &in); err != nil || in.Number != 70_000 || in.Seen != 1235 {
		t.Fatalf("got %+v, %v", in, err)
	}
	if n := testing.AllocsPerRun(10, func() { _ = s.DecodeInput(message, &in) }); n > 0 {
		t.Errorf("decoding allocates %v times", n)
	}
	for _, m := range [][]byte{message, wire.AppendAck(nil, wire.DownCommandAck, 70_000)} {
		if n, err := codec.MessageNumber(m); n != 70_000 || err != nil {
			t.Errorf("the number of %x is %d, %v", m, n, err)
		}
	}
}

func TestAfterADeployOnlyChangedLayoutsAreStale(t *testing.T) {
	old := everyShape(t)
	same := compiled(t, &codec.Schema{
		Input: layout("", everyKind()...), Commands: []codec.Layout{layout("other"), layout("ready")}, Events: []codec.Layout{layout("other"), layout("whistle")},
	})
	rescaled := everyKind()
	rescaled[0].Step = 0.125 // the same number of bits
	changed := compiled(t, &codec.Schema{Input: layout("", rescaled...), Commands: []codec.Layout{layout("ready", rescaled...)}})

	for s, want := range map[*codec.Schema]error{same: nil, changed: codec.ErrStale} {
		var in codec.Input
		var c codec.Command
		var e codec.Event
		for _, err := range []error{
			s.DecodeInput(old.AppendInput(nil, codec.Input{Number: 1, Record: old.Input.NewRecord()}), &in),
			s.DecodeCommand(old.AppendCommand(nil, codec.Command{Number: 2}), &c),
			s.DecodeEvent(codec.AppendEvent(nil, 3, old.AppendEventBody(nil, codec.Event{Tick: 9})), &e),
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
		field codec.Field
		bits  []byte
	}{
		{"out of range", integer("f", 0, 200), []byte{201}},
		{"ends too soon", integer("f", 0, 200), nil},
		{"goes on after its end", integer("f", 0, 200), []byte{1, 0}},
		{"goes on after its end", integer("f", 0, 1), []byte{1}},
		{"vector is too long", codec.Field{Name: "f", Kind: codec.KindVector, Max: 1, Bits: 8}, []byte{254, 254}},
		{"control character", codec.Field{Name: "f", Kind: codec.KindString, Cap: 200}, []byte{1, '\n'}},
		{"invalid UTF-8", codec.Field{Name: "f", Kind: codec.KindString, Cap: 200}, []byte{1, 0xff}},
		{"out of range", codec.Field{Name: "f", Kind: codec.KindString, Cap: 200}, []byte{255}},
	} {
		s := compiled(t, &codec.Schema{Input: layout("", c.field)})
		const headerBytes = 7
		header := s.AppendInput(nil, codec.Input{Record: s.Input.NewRecord()})[:headerBytes]
		wantError(t, s.DecodeInput(slices.Concat(header, c.bits), new(codec.Input)), c.want)
	}
}
