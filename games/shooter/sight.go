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
	// silhouette is further than a body reaches to either side, weapon and all.
	silhouette = 1.0
	// lead is the longest wait for the next look and then for a snapshot.
	lead = 3.0 / tickRate
	// shin is the lowest point of a body that is looked for.
	shin = 0.1
	// linger is how many ticks a row stays in view after a glimpse. It outlasts
	// lookAhead, so what was glimpsed through a gap is there when the player gets to it.
	linger = 18
)

// watchers holds, for each seat, the tick until which its player is sent a row.
type watchers [maxSeats]game.Tick

// View sends a player only what it could see within lookAhead. Spectators see everything.
func (w *world) View(v *game.View) {
	if me := w.Bodies.Of(v.Player()); me != nil {
		w.Bodies.ShowIf(v, func(_ game.ID, b *body) bool { return b.Watchers[me.Seat] > v.Tick() })
		w.Pickups.ShowIf(v, func(_ game.ID, p *pickup) bool { return p.Watchers[me.Seat] > v.Tick() })
	}
}

// watch finds what each player could see. Half of them look on each tick, but
// anyone who has just jumped somewhere looks, and is looked for, at once.
func (w *world) watch(r *game.Room, ahead float64) {
	now := r.Tick()
	for p := range r.Players() {
		me := w.Bodies.Of(p)
		due := (int(now)+me.Seat)%2 == 0 || me.Arrived+1 >= now
		s := sight{level: w.level}
		look := func(at, velocity geom.Vec, until *game.Tick) {
			if *until > now+linger*2/3 {
				return
			}
			if s.eyes[0] != me.eye() {
				s.from(me.motion, ahead, int(now)/2)
			}
			if s.sees(at, velocity) {
				*until = now + linger
			}
		}
		for _, b := range w.Bodies.All() {
			if b != me && (due || b.Arrived+1 >= now) {
				look(b.feet(), geom.Vec{X: b.VelX, Y: b.VelY, Z: max(b.VelZ, 0)}, &b.Watchers[me.Seat])
			}
		}
		for _, item := range w.Pickups.All() {
			if due {
				look(item.at(), geom.Vec{}, &item.Watchers[me.Seat])
			}
		}
	}
}

// sight is the places from which one player may soon be looking.
type sight struct {
	level *level
	eyes  [17]geom.Vec
	// bounds holds every eye.
	bounds geom.Box
	// rise and spread place this turn's rays on a body: how high, and how far to the sides.
	rise, spread float64
}

// from finds the eyes by running the movement rule in eight directions, with
// and without a jump. They stop at walls, and follow ramps, pads and portals.
//
// Eyes and rays shift from one turn to the next, so that over a few turns they
// find a gap that is narrower than their spacing.
func (s *sight) from(m motion, ahead float64, turn int) {
	const steps = 3
	l, shift := s.level, func(by float64) float64 { return math.Mod(float64(turn)*by, 1) }
	s.eyes[0], s.bounds = m.eye(), boxOf(m.eye())
	s.rise, s.spread = shin+(bodyHeight-shin)*shift(0.382), shift(0.755)
	for i := range len(s.eyes) - 1 {
		next, in := m, input{Forward: 1, Yaw: (float64(i) + shift(0.57)) * math.Pi / 4, Jump: i < 8}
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

// sees reports whether any eye has a clear line to a body, as it is or will shortly be.
func (s *sight) sees(feet, velocity geom.Vec) bool {
	head := feet.Add(geom.Vec{Z: bodyHeight})
	soon := head.Add(velocity.Scale(lead))
	extent := geom.Vec{X: silhouette, Y: silhouette}
	target := geom.Box{Min: feet.Sub(extent).Add(geom.Vec{Z: shin}), Max: head.Add(extent)}
	grow(&target, soon.Add(extent))
	grow(&target, soon.Sub(extent))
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
		level := feet.Add(geom.Vec{Z: s.rise})
	points:
		for _, point := range [...]geom.Vec{
			soon.Add(side), soon.Sub(side), level.Add(side.Scale(s.spread)), level.Add(side.Scale(s.spread - 1)),
			feet.Add(geom.Vec{Z: shin}),
		} {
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
