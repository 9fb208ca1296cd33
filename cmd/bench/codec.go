package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"sort"

	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

type codecCommand struct {
	Trace string `arg:"" help:"A CSV file with the columns tick, id, x, y, z, yaw and pitch, in metres and radians. An id that is absent from a tick is out of view."`
	JSON  bool   `help:"Print one JSON object."`
}

type codecResult struct {
	BytesPerEntityTick float64 `json:"bytes_per_entity_tick"`
	// Mismatches counts the bodies, tick by tick, that did not decode to their quantized input.
	Mismatches  int `json:"mismatches"`
	Bytes       int `json:"bytes"`
	EntityTicks int `json:"entity_ticks"`
	Entities    int `json:"entities"`
	Ticks       int `json:"ticks"`
	// OutOfRange counts the values that the quantizer saturated, or took as zero.
	OutOfRange int `json:"out_of_range"`
}

func (c *codecCommand) Run(ctx context.Context, out io.Writer) error {
	trace, err := openTrace(ctx, c.Trace)
	if err != nil {
		return err
	}
	r, err := measureCodec(ctx, trace)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Trace, err)
	}
	if c.JSON {
		err = json.NewEncoder(out).Encode(r)
	} else {
		_, err = fmt.Fprintf(out, "%.3f bytes per body per tick, headers and the keyframe included\n"+
			"%d bytes for %d bodies over %d ticks (%d samples)\n%d mismatches, %d values out of range\n",
			r.BytesPerEntityTick, r.Bytes, r.Entities, r.Ticks, r.EntityTicks, r.Mismatches, r.OutOfRange)
	}
	if err == nil && r.Mismatches > 0 {
		err = fmt.Errorf("%d samples did not decode to their quantized input", r.Mismatches)
	}
	return err
}

// traceSchema has a 16-bit field for each value of a sample, in the same order.
func traceSchema(bodies int) (*codec.Schema, error) {
	s := &codec.Schema{Tables: []codec.Table{{Cap: bodies, Layout: codec.Layout{Name: "bodies", Fields: []codec.Field{
		{Name: "x", Kind: codec.KindLinear, Min: -128, Max: 128, Bits: 16},
		{Name: "y", Kind: codec.KindLinear, Min: -128, Max: 128, Bits: 16},
		{Name: "z", Kind: codec.KindLinear, Min: -30, Max: 30, Bits: 16},
		{Name: "yaw", Kind: codec.KindAngle, Bits: 16},
		{Name: "pitch", Kind: codec.KindAngle, Bits: 16},
	}}}}}
	return s, s.Compile()
}

// measureCodec sends a trace to one player, a snapshot for each of its ticks.
func measureCodec(ctx context.Context, trace *trace) (codecResult, error) {
	r := codecResult{Entities: trace.bodies, Ticks: len(trace.ticks)}
	schema, err := traceSchema(trace.mostAtOnce())
	if err != nil {
		return r, err
	}
	encoder, decoder := codec.NewEncoder(schema), codec.NewDecoder(schema)
	view, frame, fields := encoder.NewView(1), schema.NewFrame(), schema.Tables[0].Fields
	link, interval := rand.New(rand.NewPCG(1, 1)), trace.interval()
	var message []byte
	for _, samples := range trace.ticks {
		if err := ctx.Err(); err != nil {
			return r, err
		}
		frame.Tick = proto.Tick(samples[0].tick)
		frame.Tables[0].Reset()
		for _, s := range samples {
			record := frame.Tables[0].Add(proto.Row{ID: s.id, Owner: proto.PlayerID(s.id)})
			for i, x := range s.values {
				fields[i].SetFloat(record, x)
				if !inRange(&fields[i], x) {
					r.OutOfRange++
				}
			}
		}
		if err := encoder.Advance(frame, interval); err != nil {
			return r, err
		}
		// The header of a player who sends an input every tick over a jittery link:
		// the lead varies by half a tick, and one input in twenty comes late.
		view.Input, view.Lead = uint32(frame.Tick)-uint32(link.IntN(20)/19), 0.25+link.Float64()/2
		view.ShowAll(0)
		view.Wake()
		message, _ = view.Append(message[:0])
		if _, err := decoder.Decode(message); err != nil {
			return r, fmt.Errorf("tick %d: %w", samples[0].tick, err)
		}
		r.Bytes += len(message)
		r.EntityTicks += len(samples)
		r.Mismatches += countMismatches(fields, &decoder.Frame().Tables[0], samples)
	}
	r.BytesPerEntityTick = float64(r.Bytes) / float64(r.EntityTicks)
	return r, nil
}

func inRange(f *codec.Field, x float64) bool {
	if f.Kind == codec.KindAngle {
		return !math.IsNaN(x) && !math.IsInf(x, 0)
	}
	return x >= f.Min-f.Step/2 && x <= f.Max+f.Step/2
}

// countMismatches counts the samples that were decoded wrongly or not at all,
// and the rows that should not be there.
func countMismatches(fields []codec.Field, got *codec.Rows, want []sample) int {
	wrong, extra := 0, got.Len()
	for _, s := range want {
		i, right := sort.Find(got.Len(), func(i int) int { return cmp.Compare(s.id, got.Row(i).ID) })
		if right {
			extra--
			for j, x := range s.values {
				right = right && fields[j].Float(got.Record(i)) == fields[j].Round(x)
			}
		}
		if !right {
			wrong++
		}
	}
	return wrong + extra
}
