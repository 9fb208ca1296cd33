package libraries

import (
	"sync"

	"github.com/ByteArena/box2d"

	"github.com/roomtide/roomtide/roomd/game"
)

// Crate is all that is true of one body. Its velocities are saved, and not sent.
type Crate struct {
	X, Y     float64 `net:"min=-50,max=50,step=0.01"`
	Angle    float64 `net:"angle"`
	Velocity game.Vec
	Spin     float64
}

// Yard has crates that fall on a floor.
type Yard struct {
	Crates game.Table[Crate] `net:"cap=64"`
}

// This library has package variables, and a worker steps several rooms at once.
var library sync.Mutex

// Step builds the library's world from the rows, steps it once, and copies the result back.
func (w *Yard) Step(r *game.Room) {
	library.Lock()
	defer library.Unlock()
	physics := box2d.MakeB2World(box2d.MakeB2Vec2(0, -10))
	addBox(&physics, box2d.B2BodyType.B2_staticBody, Crate{Y: -50}, 50)
	var bodies []*box2d.B2Body
	for _, crate := range w.Crates.All() {
		bodies = append(bodies, addBox(&physics, box2d.B2BodyType.B2_dynamicBody, *crate, 0.5))
	}
	physics.Step(r.Dt(), 20, 6)
	for _, crate := range w.Crates.All() {
		*crate, bodies = crateOf(bodies[0]), bodies[1:]
	}
}

func addBox(physics *box2d.B2World, kind uint8, c Crate, half float64) *box2d.B2Body {
	def, shape := box2d.MakeB2BodyDef(), box2d.MakeB2PolygonShape()
	def.Type, def.Position, def.Angle = kind, box2d.MakeB2Vec2(c.X, c.Y), c.Angle
	def.LinearVelocity, def.AngularVelocity = box2d.MakeB2Vec2(c.Velocity.X, c.Velocity.Y), c.Spin
	shape.SetAsBox(half, half)
	body := physics.CreateBody(&def)
	body.CreateFixture(&shape, 1)
	return body
}

func crateOf(body *box2d.B2Body) Crate {
	at, velocity := body.GetPosition(), body.GetLinearVelocity()
	return Crate{X: at.X, Y: at.Y, Angle: body.GetAngle(), Velocity: game.Vec(velocity), Spin: body.GetAngularVelocity()}
}
