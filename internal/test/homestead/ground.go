package homestead

import (
	"math"

	"github.com/roomtide/roomtide/roomd/game"
)

// Ground is what covers a cell.
type Ground uint8

// The values of Ground, in the order of its enum.
const (
	Grass Ground = iota
	Tree
	Rock
)

const (
	tile  = 32 // the side of a cell
	speed = 240
	reach = 10 * tile
)

// Cell names one.
type Cell struct {
	X, Y int `net:"min=0,max=1023"`
}

// Init scatters trees and rocks, around a clearing in the middle.
func (w *World) Init(r *game.Room) {
	for i := range w.Ground.Cells() {
		if x, y := i%1024-512, i/1024-512; x*x+y*y > 16 && r.Rand().IntN(8) == 0 {
			w.Ground.Cells()[i] = Tree + Ground(r.Rand().IntN(2))
		}
	}
}

// View sends each player a screen's worth of ground, and spectators the clearing.
func (w *World) View(v *game.View) {
	at := Body{X: 512 * tile, Y: 512 * tile}
	if me := w.Settlers.Of(v.Player()); me != nil {
		at = me.Body
	}
	w.Ground.ShowNear(v, at.X, at.Y, 1200)
}

// Predict walks on grass alone.
func (me *Settler) Predict(in Input, s game.Step) {
	x := min(max(me.Body.X+in.Move.X*speed*s.Dt(), 0), 1024*tile-1)
	y := min(max(me.Body.Y+in.Move.Y*speed*s.Dt(), 0), 1024*tile-1)
	if *game.WorldOf[World](s).Ground.At(int(x/tile), int(y/tile)) == Grass {
		me.Body.X, me.Body.Y = x, y
	}
}

func (w *World) dig() {
	for p, at := range w.Dig.All() {
		me, ground := w.Settlers.Of(p), w.Ground.At(at.X, at.Y)
		near := max(math.Abs(float64(at.X*tile)-me.Body.X), math.Abs(float64(at.Y*tile)-me.Body.Y)) <= reach
		if near && *ground != Grass && me.take(yields[*ground]) {
			*ground = Grass
		}
	}
}

var yields = [...]Goods{Tree: Wood, Rock: Stone}
