// Gallery serves the game on which predicted spawns and bursts of commands are tested.
// Its commands disturb the spawns in ways that a page cannot foresee.
package main

import (
	"github.com/roomtide/roomtide/internal/test/netcode"
	"github.com/roomtide/roomtide/roomd/game"
)

// Input fires some shots, each in a lane of its own, or lays a mine.
type Input struct {
	Fire        int  `net:"min=0,max=31"`
	Life        int  `net:"min=0,max=255,hold"`
	Auto        bool `net:"hold"`
	Split, Mine bool
}

// Gunner fires.
type Gunner struct {
	Cooldown int `net:"min=0,max=31,predict"`
	// Flying is how many shots the world had at the last input.
	Flying int `net:"min=0,max=255,predict"`
}

// Shot flies along x for Life inputs.
type Shot struct {
	game.Spawned
	X, Y   float64 `net:"min=0,max=8192,step=0.125,predict"`
	Life   int     `net:"min=0,max=255,predict"`
	Splits bool    `net:"send"`
}

// Mine has no rule. The room makes it drift.
type Mine struct {
	game.Spawned
	X, Y float64    `net:"min=0,max=8192,step=0.125"`
	Wake game.Trail `net:"min=0,max=8192,step=1,cap=4"`
}

// Order is a test's command, and Tile another kind.
type (
	Order struct {
		Do string
		N  int
	}
	Tile struct{}
)

// World is the gallery.
type World struct {
	Gunners game.Table[Gunner] `net:"cap=4"`
	Shots   game.Table[Shot]   `net:"cap=40,pos=X:Y"`
	Mines   game.Table[Mine]   `net:"cap=4,pos=X:Y"`
	Order   game.Command[Order]
	Place   game.Command[Tile]
	// Receipt has the tiles that were placed before a purchase.
	Receipt game.Event[Order]

	Placed             int
	Refusing, Clearing bool
}

// Predict fires what the input asks for. Auto fires every eighth input.
func (g *Gunner) Predict(in Input, s game.Step) {
	w := game.WorldOf[World](s)
	g.Cooldown = max(g.Cooldown-1, 0)
	if in.Auto && g.Cooldown == 0 {
		g.Cooldown = 8
		in.Fire++
	}
	for lane := range in.Fire {
		w.Shots.Spawn(s, Shot{X: 100, Y: float64(lane), Life: in.Life, Splits: in.Split})
	}
	if in.Mine {
		w.Mines.Spawn(s, Mine{X: 50.01})
	}
	g.Flying = w.Shots.Len()
}

// Predict flies the shot, and at its end may leave two in its place.
func (shot *Shot) Predict(_ Input, s game.Step) {
	shot.X += 431.7 * s.Dt()
	shot.Life--
	if shot.Life > 0 {
		return
	}
	s.Remove()
	for lane := 1; shot.Splits && lane <= 2; lane++ {
		game.WorldOf[World](s).Shots.Spawn(s, Shot{X: shot.X, Y: float64(lane), Life: 30})
	}
}

func (w *World) Join(_ *game.Room, p game.Player) { w.Gunners.Add(p, Gunner{}) }

func (w *World) Apply(*game.Room, game.Cmd[Input]) {
	for id := range w.Shots.Spawned() {
		if w.Refusing {
			w.Shots.Remove(id)
		}
	}
}

func (w *World) Step(r *game.Room) {
	for p, order := range w.Order.All() {
		w.obey(r, p, order)
	}
	for range w.Place.All() {
		w.Placed++
	}
	if w.Clearing {
		w.Shots.Clear()
	}
	for _, mine := range w.Mines.All() {
		mine.X++
	}
}

func (w *World) obey(r *game.Room, p game.Player, order Order) {
	switch order.Do {
	case "refuse":
		w.Refusing = true
	case "clear":
		w.Clearing = true
	case "fill":
		for range order.N {
			w.Shots.Add(game.Nobody, Shot{})
		}
	case "jam":
		w.Gunners.Of(p).Cooldown += order.N
	case "disown":
		w.Shots.SetOwner(w.Shots.IDOf(p), game.Nobody)
	case "interval":
		r.SetSendInterval(order.N)
	case "buy":
		w.Receipt.Send(p, Order{N: w.Placed})
	}
}

func main() {
	netcode.Serve(
		game.Define[World, Input](game.Config{Name: "gallery", TickRate: 30, Seats: 4, CommandsPerTick: 64}),
		game.Define[World, Input](game.Config{Name: "slow-gallery", TickRate: 30, Seats: 4}))
}
