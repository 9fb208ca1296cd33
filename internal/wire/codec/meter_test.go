package codec_test

import (
	"testing"

	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

func TestTheMeterChargesTheFieldThatChanged(t *testing.T) {
	s := &codec.Schema{Tables: []codec.Table{{Cap: 1, Layout: codec.Layout{Name: "rows", Fields: []codec.Field{
		{Name: "x", Kind: codec.KindLinear, Max: 1000, Step: 1}, {Name: "word", Kind: codec.KindString, Cap: 64},
	}}}}}
	if err := s.Compile(); err != nil {
		t.Fatal(err)
	}
	x, word := &s.Tables[0].Fields[0], &s.Tables[0].Fields[1]
	encoder, decoder, frame := codec.NewEncoder(s), codec.NewDecoder(s), s.NewFrame()
	view, record, bits := encoder.NewView(0), frame.Tables[0].Add(proto.Row{ID: 1}), map[*codec.Field]int{}
	decoder.Meter(func(f *codec.Field, n int) { bits[f] += n })
	send := func() int {
		clear(bits)
		frame.Tick++
		if err := encoder.Advance(frame, 1); err != nil {
			t.Fatal(err)
		}
		view.ShowAll(0)
		message, _ := view.Append(nil)
		if _, err := decoder.Decode(message); err != nil {
			t.Fatal(err)
		}
		return 8 * len(message)
	}
	send()
	word.SetText(record, "ten bytes!")
	if all := send(); bits[x] != 1 || bits[word] < 80 || bits[x]+bits[word] >= all {
		t.Errorf("a new word: x took %d bits and word %d, of %d", bits[x], bits[word], all)
	}
	x.SetFloat(record, 400)
	if send(); bits[x] < 10 || bits[word] != 1 {
		t.Errorf("a jump: x took %d bits and word %d", bits[x], bits[word])
	}
}
