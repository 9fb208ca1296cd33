// Arena serves the game on which the SDK's netcode is tested, at three tick rates.
// It has one of each shape, and commands with which a test disturbs them.
package main

import (
	"math"
	"strconv"

	"github.com/roomtide/roomtide/internal/test/netcode"
	"github.com/roomtide/roomtide/roomd/game"
)

// These are repeated in arena.testkit.ts.
const (
	runnerSpeed = 200
	runnerSpin  = 3
	bodySpeed   = 143.7 // a step is no multiple of the position's, so rounding matters
	warp        = 500
	spacing     = 2
	vertices    = 60
)

// Runner moves along x at a steady speed, and spins.
type Runner struct {
	X, Y    float64 `net:"min=0,max=32768,step=0.015625"`
	Heading float64 `net:"angle"`
}

// Body is steered by a player.
type Body struct {
	X, Y   float64    `net:"min=0,max=32768,step=0.125,predict"`
	Yaw    float64    `net:"angle"`
	Lives  int        `net:"min=0,max=255"`
	Secret int        `net:"min=0,max=255,owner"`
	Tail   game.Trail `net:"min=0,max=32768,step=0.015625,cap=64"`
}

// Pellet lies still.
type Pellet struct {
	X, Y float64 `net:"min=0,max=1024,step=1"`
}

// Input steers a body.
type Input struct {
	DX, DY     float64 `net:"min=-1,max=1,step=0.0078125"`
	Yaw        float64 `net:"angle,hold"`
	Fire, Warp bool
}

// Order is a test's command.
type Order struct {
	Do string
	N  int
}

// Note is an event: an order's number, or where a shot found the runner.
type Note struct {
	N float64 `net:"min=0,max=32768,step=0.015625"`
}

// World is the arena.
type World struct {
	Runners game.Table[Runner] `net:"cap=1,pos=X:Y,rewind"`
	Bodies  game.Table[Body]   `net:"cap=4,pos=X:Y"`
	Pellets game.Table[Pellet] `net:"cap=16,pos=X:Y,still"`
	Tide    game.Grid[float64] `net:"size=2x2,min=0,max=32768,step=0.015625"`
	Gate    float64            `net:"angle"`
	Drift   game.Vec           `net:"length=8,step=0.001"`
	Counted int                `net:"min=0,max=65535"`
	Order   game.Command[Order]
	Echo    game.Event[Note]
	Shot    game.Event[Note]

	Paused, Hidden bool
}

func (w *World) Init(*game.Room) { w.Runners.Add(game.Nobody, Runner{}) }

func (w *World) Join(_ *game.Room, p game.Player) {
	w.Bodies.Add(p, Body{X: 10000, Y: 10000, Yaw: 1, Secret: 7})
}

func (w *World) Apply(r *game.Room, c game.Cmd[Input]) {
	body := w.Bodies.Of(c.Player)
	body.X += float64(c.Input.DX * bodySpeed * r.Dt())
	body.Y += float64(c.Input.DY * bodySpeed * r.Dt())
	if !c.Filler {
		body.Yaw = c.Input.Yaw
	}
	if c.Input.Warp {
		body.X += warp
		body.Tail.Trim(0)
		w.Bodies.Teleport(w.Bodies.IDOf(c.Player))
	}
	body.extendTail()
	if c.Input.Fire {
		for _, runner := range w.Runners.At(c.Seen).All() {
			w.Shot.Send(c.Player, Note{N: runner.X})
		}
	}
}

func (b *Body) extendTail() {
	if b.Tail.Len() == 0 {
		b.Tail.Append(game.Vec{X: b.X, Y: b.Y})
	}
	for {
		last := b.Tail.At(b.Tail.Len() - 1)
		gap := math.Hypot(b.X-last.X, b.Y-last.Y)
		if gap < spacing {
			return
		}
		b.Tail.Append(game.Vec{X: last.X + (b.X-last.X)*spacing/gap, Y: last.Y + (b.Y-last.Y)*spacing/gap})
		b.Tail.Trim(vertices)
	}
}

func (w *World) Step(r *game.Room) {
	for id, runner := range w.Runners.All() {
		if !w.Paused {
			runner.X += runnerSpeed * r.Dt()
			runner.Heading += runnerSpin * r.Dt()
			w.Gate, *w.Tide.At(1, 1) = runner.Heading, runner.X
			w.Drift = game.Vec{X: math.Cos(runner.Heading), Y: math.Sin(runner.Heading)}
		}
		for p, order := range w.Order.All() {
			w.obey(r, p, order, id)
		}
	}
}

func (w *World) obey(r *game.Room, p game.Player, order Order, runner game.ID) {
	body, n := w.Bodies.Of(p), float64(order.N)
	switch order.Do {
	case "echo":
		w.Counted++
		w.Echo.Broadcast(Note{N: n})
	case "interval":
		r.SetSendInterval(order.N)
	case "pause":
		w.Paused = order.N != 0
	case "hide":
		w.Hidden = order.N != 0
	case "jumpRunner":
		w.Runners.Get(runner).Y += n
		w.Runners.Teleport(runner)
	case "push":
		body.Y += n
	case "teleport":
		body.Y += n
		w.Bodies.Teleport(w.Bodies.IDOf(p))
	case "turn":
		body.Yaw = n
		w.Echo.Send(p, Note{N: n})
	case "revive":
		body.Yaw = n
		body.Lives++
	case "replace":
		w.Bodies.Remove(w.Bodies.IDOf(p))
		w.Bodies.Add(p, Body{X: 5000, Y: 5000, Yaw: n})
	case "drop":
		w.Pellets.Add(p, Pellet{X: n})
	case "sweep":
		w.Pellets.Clear()
	}
}

func (w *World) View(v *game.View) {
	w.Runners.ShowIf(v, func(game.ID, *Runner) bool { return !w.Hidden })
}

func main() {
	var games []game.Definition
	for _, rate := range []int{15, 20, 30} {
		config := game.Config{Name: "arena" + strconv.Itoa(rate), TickRate: rate, Seats: 4}
		games = append(games, game.Define[World, Input](config))
	}
	netcode.Serve(games...)
}
