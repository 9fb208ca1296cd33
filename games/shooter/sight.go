package shooter

import (
	"math"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/geom"
)

// A page draws its player in the future and everyone else in the past, so a
// body must be sent before the server could see it from where the player is.
const (
	// lookAhead covers a round trip of 150 ms, the longest interpolation delay and an input's wait.
	lookAhead = 1.0 / 3
	// silhouette is half a body's width, plus its run between two snapshots.
	silhouette = 1.0
	// shin is the lowest point of a body that is looked for.
	shin = 0.1
	// recheck is how often, in ticks, a row that is being sent is tested again.
	// Both send intervals divide it.
	recheck = 8
)

// View sends a player only what it could see within lookAhead. Spectators see everything.
func (w *world) View(v *game.View) { w.view(v, lookAhead) }

func (w *world) view(v *game.View, ahead float64) {
	me := w.Bodies.Of(v.Player())
	if me == nil {
		return
	}
	var s sight
	s.from(w.level, me.Motion, ahead)

	// Leaving a row in view for a few ticks saves rays, and entries at the edge of
	// sight. After a jump at either end it would give a new position away.
	settled := func(b *body) bool { return v.Tick() >= b.Arrived+2 }
	resting := func(id game.ID) bool { return settled(me) && (int(v.Tick())/2+int(id))%(recheck/2) != 0 }
	w.Bodies.ShowIf(v, func(id game.ID, b *body) bool {
		return resting(id) && settled(b) && w.Bodies.Shown(v, id) || s.sees(b.feet())
	})
	w.Pickups.ShowIf(v, func(id game.ID, p *pickup) bool {
		return resting(id) && w.Pickups.Shown(v, id) || s.sees(p.at())
	})
}

// sight is the places from which one player may soon be looking.
type sight struct {
	level *level
	eyes  [17]geom.Vec
	// bounds holds every eye.
	bounds geom.Box
}

// from finds the eyes by running the movement rule in eight directions, with
// and without a jump. They stop at walls, and follow ramps, pads and portals.
func (s *sight) from(l *level, m Motion, ahead float64) {
	const steps = 3
	s.level, s.eyes[0], s.bounds = l, m.eye(), boxOf(m.eye())
	for i := range len(s.eyes) - 1 {
		next, in := m, input{Forward: 1, Yaw: float64(i) * math.Pi / 4, Jump: i < 8}
		for range steps {
			l.move(&next, in, ahead/steps)
		}
		s.eyes[i+1] = next.eye()
		if in.Jump && m.Grounded {
			// Long steps make a low jump.
			s.eyes[i+1].Z += gravity * ahead * ahead / steps / 2
			s.eyes[i+1].Z = min(s.eyes[i+1].Z, l.ceiling(next.eye())-headroom)
		}
		grow(&s.bounds, s.eyes[i+1])
	}
}

// ceiling returns the height of the first solid above p.
func (l *level) ceiling(p geom.Vec) float64 {
	height := math.Inf(1)
	for _, s := range l.around(p.X, p.Y) {
		if s.Min.Z > p.Z && covers(s, p.X, p.Y, 0) {
			height = min(height, s.Min.Z)
		}
	}
	return height
}

// sees reports whether any eye has a clear line to a body that stands at feet.
func (s *sight) sees(feet geom.Vec) bool {
	head := feet.Add(geom.Vec{Z: bodyHeight})
	extent := geom.Vec{X: silhouette, Y: silhouette}
	target := geom.Box{Min: feet.Sub(extent).Add(geom.Vec{Z: shin}), Max: head.Add(extent)}
	wall := s.level.blocker(s.eyes[0], head)
	if wall == nil || hides(wall, &s.bounds, &target) {
		return wall == nil
	}
	// Neighbouring rays mostly end on the same few walls, so those are tried first.
	walls := append(make([]*geom.Ramp, 0, 16), wall)
eyes:
	for _, eye := range s.eyes {
		from := boxOf(eye)
		for _, wall := range walls {
			if hides(wall, &from, &target) {
				continue eyes
			}
		}
		side := geom.Vec{X: eye.Y - feet.Y, Y: feet.X - eye.X}
		side = side.Scale(silhouette / max(side.Len(), silhouette))
	points:
		for _, point := range [...]geom.Vec{head, head.Add(side), head.Sub(side), feet.Add(geom.Vec{Z: shin})} {
			ray := geom.Between(eye, point)
			for _, wall := range walls {
				if _, hit := wall.Cast(ray); hit {
					continue points
				}
			}
			wall := s.level.blocker(eye, point)
			if wall == nil || hides(wall, &s.bounds, &target) {
				return wall == nil
			}
			walls = append(walls[:min(len(walls), cap(walls)-1)], wall)
		}
	}
	return false
}

// hides reports whether the wall is sure to cut every line from a to b. It
// spares the rays for most of the bodies that are out of sight.
func hides(wall *geom.Ramp, a, b *geom.Box) bool {
	if wall.SlopeX != 0 || wall.SlopeY != 0 {
		return false
	}
	x := func(b *geom.Box) interval { return interval{b.Min.X, b.Max.X} }
	y := func(b *geom.Box) interval { return interval{b.Min.Y, b.Max.Y} }
	z := func(b *geom.Box) interval { return interval{b.Min.Z, b.Max.Z} }
	// It does if they all cross its middle plane within its outline.
	thick, from, to, wide, left, right := x(&wall.Box), x(a), x(b), y(&wall.Box), y(a), y(b)
	if thick.hi-thick.lo > wide.hi-wide.lo {
		thick, from, to, wide, left, right = wide, left, right, thick, from, to
	}
	plane := (thick.lo + thick.hi) / 2
	if (from.hi >= plane || to.lo <= plane) && (to.hi >= plane || from.lo <= plane) {
		return false
	}
	share := interval{(plane - from.lo) / (to.lo - from.lo), (plane - from.hi) / (to.hi - from.hi)}
	return wide.holds(left, right, share) && z(&wall.Box).holds(z(a), z(b), share)
}

type interval struct{ lo, hi float64 }

// holds reports whether i holds every point that lies a share of the way from a to b.
func (i interval) holds(a, b, share interval) bool {
	return a.lo+(b.lo-a.lo)*share.lo >= i.lo && a.lo+(b.lo-a.lo)*share.hi >= i.lo &&
		a.hi+(b.hi-a.hi)*share.lo <= i.hi && a.hi+(b.hi-a.hi)*share.hi <= i.hi
}
