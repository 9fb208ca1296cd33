package serpent

import (
	"math"

	"github.com/roomtide/roomtide/roomd/game"
)

const (
	// Pellets pull each other at these speeds, at contact and with a gap of pullRange.
	nearPull, farPull = 1.6, 0.32
	pullRange         = 10
	maxValue          = 65535
	skins             = 64
)

// pellet is food. A crumb is worth 1, and crumbs merge into blobs.
type pellet struct {
	X, Y  float64 `net:"min=-6144,max=6144,step=0.25"`
	Value int     `net:"min=1,max=65535"`
	Skin  int     `net:"min=0,max=63"`
	// A pellet with no other in range sleeps, and costs nothing until one comes.
	Asleep bool
}

// drift is a pellet's velocity in this tick.
type drift struct {
	pellet *pellet
	x, y   float64
}

// eat gives a serpent all the food that a mouth of that radius touches.
func (w *world) eat(s *serpent, mouth float64) {
	for id, p := range w.Pellets.Near(s.X, s.Y, mouth+maxPelletRadius) {
		if touches(p.X-s.X, p.Y-s.Y, mouth, pelletRadius(p.Value)) {
			s.setScore(s.Score + p.Value)
			w.Pellets.Remove(id)
		}
	}
}

// sow adds up to n crumbs, while food is short.
func (w *world) sow(r *game.Room, n int) {
	for range min(n, w.Plenty-w.Pellets.Len()) {
		w.scatter(r, game.Vec{}, w.Radius-maxGirth, 1, r.Rand().IntN(skins))
	}
}

// scatter drops a pellet somewhere within radius of a point.
func (w *world) scatter(r *game.Room, around game.Vec, radius float64, value, skin int) {
	at := somewhere(r, radius)
	at.X, at.Y = at.X+around.X, at.Y+around.Y
	inside := min(1, (w.Radius-minReach)/norm(at.X, at.Y))
	w.Pellets.Add(game.Nobody, pellet{X: at.X * inside, Y: at.Y * inside, Value: min(value, maxValue), Skin: skin})
}

// somewhere picks a point in a disc around the origin.
func somewhere(r *game.Room, radius float64) game.Vec {
	sin, cos := math.Sincos(2 * math.Pi * r.Rand().Float64())
	radius *= math.Sqrt(r.Rand().Float64())
	return game.Vec{X: radius * cos, Y: radius * sin}
}

// pull is the speed at which a pellet nears another, across a gap of up to pullRange.
func pull(gap float64) float64 { return nearPull + (farPull-nearPull)*max(gap, 0)/pullRange }

// gather merges the pellets that touch, and draws together those in range.
func (w *world) gather(dt float64) {
	w.drifts = w.drifts[:0]
	for id, p := range w.Pellets.All() {
		if !p.Asleep {
			w.attract(id, p)
		}
	}
	// They move only now, so that the grid holds good for the whole search.
	for _, d := range w.drifts {
		// A crowd pulls no faster than one pellet at contact.
		step := dt * min(1, nearPull/norm(d.x, d.y))
		d.pellet.X += d.x * step
		d.pellet.Y += d.y * step
	}
}

func (w *world) attract(id game.ID, p *pellet) {
	radius, d := pelletRadius(p.Value), drift{pellet: p}
	p.Asleep = true
	for otherID, other := range w.Pellets.Near(p.X, p.Y, radius+pullRange+maxPelletRadius) {
		dx, dy, otherRadius := other.X-p.X, other.Y-p.Y, pelletRadius(other.Value)
		if other == p || !touches(dx, dy, radius+pullRange, otherRadius) {
			continue
		}
		p.Asleep, other.Asleep = false, false
		switch {
		case !touches(dx, dy, radius, otherRadius):
			distance := norm(dx, dy)
			speed := pull(distance - radius - otherRadius)
			d.x, d.y = d.x+speed*dx/distance, d.y+speed*dy/distance
		case other.Value > p.Value:
			other.Value = min(other.Value+p.Value, maxValue)
			w.Pellets.Remove(id)
			return
		default:
			p.Value = min(other.Value+p.Value, maxValue)
			w.Pellets.Remove(otherID)
		}
	}
	if !p.Asleep {
		w.drifts = append(w.drifts, d)
	}
}
