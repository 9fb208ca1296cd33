package codec_test

import (
	"fmt"
	"log"

	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// A dot moves at a steady speed. docs/snapshots.md takes these bytes apart.
func ExampleEncoder() {
	schema := &codec.Schema{Tables: []codec.Table{{Cap: 10, Layout: codec.Layout{
		Name:   "dots",
		Fields: []codec.Field{{Name: "x", Kind: codec.KindLinear, Max: 100, Step: 0.5}},
	}}}}
	if err := schema.Compile(); err != nil {
		log.Fatal(err)
	}
	x := schema.Tables[0].Field("x")
	encoder, decoder, frame := codec.NewEncoder(schema), codec.NewDecoder(schema), schema.NewFrame()
	view := encoder.NewView(1)

	for frame.Tick = 5; frame.Tick <= 7; frame.Tick++ {
		frame.Tables[0].Reset()
		x.SetFloat(frame.Tables[0].Add(proto.Row{ID: 3, Owner: 1}), float64(frame.Tick)+5)
		if err := encoder.Advance(frame, 1); err != nil {
			log.Fatal(err)
		}
		view.Input++
		view.ShowAll(0)
		message, _ := view.Append(nil)

		header, err := decoder.Decode(message)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("tick %d, x %v: % x\n", header.Tick, x.Float(decoder.Frame().Tables[0].Record(0)), message)
	}
	// Output:
	// tick 5, x 10: 01 23 24 01 5b 18 a0
	// tick 6, x 11: 8b c6 00
	// tick 7, x 12: 88 00
}
