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

// Controller works a game's controls as a person might: it picks a goal for each
// one, eases towards it, holds it for a moment and picks another. Noise instead
// would make snapshots far larger than real play does.
type Controller struct {
	random   *rand.Rand
	dt       float64
	layout   *codec.Layout
	controls []control      // indexed like layout.Fields
	commands []codec.Layout // read once, in a game with no controls
}

type control struct {
	field       *codec.Field
	value, goal float64 // for an angle or a vector, the rate of turn
	heading     float64
	hold        float64 // seconds until the next goal
}

// NewController returns a controller for one bot, in any game.
func NewController(seed uint64, tickRate int) *Controller {
	return &Controller{random: rand.New(rand.NewPCG(seed, rand.Uint64())), dt: 1 / float64(tickRate)}
}

// Move fills in one tick's input.
func (b *Controller) Move(in client.Fields) {
	layout, record := codec.Fields(in).Parts()
	if b.layout != layout {
		b.layout, b.controls = layout, nil
		for _, field := range layout.Leaves() {
			b.controls = append(b.controls, control{field: field, heading: b.between(-math.Pi, math.Pi)})
		}
	}
	for i := range b.controls {
		c, field := &b.controls[i], b.controls[i].field
		if c.hold -= b.dt; c.hold <= 0 {
			b.decide(c, field)
		}
		c.value += (c.goal - c.value) * min(b.dt/ease, 1)
		c.heading += c.value * b.dt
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
func (b *Controller) command(room *client.Room) {
	if len(b.controls) > 0 || b.random.Float64() > b.dt {
		return
	}
	if b.commands == nil {
		schema, err := codec.ParseSchema(room.Welcome().Schema)
		if err != nil || len(schema.Input.Fields) > 0 {
			return
		}
		b.commands = append([]codec.Layout{}, schema.Commands...)
	}
	if len(b.commands) == 0 {
		return
	}
	// A command that cannot be sent just now is a move not made.
	_ = room.Send(b.commands[b.random.IntN(len(b.commands))].Name, func(out client.Fields) {
		layout, record := codec.Fields(out).Parts()
		for _, field := range layout.Leaves() {
			var c control
			switch field.Kind {
			case codec.KindLinear:
				field.SetFloat(record, b.between(field.Min, field.Max))
			case codec.KindInt, codec.KindEnum:
				b.decide(&c, field)
				field.SetInt(record, int64(c.goal))
			}
		}
	})
}

func (b *Controller) decide(c *control, field *codec.Field) {
	c.hold = b.between(0.4, 1.6)
	switch field.Kind {
	case codec.KindLinear:
		c.goal = b.between(field.Min, field.Max)
	case codec.KindAngle, codec.KindVector:
		c.goal = b.between(-turnRate, turnRate) * b.random.Float64()
	case codec.KindInt:
		c.goal = math.Floor(b.between(field.Min, field.Max+1))
	case codec.KindEnum:
		c.goal = float64(b.random.IntN(len(field.Names)))
	case codec.KindBool:
		// A button is down for a short while, and up for longer.
		if c.goal = 1 - c.goal; c.goal == 1 {
			c.hold /= 4
		} else {
			c.hold *= 2
		}
	}
}

func (b *Controller) between(low, high float64) float64 { return low + (high-low)*b.random.Float64() }
