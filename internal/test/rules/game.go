// Package rules checks that translated rules give the same bits as Go: random programs,
// the bundled games, and the game here. That one has the examples of docs/prediction.md,
// and a rule that reads and writes every shape, for the real SDK to predict.
package rules

import (
	"sync"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/geom"
)

// Game is a cave to drive about in.
var Game = game.Define[World, Input](game.Config{Name: "cave", TickRate: 30, Seats: 4})

// World is the cave.
type World struct {
	Carts game.Table[Cart] `net:"cap=4"`
	Tiles game.Grid[Tile]  `net:"size=64x64,enum=floor|mud|wall"`
	Grip  float64          `net:"min=0,max=8,step=0.25"`
	shapes
}

// Tile is a cell of the cave.
type Tile uint8

// The tiles.
const (
	Floor Tile = iota
	Mud
	Wall
)

// Input is what a driver does.
type Input struct {
	Turn, Pedal float64 `net:"min=-1,max=1,step=0.125"`
	extras
}

// Cart is what a player drives.
type Cart struct {
	X, Y    float64 `net:"min=0,max=64,step=0.001,predict"`
	Heading float64 `net:"angle,predict"`
	Speed   float64 `net:"min=-20,max=20,step=0.01,predict,owner"`
	Crashes int     `net:"min=0,max=9999"`
}

// Predict drives the cart.
func (c *Cart) Predict(in Input, s game.Step) {
	w := game.WorldOf[World](s)
	c.Heading += in.Turn * 3 * s.Dt()
	c.Speed += (in.Pedal*topSpeed()[w.tileAt(c.X, c.Y)] - c.Speed) * w.Grip * s.Dt()
	x := c.X + geom.Cos(c.Heading)*c.Speed*s.Dt()
	y := c.Y + geom.Sin(c.Heading)*c.Speed*s.Dt()
	if w.tileAt(x, y) == Wall {
		c.Speed = 0
		return
	}
	c.X, c.Y = x, y
}

func (w *World) tileAt(x, y float64) Tile { return *w.Tiles.At(int(x), int(y)) }

var topSpeed = sync.OnceValue(func() map[Tile]float64 {
	return map[Tile]float64{Floor: 16, Mud: 5} // or read a file, or build a level
})

// Apply counts crashes.
func (w *World) Apply(_ *game.Room, c game.Cmd[Input]) {
	id := w.Carts.IDOf(c.Player)
	if before, _ := w.Carts.Before(id); before.Speed > 4 && w.Carts.Get(id).Speed == 0 {
		w.Carts.Get(id).Crashes++
	}
}

// Init digs the cave.
func (w *World) Init(r *game.Room) {
	w.Grip = 4
	for i := range 64 * 64 {
		switch x, y := i%64, i/64; {
		case min(x, y) < 20 || max(x, y) > 44:
			*w.Tiles.At(x, y) = Wall
		case r.Rand().IntN(4) == 0:
			*w.Tiles.At(x, y) = Mud
		}
	}
	w.furnish(r)
}

// Join puts a cart in the middle.
func (w *World) Join(_ *game.Room, p game.Player) {
	w.Carts.Add(p, Cart{X: 32, Y: 32})
	w.Probes.Add(p, probe{Seed: 1, Badge: 1 << 60})
	w.Doors.Add(p, door{Width: 3})
}
