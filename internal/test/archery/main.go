// Archery is the game of docs/projectiles.md. The netcode tests play it.
package main

import (
	"github.com/roomtide/roomtide/internal/test/netcode"
	"github.com/roomtide/roomtide/roomd/game"
)

// Input aims and looses arrows.
type Input struct {
	Aim  game.Vec `net:"length=1,step=0.001"`
	Fire bool
}

// Archer stands still and shoots.
type Archer struct {
	X, Y   float64 `net:"min=0,max=2048,step=0.125"`
	Reload int     `net:"min=0,max=15,owner,predict"`
	Hits   int     `net:"min=0,max=999"`
}

// Arrow flies straight for a second.
type Arrow struct {
	game.Spawned
	X, Y  float64  `net:"min=0,max=2048,step=0.125,predict"`
	Aim   game.Vec `net:"length=1,step=0.001,predict"`
	Flown float64  `net:"min=0,max=1024,step=0.125,owner,predict"`
}

// World is the range.
type World struct {
	Archers game.Table[Archer] `net:"cap=8,pos=X:Y"`
	Arrows  game.Table[Arrow]  `net:"cap=64,pos=X:Y"`
	Truce   bool
}

const speed = 600

// Predict looses an arrow.
func (a *Archer) Predict(in Input, s game.Step) {
	a.Reload = max(a.Reload-1, 0)
	if in.Fire && a.Reload == 0 {
		a.Reload = 10
		game.WorldOf[World](s).Arrows.Spawn(s, Arrow{X: a.X, Y: a.Y, Aim: in.Aim})
	}
}

// Predict flies the arrow.
func (a *Arrow) Predict(_ Input, s game.Step) {
	a.X += a.Aim.X * speed * s.Dt()
	a.Y += a.Aim.Y * speed * s.Dt()
	a.Flown += speed * s.Dt()
	if a.Flown >= speed {
		s.Remove()
	}
}

func (w *World) Join(r *game.Room, p game.Player) {
	w.Archers.Add(p, Archer{X: 400 + 200*float64(r.NumPlayers()), Y: 1024})
}

func (w *World) Apply(*game.Room, game.Cmd[Input]) {
	for id := range w.Arrows.Spawned() {
		if w.Truce {
			w.Arrows.Remove(id)
		}
	}
}

func (w *World) Step(*game.Room) {
	for id, arrow := range w.Arrows.All() {
		for target, archer := range w.Archers.Near(arrow.X, arrow.Y, 24) {
			if w.Archers.Owner(target) != w.Arrows.Owner(id) {
				archer.Hits++
				w.Arrows.Remove(id)
				break
			}
		}
	}
}

func define(name string, tickRate int) game.Definition {
	return game.Define[World, Input](game.Config{Name: name, TickRate: tickRate, Seats: 4})
}

var archery = define("archery", 30)

func main() { netcode.Serve(archery, define("archery60", 60)) }
