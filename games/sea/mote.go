package sea

import (
	"math"

	"github.com/roomtide/roomtide/roomd/game"
)

const (
	// seaSide is the width and height of the world's currents.
	seaSide   = 32 * cellSize
	radius    = 9.0
	maxThrust = 12.5
	// A swimming mote tends to 30 units/s more than the water, and an idle one soon drifts with it.
	swimDrag = maxThrust / 30
	idleDrag = 1.2
	// catchRate is how quickly a mote takes up the speed of a lane that runs its way.
	catchRate = 2.2
	// finRate is how quickly a mote's course swings to its thrust. A turn never adds speed.
	finRate = 3.0
	// bounce is the share of its closing speed that a collision gives back.
	bounce = 0.6
)

const (
	// Motes that meet faster than hardHit are stunned.
	hardHit   = 75.0
	stunTicks = 24
	safeTicks = 3 * tickRate
)

func (m *mote) at() game.Vec { return game.Vec{X: m.X, Y: m.Y} }

// Predict moves a player's mote, in the room and in the page.
func (m *mote) Predict(in input, s game.Step) { m.swim(in.Thrust, seaSide, s.Dt()) }

// swim moves the mote by one input.
func (m *mote) swim(thrust game.Vec, side, dt float64) {
	if m.Stun > 0 {
		m.Stun--
		thrust = game.Vec{}
	}
	thrust = limited(thrust, 1) // rounding can leave a diagonal a little longer
	v, drag := m.Vel, idleDrag
	if effort := length(thrust); effort > 0 {
		heading, speed := times(thrust, 1/effort), length(v)
		v = plus(v, times(minus(times(heading, speed), v), finRate*effort*dt))
		caught := max(dot(m.Flow, heading)-speed, 0)
		v = plus(v, times(heading, (maxThrust+catchRate*caught)*effort*dt))
		drag = swimDrag
	}
	v = plus(v, times(minus(m.Flow, m.Vel), drag*dt))
	m.X, m.Vel.X = travel(m.X, v.X, side, dt)
	m.Y, m.Vel.Y = travel(m.Y, v.Y, side, dt)
	m.Thrust = thrust
}

// travel moves along one axis, and bounces off the shore.
func travel(at, speed, side, dt float64) (float64, float64) {
	switch at += speed * dt; {
	case at < radius:
		return radius, math.Abs(speed) * bounce
	case at > side-radius:
		return side - radius, -math.Abs(speed) * bounce
	}
	return at, speed
}

// collide bounces the motes that touch, and stuns those that meet hard.
func (w *race) collide(r *game.Room) {
	w.motes.Reindex()
	for idA, a := range w.motes.All() {
		for idB, b := range w.motes.Near(a.X, a.Y, 2*radius) {
			if idB <= idA || rebound(a, b) < hardHit || r.Tick() < max(a.SafeUntil, b.SafeUntil) {
				continue
			}
			a.Stun, b.Stun = stunTicks, stunTicks
			a.SafeUntil, b.SafeUntil = r.Tick()+safeTicks, r.Tick()+safeTicks
			w.Crash.Broadcast(crash{A: idA, B: idB})
		}
	}
	for _, m := range w.motes.All() {
		at := w.water.within(m.at(), radius)
		m.X, m.Y = at.X, at.Y
	}
}

// rebound parts two motes, and returns the speed at which they were closing.
func rebound(a, b *mote) float64 {
	apart := minus(b.at(), a.at())
	normal := apart
	// Head on at full speed, their centres can pass each other within a tick.
	if before := plus(apart, times(minus(a.Vel, b.Vel), 1.0/tickRate)); dot(before, apart) <= 0 {
		normal = before
	}
	if size := length(normal); size > 0 {
		normal = times(normal, 1/size)
	} else {
		normal = game.Vec{X: 1}
	}
	shift := times(normal, max(radius-dot(apart, normal)/2, 0))
	a.X, a.Y, b.X, b.Y = a.X-shift.X, a.Y-shift.Y, b.X+shift.X, b.Y+shift.Y

	closing := max(dot(minus(a.Vel, b.Vel), normal), 0)
	impulse := times(normal, closing*(1+bounce)/2)
	a.Vel, b.Vel = minus(a.Vel, impulse), plus(b.Vel, impulse)
	return closing
}
