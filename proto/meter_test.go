package proto_test

import (
	"testing"

	"github.com/roomtide/roomtide/proto"
)

func TestTheMeterChargesTheFieldThatChanged(t *testing.T) {
	s := &proto.Schema{Tables: []proto.Table{{Cap: 1, Layout: proto.Layout{Name: "rows", Fields: []proto.Field{
		{Name: "x", Kind: proto.KindLinear, Max: 1000, Step: 1}, {Name: "word", Kind: proto.KindString, Cap: 64},
	}}}}}
	if err := s.Compile(); err != nil {
		t.Fatal(err)
	}
	x, word := &s.Tables[0].Fields[0], &s.Tables[0].Fields[1]
	encoder, decoder, frame := proto.NewEncoder(s), proto.NewDecoder(s), s.NewFrame()
	view, record, bits := encoder.NewView(0), frame.Tables[0].Add(proto.Row{ID: 1}), map[*proto.Field]int{}
	decoder.Meter(func(f *proto.Field, n int) { bits[f] += n })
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
