package bots

import (
	"math"
	"math/rand/v2"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/wire/codec"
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
	layout   *codec.Layout
	controls []control      // indexed like layout.Fields
	commands []codec.Layout // read once, in a game with no controls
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
	layout, record := codec.Fields(in).Parts()
	if h.layout != layout {
		h.layout, h.controls = layout, make([]control, len(layout.Fields))
		for i := range h.controls {
			h.controls[i].heading = h.between(-math.Pi, math.Pi)
		}
	}
	for i := range h.controls {
		c, field := &h.controls[i], &layout.Fields[i]
		if c.hold -= h.dt; c.hold <= 0 {
			h.decide(c, field)
		}
		c.value += (c.goal - c.value) * min(h.dt/ease, 1)
		c.heading += c.value * h.dt
		switch field.Kind {
		case codec.KindLinear:
			field.SetFloat(record, c.value)
		case codec.KindAngle:
			field.SetFloat(record, c.heading)
		case codec.KindVector:
			sin, cos := math.Sincos(c.heading)
			field.SetVector(record, [3]float64{cos * field.Max, sin * field.Max})
		case codec.KindInt, codec.KindEnum, codec.KindBool:
			field.SetInt(record, int64(c.goal))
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
		schema, err := codec.ParseSchema(room.Welcome().Schema)
		if err != nil || len(schema.Input.Fields) > 0 {
			return
		}
		h.commands = append([]codec.Layout{}, schema.Commands...)
	}
	if len(h.commands) == 0 {
		return
	}
	// A command that cannot be sent just now is a move not made.
	_ = room.Send(h.commands[h.random.IntN(len(h.commands))].Name, func(out client.Fields) {
		layout, record := codec.Fields(out).Parts()
		for i := range layout.Fields {
			var c control
			switch field := &layout.Fields[i]; field.Kind {
			case codec.KindLinear:
				field.SetFloat(record, h.between(field.Min, field.Max))
			case codec.KindInt, codec.KindEnum:
				h.decide(&c, field)
				field.SetInt(record, int64(c.goal))
			}
		}
	})
}

func (h *hands) decide(c *control, field *codec.Field) {
	c.hold = h.between(0.4, 1.6)
	switch field.Kind {
	case codec.KindLinear:
		c.goal = h.between(field.Min, field.Max)
	case codec.KindAngle, codec.KindVector:
		c.goal = h.between(-turnRate, turnRate) * h.random.Float64()
	case codec.KindInt:
		c.goal = math.Floor(h.between(field.Min, field.Max+1))
	case codec.KindEnum:
		c.goal = float64(h.random.IntN(len(field.Names)))
	case codec.KindBool:
		// A button is down for a short while, and up for longer.
		if c.goal = 1 - c.goal; c.goal == 1 {
			c.hold /= 4
		} else {
			c.hold *= 2
		}
	}
}

func (h *hands) between(low, high float64) float64 { return low + (high-low)*h.random.Float64() }
