package main

import (
	"runtime"
	"sync"
	"time"

	"github.com/roomtide/roomtide/roomd/game"
)

// weights are the games of `bench overload`. Each room has one seat.
var weights = []game.Definition{
	game.Define[heavy, input](game.Config{Name: "heavy", TickRate: 30, Seats: 1, Options: []game.Option{{Name: "micros", Max: 1_000_000}}}),
	game.Define[resting, input](game.Config{Name: "resting", TickRate: 30, Seats: 1}),
	game.Define[large, input](game.Config{Name: "large", TickRate: 30, Seats: 1, Options: []game.Option{{Name: "kilobytes", Max: 30_000}}}),
}

// heavy computes for some microseconds on every tick, from its option or its last command.
type heavy struct {
	Ticks  uint16 `net:"send"`
	Micros int
	Weigh  game.Command[struct {
		Micros int `net:"min=0,max=1000000"`
	}]
}

func (h *heavy) Init(r *game.Room) { h.Micros = r.Option("micros") }

func (h *heavy) Step(*game.Room) {
	for _, c := range h.Weigh.All() {
		h.Micros = c.Micros
	}
	h.Ticks++
	runtime.KeepAlive(compute(h.Micros * stepsPerMicro()))
}

func compute(steps int) (x uint64) {
	for range steps {
		x = x*x + 1442695040888963407
	}
	return x
}

// stepsPerMicro is fixed once, so that a tick that is interrupted still does all its work.
var stepsPerMicro = sync.OnceValue(func() int {
	const steps = 100_000
	best := time.Hour
	for range 20 {
		began := time.Now()
		runtime.KeepAlive(compute(steps))
		best = min(best, time.Since(began))
	}
	return int(steps * time.Microsecond / best)
})

// resting runs its rules on every tick, and nothing changes.
type resting struct {
	Bodies game.Table[body] `net:"cap=10"`
}

func (w *resting) Join(_ *game.Room, p game.Player) { w.Bodies.Add(p, body{}) }
func (*resting) Step(*game.Room)                    {}

// large has a state of some kilobytes that is saved and not sent, as rows of small numbers.
type large struct {
	Ticks  uint16            `net:"send"`
	Chunks game.Table[chunk] `net:"cap=60000,still"`
}

type chunk struct {
	Kind  uint8 `net:"send"`
	Cells [100]struct{ Ground, Item, Light, Owner, Wear uint8 }
}

func (w *large) Init(r *game.Room) {
	for range 2 * r.Option("kilobytes") {
		var c chunk
		for i := range c.Cells {
			n := r.Rand().Uint32()
			c.Cells[i].Ground, c.Cells[i].Item, c.Cells[i].Light = uint8(n&127), uint8(n>>8&127), uint8(n>>16&127)
		}
		w.Chunks.Add(game.Nobody, c)
	}
}

func (w *large) Step(*game.Room) { w.Ticks++ }
