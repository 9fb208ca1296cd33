package shooter

import (
	"math"
	"strconv"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/geom"
)

// bot is the mind of a body that nobody plays. It acts through the same input
// as a person, knows only what is in front of it, and is late and shaky.
type bot struct {
	Body game.ID
	// Clumsiness scales its reaction time and the error of its aim.
	Clumsiness float64

	// Goal is the spawn point that it is heading for, by way of Waypoint.
	Goal     int
	Waypoint geom.Vec
	Stuck    int

	// Enemy is whom it has seen, and ReadyAt when it will have reacted.
	Enemy   game.ID
	ReadyAt game.Tick
	// Dodge is its sidestep in a fight, from -1 to 1, until DodgeUntil.
	Dodge      float64
	DodgeUntil game.Tick

	// The hand on the mouse: how fast it is turning, and how far it has drifted.
	YawRate, PitchRate   float64
	YawDrift, PitchDrift float64
}

const (
	reactionTicks = 10
	// halfView is how far to either side a bot notices someone, in radians.
	halfView = 1.0
	botRange = 32
)

var botNames = [...]string{
	"Barnacle", "Marlin", "Urchin", "Kelp", "Nautilus", "Moray", "Limpet", "Skipjack", "Cuttle", "Manta",
	"Wrasse", "Conch", "Petrel", "Krill", "Dugong", "Sprat", "Anemone",
}

func botName(n int) string {
	name := botNames[n%len(botNames)]
	if n >= len(botNames) {
		name += " " + strconv.Itoa(n/len(botNames)+1)
	}
	return name
}

func newBot(r *game.Room, id game.ID) bot {
	b := bot{Body: id, Clumsiness: 0.85 + 0.4*r.Rand().Float64(), Goal: -1}
	switch r.Choice("bots") {
	case "easy":
		b.Clumsiness *= 1.6
	case "hard":
		b.Clumsiness *= 0.5
	}
	return b
}

func (b *bot) think(r *game.Room, w *world) input {
	me := w.Bodies.Get(b.Body)
	if me.Health == 0 {
		b.Enemy, b.Goal = 0, -1
		return input{}
	}
	if (int(r.Tick())+int(b.Body))%4 == 0 {
		b.look(r, w, me)
	}
	way, jump := b.travel(r, w, me)
	yaw, pitch := math.Atan2(way.Y, way.X), 0.0

	enemy := w.Bodies.Get(b.Enemy)
	fighting := enemy != nil && enemy.Health > 0 && r.Tick() >= b.ReadyAt && w.Playing
	if fighting {
		// It aims at where the enemy was a moment ago, so a sidestep beats it.
		late := geom.Vec{X: enemy.VelX, Y: enemy.VelY}.Scale(-0.02 * b.Clumsiness)
		line := enemy.feet().Add(late).Add(geom.Vec{Z: 1.05}).Sub(me.eye())
		yaw, pitch = line.Angles()
		if me.Grounded && !jump {
			way, jump = b.dodge(r, way, line)
		}
	}

	in := b.turn(r, me, yaw, pitch)
	in.Jump = jump
	in.Fire = fighting && math.Abs(geom.Arc(in.Yaw, yaw)) < 0.3 && r.Rand().IntN(4) == 0
	if length := math.Hypot(way.X, way.Y); length > 0 {
		sin, cos := math.Sincos(in.Yaw)
		push := min(length*2, 1) / length
		in.Forward, in.Right = (way.X*cos+way.Y*sin)*push, (way.X*sin-way.Y*cos)*push
	}
	return in
}

// look keeps the enemy while it is in sight, and otherwise picks the nearest one
// that is in front, or that has just hit it.
func (b *bot) look(r *game.Room, w *world, me *body) {
	inSight := func(other *body) bool {
		return other.Health > 0 && !other.Shielded && w.level.blocker(me.eye(), other.eye()) == nil
	}
	if enemy := w.Bodies.Get(b.Enemy); enemy != nil {
		if inSight(enemy) {
			return
		}
		b.Goal = w.routes.nearestGoal(enemy.feet())
	}
	b.Enemy = 0
	nearest, facing := float64(botRange), geom.Direction(me.Yaw, 0)
	for id, other := range w.Bodies.All() {
		line := other.feet().Sub(me.feet())
		d := line.Len()
		if id != b.Body && !me.allied(other) && d < nearest && (id == me.Attacker || line.Dot(facing) > d*math.Cos(halfView)) && inSight(other) {
			b.Enemy, nearest = id, d
		}
	}
	me.Attacker = 0
	b.ReadyAt = r.Tick() + game.Tick(reactionTicks*b.Clumsiness)
}

