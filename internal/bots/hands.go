package bots

import (
	"math"
	"math/rand/v2"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/proto"
)

const (
	// ease is the time in seconds in which a control covers most of the way to its goal.
	ease = 0.2
	// turnRate is the fastest that an angle turns, in radians a second.
	turnRate = 2.5
)

// hands works a game's controls as a person might: it picks a goal for each
// one, eases towards it, holds it for a moment and picks another. Noise instead
// would make snapshots far larger than real play does.
type hands struct {
	random   *rand.Rand
	dt       float64
	layout   *proto.Layout
	controls []control      // indexed like layout.Fields
	commands []proto.Layout // read once, in a game with no controls
}

type control struct {
	value, goal float64 // for an angle or a vector, the rate of turn
	heading     float64
	hold        float64 // seconds until the next goal
}

// Hands returns what fills in one bot's inputs, for any game.
func Hands(seed uint64, tickRate int) func(client.Fields) { return newHands(seed, tickRate).move }

func newHands(seed uint64, tickRate int) *hands {
	return &hands{random: rand.New(rand.NewPCG(seed, rand.Uint64())), dt: 1 / float64(tickRate)}
}

// move fills in one tick's input.
func (h *hands) move(in client.Fields) {
	if h.layout != in.Layout {
		h.layout, h.controls = in.Layout, make([]control, len(in.Layout.Fields))
		for i := range h.controls {
			h.controls[i].heading = h.between(-math.Pi, math.Pi)
		}
	}
	for i := range h.controls {
		c, field := &h.controls[i], &in.Layout.Fields[i]
		if c.hold -= h.dt; c.hold <= 0 {
			h.decide(c, field)
		}
		c.value += (c.goal - c.value) * min(h.dt/ease, 1)
		c.heading += c.value * h.dt
		switch field.Kind {
		case proto.KindLinear:
			field.SetFloat(in.Record, c.value)
		case proto.KindAngle:
			field.SetFloat(in.Record, c.heading)
		case proto.KindVector:
			sin, cos := math.Sincos(c.heading)
			field.SetVector(in.Record, [3]float64{cos * field.Max, sin * field.Max})
		case proto.KindInt, proto.KindEnum, proto.KindBool:
			field.SetInt(in.Record, int64(c.goal))
		}
	}
}

// command makes about one move a second in a game with no controls, so that a
// bot takes its turn in the end. The rules will refuse most.
func (h *hands) command(room *client.Room) {
	if len(h.controls) > 0 || h.random.Float64() > h.dt {
		return
	}
	if h.commands == nil {
		schema, err := proto.ParseSchema(room.Welcome().Schema)
		if err != nil || len(schema.Input.Fields) > 0 {
			return
		}
		h.commands = append([]proto.Layout{}, schema.Commands...)
	}
	if len(h.commands) == 0 {
		return
	}
	// A command that cannot be sent just now is a move not made.
	_ = room.Send(h.commands[h.random.IntN(len(h.commands))].Name, func(out client.Fields) {
		for i := range out.Layout.Fields {
			var c control
			switch field := &out.Layout.Fields[i]; field.Kind {
			case proto.KindLinear:
				field.SetFloat(out.Record, h.between(field.Min, field.Max))
			case proto.KindInt, proto.KindEnum:
				h.decide(&c, field)
				field.SetInt(out.Record, int64(c.goal))
			}
		}
	})
}

func (h *hands) decide(c *control, field *proto.Field) {
	c.hold = h.between(0.4, 1.6)
	switch field.Kind {
	case proto.KindLinear:
		c.goal = h.between(field.Min, field.Max)
	case proto.KindAngle, proto.KindVector:
		c.goal = h.between(-turnRate, turnRate) * h.random.Float64()
	case proto.KindInt:
		c.goal = math.Floor(h.between(field.Min, field.Max+1))
	case proto.KindEnum:
		c.goal = float64(h.random.IntN(len(field.Names)))
	case proto.KindBool:
		// A button is down for a short while, and up for longer.
		if c.goal = 1 - c.goal; c.goal == 1 {
			c.hold /= 4
		} else {
			c.hold *= 2
		}
	}
}

func (h *hands) between(low, high float64) float64 { return low + (high-low)*h.random.Float64() }
