package main

import (
	"context"
	"io"
	"math"
	"os"

	"github.com/roomtide/roomtide/cmd/bench/internal/compare"
)

type compareCommand struct {
	compare.Config `embed:""`
	Trace          string `type:"existingfile" help:"A recorded match, as for codec. Without one, bytes are not compared."`
}

func (c *compareCommand) Run(ctx context.Context, out io.Writer) error {
	if c.Trace != "" {
		trace, err := openTrace(ctx, c.Trace)
		if err != nil {
			return err
		}
		c.Motion = quantizeMotion(trace)
	}
	return compare.Run(ctx, c.Config, out, os.Stderr)
}

// quantizeMotion puts a trace on the 16-bit scales of the codec benchmark. A body that is out of view stays where it was.
func quantizeMotion(t *trace) (motion [][][5]uint16) {
	linear := func(x, reach float64) uint16 { return uint16(math.Round(min(max((x+reach)/(2*reach), 0), 1) * 65535)) }
	angle := func(x float64) uint16 { return uint16(int64(math.Round(x / (2 * math.Pi) * 65536))) }
	const mostBodies = 64
	bodies := make([][5]uint16, min(t.bodies, mostBodies))
	for _, tick := range t.ticks {
		for _, s := range tick {
			if v := s.values; int(s.id) <= len(bodies) {
				bodies[s.id-1] = [5]uint16{linear(v[0], 128), linear(v[1], 128), linear(v[2], 30), angle(v[3]), angle(v[4])}
			}
		}
		motion = append(motion, append([][5]uint16(nil), bodies...))
	}
	return motion
}
