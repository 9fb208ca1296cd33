package serpent

import (
	"math"

	"github.com/roomtide/roomtide/roomd/game"
)

// A bot considers turning to either side by up to bends times bend, and then going straight.
const (
	bends = 7
	bend  = math.Pi / 8
)

// way is the straight part of one such plan, and how far a head can go along it.
type way struct {
	from, dir game.Vec
	free      float64
}

// survey has the ways to the left and to the right, each from straight ahead to the sharpest.
type survey [2][bends + 1]way

func turningRadius(girth float64) float64 { return cruiseSpeed / tickRate / agility(girth) }

// plan lays the ways out, each as far as look or the arena's edge.
func (v *survey) plan(s *serpent, look, edge float64) {
	circle := turningRadius(s.Girth)
	for n := range bends + 1 {
		sin, cos := math.Sincos(float64(n) * bend)
		for i, side := range [2]float64{-1, 1} {
			along := func(ahead, aside float64) game.Vec {
				return game.Vec{X: ahead*s.DirX - side*aside*s.DirY, Y: ahead*s.DirY + side*aside*s.DirX}
			}
			from, dir := along(circle*sin, circle*(1-cos)), along(cos, sin)
			from.X, from.Y = from.X+s.X, from.Y+s.Y
			out := from.X*dir.X + from.Y*dir.Y
			v[i][n] = way{from, dir, min(look, math.Sqrt(max(out*out+edge*edge-from.X*from.X-from.Y*from.Y, 0))-out)}
		}
	}
}

// avoid shortens the ways that pass within radius of a point.
func (v *survey) avoid(x, y, radius float64) {
	for i := range v {
		for n := range v[i] {
			w := &v[i][n]
			dx, dy := x-w.from.X, y-w.from.Y
			if ahead, aside := dx*w.dir.X+dy*w.dir.Y, dx*w.dir.Y-dy*w.dir.X; ahead > 0 && aside*aside < radius*radius {
				w.free = min(w.free, ahead-math.Sqrt(radius*radius-aside*aside))
			}
		}
	}
}

// dodge returns the input nearest to want that leads into no body and not over the edge.
func (w *world) dodge(s *serpent, want input) input {
	var v survey
	look, circle := 40+3*s.Girth, turningRadius(s.Girth)
	v.plan(s, look, w.Radius-s.Girth-minReach)
	for _, other := range w.Serpents.Reaching(s.X, s.Y, look+circle+s.Girth+maxGirth) {
		if other == s || other.State == burst {
			continue
		}
		berth := s.Girth + other.Girth + 4
		for i, at := range other.Body.Near(s.X, s.Y, look+circle+berth) {
			if i%3 == 0 {
				v.avoid(at.X, at.Y, berth)
			}
		}
		v.avoid(other.X+other.DirX*berth, other.Y+other.DirY*berth, berth)
	}

	size := max(norm(want.X, want.Y), 1e-9)
	want.X, want.Y = want.X/size, want.Y/size
	choice, best := v[0][0], math.Inf(-1)
	for i := range v {
		for n, way := range v[i] {
			if merit := 5*way.free/look + way.dir.X*want.X + way.dir.Y*want.Y - 0.02*float64(n); merit > best {
				choice, best = way, merit
			}
			if way.free < circle*bend && way.free < v[i][0].free {
				break // The turn itself is blocked from here on.
			}
		}
	}
	want.Boost = want.Boost && choice.free == look && v[0][0].free > look/2
	if choice.free < look || choice.dir.X*want.X+choice.dir.Y*want.Y < math.Cos(bend/2) {
		want.X, want.Y = choice.dir.X, choice.dir.Y
	}
	return want
}