// travel returns the way to go, as a vector from the bot, and whether to jump.
func (b *bot) travel(r *game.Room, w *world, me *body) (way geom.Vec, jump bool) {
	rt := w.routes
	if b.Stuck++; me.VelX*me.VelX+me.VelY*me.VelY > 4 {
		b.Stuck = 0
	}
	if b.Goal < 0 || b.Goal >= len(rt.next) || b.Stuck > tickRate {
		b.Goal, b.Stuck = r.Rand().IntN(len(rt.next)), 0
		b.Waypoint = rt.level.spawns[b.Goal].at
	}

	spot := rt.spotAt(me.feet())
	if me.VelZ == padSpeed {
		spot = rt.padSpot(me.feet())
	} else if !me.Grounded {
		spot = -1
	}
	if spot >= 0 {
		h := rt.next[b.Goal][spot]
		if h == nil {
			b.Goal = -1
			return b.Waypoint.Sub(me.feet()), false
		}
		b.Waypoint, jump = h.aim, h.jump
		// Aiming between this hop and the next rounds off the corners of the grid.
		if after := rt.next[b.Goal][h.to]; after != nil && !jump && !after.jump && after.aim.Sub(h.aim).Len() < 1.5 {
			b.Waypoint = h.aim.Add(after.aim).Scale(0.5)
		}
	} else if me.Grounded && math.Hypot(b.Waypoint.X-me.X, b.Waypoint.Y-me.Y) < 0.5 {
		// It is on the lip of a drop, where no spot is: step off.
		b.Waypoint = b.Waypoint.Add(geom.Direction(me.Yaw, 0))
	}

	if me.Health < fullHealth && me.Grounded {
		for _, p := range w.Pickups.All() {
			if to := p.at().Sub(me.feet()); math.Abs(to.Z) < stepHeight && to.Len() < 6 &&
				rt.level.blocker(me.feet().Add(geom.Vec{Z: 0.5}), p.at().Add(geom.Vec{Z: 0.5})) == nil {
				return to, false
			}
		}
	}
	// A hop frees it from a low ledge that a rounded corner has run it into.
	return b.Waypoint.Sub(me.feet()), jump || b.Stuck == 6
}

// dodge mixes a sidestep, which changes at random, into the way that it was going.
func (b *bot) dodge(r *game.Room, way, line geom.Vec) (geom.Vec, bool) {
	rng, jump := r.Rand(), false
	if r.Tick() >= b.DodgeUntil {
		b.Dodge, b.DodgeUntil = float64(rng.IntN(3)-1), r.Tick()+game.Tick(12+rng.IntN(20))
		jump = rng.IntN(7) == 0
	}
	line.Z, way.Z = 0, 0
	distance := max(line.Len(), 0.1)
	way = way.Scale(0.35 / max(way.Len(), 0.1)).Add(geom.Vec{X: line.Y, Y: -line.X}.Scale(b.Dodge / distance))
	if distance < 4 {
		way = way.Sub(line.Scale(0.6 / distance))
	}
	return way, jump
}

// turn moves the aim towards a direction as a hand does: it speeds up, overshoots a little, and drifts.
func (b *bot) turn(r *game.Room, me *body, yaw, pitch float64) input {
	shake := 0.034 * b.Clumsiness
	b.YawDrift = b.YawDrift*0.92 + r.Rand().NormFloat64()*shake
	b.PitchDrift = b.PitchDrift*0.92 + r.Rand().NormFloat64()*shake/2
	b.YawRate = clamp(b.YawRate*0.5+geom.Arc(me.Yaw, yaw+b.YawDrift)*0.2, 0.3)
	b.PitchRate = b.PitchRate*0.5 + (pitch+b.PitchDrift-me.Pitch)*0.15
	return input{Yaw: geom.Arc(0, me.Yaw+b.YawRate), Pitch: me.Pitch + b.PitchRate}
}
