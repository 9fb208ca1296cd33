// Package dots is the tutorial game: steer a dot, and click the others to score.
package dots

import "embed"
import "github.com/roomtide/roomtide/roomd/game"

//go:embed web
var web embed.FS

// Game is what a main hands to cli.Main.
var Game = game.Define[world, input](game.Config{Name: "dots", Title: "Dots",
	Description: "Steer a dot, and click the others to score.", TickRate: 30, Seats: 10, Web: web})

type dot struct {
	X, Y   float64   `net:"min=0,max=1024,step=0.125,predict"`
	Name   string    `net:"len=64"`
	Score  int       `net:"min=0,max=9999"`
	Reload game.Tick // untagged, so it is saved but never sent
}

type input struct {
	DX, DY     float64 `net:"min=-1,max=1,step=0.125"`
	AimX, AimY float64 `net:"min=0,max=1024,step=1"`
	Fire       bool
}

type tagged struct {
	X, Y float64 `net:"min=0,max=1024,step=1"`
	By   game.ID
}

type world struct {
	Dots   game.Table[dot] `net:"cap=10,pos=X:Y,rewind"`
	Tagged game.Event[tagged]
}

func (w *world) Join(r *game.Room, p game.Player) {
	w.Dots.Add(p, dot{X: r.Rand().Float64() * 1024, Y: r.Rand().Float64() * 1024, Name: r.Name(p)})
}

func (d *dot) Predict(in input, s game.Step) { d.X, d.Y = d.X+in.DX*240*s.Dt(), d.Y+in.DY*240*s.Dt() }

func (w *world) Apply(r *game.Room, c game.Cmd[input]) {
	if me, in := w.Dots.Of(c.Player), c.Input; in.Fire && r.Tick() >= me.Reload {
		me.Reload = r.Tick() + 8
		for id, seen := range w.Dots.At(c.Seen).All() { // the dots as this player saw them
			if hit, dx, dy := w.Dots.Get(id), seen.X-in.AimX, seen.Y-in.AimY; hit != me && dx*dx+dy*dy <= 20*20 {
				me.Score++
				w.Tagged.Broadcast(tagged{X: seen.X, Y: seen.Y, By: w.Dots.IDOf(c.Player)})
				hit.X, hit.Y = r.Rand().Float64()*1024, r.Rand().Float64()*1024
				w.Dots.Teleport(id)
			}
		}
	}
}
