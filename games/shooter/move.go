package shooter

import (
	"math"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/geom"
)

// Lengths are in metres and times in seconds.
const (
	// bodyRadius, like every wall, is a whole number of position steps, so
	// rounding never pushes a body into a wall that it rests against.
	bodyRadius = 0.375
	bodyHeight = 1.8
	eyeHeight  = 1.62
	stepHeight = 0.45
	// headroom absorbs the rounding of a height that rests against a ceiling.
	headroom = 0.01

	runSpeed    = 7.5
	groundAccel = 60.0
	airAccel    = 22.5
	gravity     = 22.5
	jumpSpeed   = 7.875
	padSpeed    = 14.25
	padRadius   = 1.0

	// A portal takes a body within portalDepth of its wall, and puts it down
	// portalExit from the other, well clear of being taken back.
	portalDepth = 0.5
	portalExit  = 1.25
)

// motion is the part of a body that a client predicts.
type motion struct {
	X, Y     float64 `net:"min=-128,max=127.99609375,step=0.00390625,predict"`
	Z        float64 `net:"min=-3.75,max=56.24908447265625,step=0.00091552734375,predict"`
	VelX     float64 `net:"min=-8,max=8,step=0.015625,predict,owner"`
	VelY     float64 `net:"min=-8,max=8,step=0.015625,predict,owner"`
	VelZ     float64 `net:"min=-32,max=16,step=0.125,predict,owner"`
	Grounded bool    `net:"predict,owner"`
}

func (m *motion) feet() geom.Vec { return geom.Vec{X: m.X, Y: m.Y, Z: m.Z} }
func (m *motion) eye() geom.Vec  { return geom.Vec{X: m.X, Y: m.Y, Z: m.Z + eyeHeight} }

// Predict is the part of a player's input that the page runs too.
func (b *body) Predict(in input, s game.Step) {
	if b.step(in, s.Dt()) {
		s.Teleport()
	}
}

// step reloads and moves the body, and reports whether it went through a portal.
func (b *body) step(in input, dt float64) bool {
	in = b.able(in)
	b.Cooldown = max(b.Cooldown-1, 0)
	if in.Fire && b.Cooldown == 0 {
		b.Cooldown = reloadTicks
	}
	return temple().move(&b.motion, in, dt)
}

// able returns what the body can do of an input: nothing, while it is down.
func (b *body) able(in input) input {
	if b.Health == 0 {
		return input{}
	}
	return in
}

// move advances m by dt, and reports whether it went through a portal.
func (l *level) move(m *motion, in input, dt float64) bool {
	near := l.around(m.X, m.Y)
	m.accelerate(in, dt)
	m.slide(near, clamp(m.X+m.VelX*dt, l.halfX-bodyRadius), clamp(m.Y+m.VelY*dt, l.halfY-bodyRadius))
	m.fall(near, dt)
	if m.Grounded && l.onPad(m.feet()) {
		m.VelZ, m.Grounded = padSpeed, false
	}
	return l.crossPortal(m)
}

func (m *motion) accelerate(in input, dt float64) {
	forward, right := in.Forward, in.Right
	push := math.Sqrt(forward*forward + right*right)
	if push > 1 {
		forward, right = forward/push, right/push
	}
	// With no key held a body stops on the ground, and coasts in the air.
	if m.Grounded || push > 0 {
		sin, cos := geom.SinCos(in.Yaw)
		dx := (cos*forward+sin*right)*runSpeed - m.VelX
		dy := (sin*forward-cos*right)*runSpeed - m.VelY
		most := airAccel * dt
		if m.Grounded {
			most = groundAccel * dt
		}
		if gap := math.Sqrt(dx*dx + dy*dy); gap > most {
			dx, dy = dx*most/gap, dy*most/gap
		}
		m.VelX += dx
		m.VelY += dy
	}
	if m.Grounded && in.Jump {
		m.VelZ, m.Grounded = jumpSpeed, false
	}
}

// slide goes to (x, y) one axis at a time, stopping each at the first wall.
func (m *motion) slide(near []*geom.Ramp, x, y float64) {
	for _, s := range near {
		if m.blocked(s, x, m.Y) {
			x, m.VelX = stop(m.X, x, s.Min.X, s.Max.X), 0
		}
	}
	m.X = x
	for _, s := range near {
		if m.blocked(s, x, y) {
			y, m.VelY = stop(m.Y, y, s.Min.Y, s.Max.Y), 0
		}
	}
	m.Y = y
}

func (m *motion) blocked(s *geom.Ramp, x, y float64) bool {
	return covers(s, x, y, bodyRadius) && s.Min.Z < m.Z+bodyHeight-headroom && top(s, x, y) > m.Z+stepHeight
}

// stop returns where a body that goes from one place to another meets the solid
// between lo and hi. A body that began inside, on a map that has changed, walks out.
func stop(from, to, lo, hi float64) float64 {
	switch {
	case from <= lo-bodyRadius:
		return lo - bodyRadius
	case from >= hi+bodyRadius:
		return hi + bodyRadius
	}
	return to
}

// top returns the height at which a body at (x, y) stands on s.
func top(s *geom.Ramp, x, y float64) float64 {
	return s.Max.Z - drop(s.SlopeX, x, s.Min.X, s.Max.X) - drop(s.SlopeY, y, s.Min.Y, s.Max.Y)
}

// drop returns how far below a slope's peak the uphill edge of a body is.
func drop(slope, at, lo, hi float64) float64 {
	if slope > 0 {
		return slope * max(hi-bodyRadius-at, 0)
	}
	return -slope * max(at-bodyRadius-lo, 0)
}

// fall applies gravity. Whether a body stands is state of its own and is never
// inferred from its height, which rounding leaves a little off the floor.
func (m *motion) fall(near []*geom.Ramp, dt float64) {
	floor, ceiling := 0.0, math.Inf(1)
	for _, s := range near {
		if !covers(s, m.X, m.Y, bodyRadius) {
			continue
		}
		if height := top(s, m.X, m.Y); height <= m.Z+stepHeight {
			floor = max(floor, height)
		} else if s.Min.Z > m.Z {
			ceiling = min(ceiling, s.Min.Z-bodyHeight)
		}
	}
	if m.Grounded && m.Z-floor <= stepHeight {
		m.Z = floor
		return
	}
	m.VelZ -= gravity * dt
	m.Z += m.VelZ * dt
	if m.Z > ceiling {
		m.Z, m.VelZ = ceiling, min(m.VelZ, 0)
	}
	m.Grounded = m.Z <= floor && m.VelZ <= 0
	m.Z = max(m.Z, floor)
	if m.Grounded {
		m.VelZ = 0
	}
}

func (l *level) onPad(feet geom.Vec) bool {
	for _, p := range l.pads {
		dx, dy := feet.X-p.X, feet.Y-p.Y
		if dx*dx+dy*dy < padRadius*padRadius && math.Abs(feet.Z-p.Z) < stepHeight {
			return true
		}
	}
	return false
}

// crossPortal moves a body that has reached a portal to the other one. The two
// face each other, so it keeps its heading and its player's aim is left alone.
func (l *level) crossPortal(m *motion) bool {
	side := math.Copysign(1, m.X)
	y := side * l.portal.Y
	if math.Abs(m.X) < l.portal.X-portalDepth || math.Abs(m.Y-y) > l.portalWidth/2 ||
		m.Z+bodyHeight > l.portal.Z+l.portalHeight {
		return false
	}
	m.X, m.Y = -side*(l.portal.X-portalExit), m.Y-y-y
	return true
}
