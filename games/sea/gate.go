package sea

import (
	"math"

	"github.com/roomtide/roomtide/roomd/game"
)

const (
	// gateReach is the distance from the gate's centre to each post. Its twin is in web/gate.ts.
	gateReach = 52.0
	// gateSpin is in radians a second.
	gateSpin = 0.45
	// The gate moves on this long after the first mote has passed it.
	closeTicks = 4 * tickRate
	// firstPoints is what the first mote through gets. Each after it gets one less, down to 1.
	firstPoints = 3
	// The gate goes round the sea, near a circle whose radius is this share of its
	// side, so that one lap's lanes are worth something on the next.
	circuit = 0.32
)

// gate is a line between two posts, which turns about its centre.
type gate struct {
	// Its place, and its next, are whole numbers so that a page does not glide it from one to the other.
	GateX, GateY, NextX, NextY int     `net:"min=0,max=4096"`
	GateAngle                  float64 `net:"angle"`
	// Worth is what the next mote through will get.
	Worth int `net:"min=1,max=3"`
	// Closing is the ticks until it moves, or 0 while nobody has passed.
	Closing int `net:"min=0,max=127"`

	// Bearing is that of the next place from the middle of the sea, and Lap is 1 or -1: the way round.
	Bearing, Lap float64
}

func (g *gate) place() game.Vec { return game.Vec{X: float64(g.GateX), Y: float64(g.GateY)} }

// local returns a point as X along the gate and Y across it.
func (g *gate) local(p, along game.Vec) game.Vec {
	p = minus(p, g.place())
	return game.Vec{X: dot(p, along), Y: p.Y*along.X - p.X*along.Y}
}

// crossed reports whether a step between two local points goes through the gate. Touching a post counts.
func crossed(from, to game.Vec) bool {
	if (from.Y < 0) == (to.Y < 0) {
		return false
	}
	return math.Abs(from.X+(to.X-from.X)*from.Y/(from.Y-to.Y)) <= gateReach+radius
}

func (w *race) runGate(r *game.Room) {
	w.GateAngle = math.Remainder(w.GateAngle+w.Lap*gateSpin*r.Dt(), 2*math.Pi)
	if !w.Playing {
		return
	}
	closing := w.Closing > 0
	along, waiting := polar(w.GateAngle, 1), 0
	for id, m := range w.motes.All() {
		from := m.AtGate
		if m.AtGate = w.local(m.at(), along); !m.Through && crossed(from, m.AtGate) {
			m.Through, m.Score = true, m.Score+w.Worth
			w.Pass.Broadcast(pass{Mote: id, Points: w.Worth})
			if w.Worth == firstPoints {
				w.Closing = closeTicks
			}
			w.Worth = max(w.Worth-1, 1)
		}
		if !m.Through {
			waiting++
		}
	}
	if closing {
		if w.Closing--; w.Closing == 0 || waiting == 0 {
			w.moveGate(r)
		}
	}
}

// moveGate opens the gate at its next place, and chooses the one after.
func (w *race) moveGate(r *game.Room) {
	w.GateX, w.GateY, w.Worth, w.Closing = w.NextX, w.NextY, firstPoints, 0
	w.Bearing += w.Lap * (1.15 + 1.0*r.Rand().Float64())
	next := w.onCircuit(w.Bearing, 0.7+0.6*r.Rand().Float64())
	w.NextX, w.NextY = int(next.X), int(next.Y)
	along := polar(w.GateAngle, 1)
	for _, m := range w.motes.All() {
		m.Through, m.AtGate = false, w.local(m.at(), along)
	}
}

// onCircuit returns a point at a bearing from the middle, and a multiple of the circuit's radius.
func (w *race) onCircuit(bearing, out float64) game.Vec {
	return plus(w.water.centre(), polar(bearing, out*circuit*w.water.side))
}

// goal is the gate, or its next place if the mote has passed it or is too late to.
func (g *gate) goal(m *mote) game.Vec {
	reach := gateReach + maxCurrent*float64(g.Closing)/tickRate
	if m.Through || g.Closing > 0 && length(minus(g.place(), m.at())) > reach {
		return game.Vec{X: float64(g.NextX), Y: float64(g.NextY)}
	}
	return g.place()
}
