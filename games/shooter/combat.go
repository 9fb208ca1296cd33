package shooter

import (
	"math"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/geom"
)

const (
	reloadTicks = 8
	weaponRange = 80
	bodyDamage  = 25
	headDamage  = 50

	fullHealth   = 100
	mostHealth   = 150
	pickupHealth = 50
	pickupReach  = 1.2
	pickupTicks  = 15 * tickRate
)

// fire shoots from an eye at the others as they were drawn at tick seen.
func (w *world) fire(r *game.Room, id game.ID, eye geom.Vec, in input, seen float64) {
	b := w.Bodies.Get(id)
	b.Shots, b.Shielded = (b.Shots+1)%4, false
	ray := geom.Ray{From: eye, Dir: geom.Direction(in.Yaw, limitPitch(in.Pitch)), Len: weaponRange}
	if h := w.trace(id, ray, seen); h.Victim != 0 && w.Playing {
		w.damage(r, h)
	}
}

// trace finds the first body along a ray. It reads history and changes nothing.
func (w *world) trace(by game.ID, ray geom.Ray, seen float64) hit {
	ray = w.level.clip(ray)
	found, shape := hit{By: by}, figure()
	var capsules [12]geom.Capsule
	for id, b := range w.Bodies.At(seen).All() {
		if id == by || b.Health == 0 || !ray.Near(b.feet().Add(geom.Vec{Z: poseMiddle}), poseRadius) {
			continue
		}
		for i, c := range shape.pose(capsules[:0], &b) {
			if t, ok := c.Cast(ray); ok {
				ray.Len, found.Victim, found.Head = t, id, shape.parts[i].head
			}
		}
	}
	return found
}

func (w *world) damage(r *game.Room, h hit) {
	victim := w.Bodies.Get(h.Victim)
	if victim.Health == 0 || victim.Shielded || victim.allied(w.Bodies.Get(h.By)) {
		return
	}
	damage := bodyDamage
	if h.Head {
		damage = headDamage
	}
	victim.Health, victim.Attacker = max(victim.Health-damage, 0), h.By
	w.Hit.Send(w.Bodies.Owner(h.By), h)
	w.Hit.Send(w.Bodies.Owner(h.Victim), h)
	if victim.Health > 0 {
		return
	}
	victim.Fell = r.Tick()
	w.scoreOf(h.By).Kills++
	w.creditTeam(w.Bodies.Get(h.By).Team, 1)
	w.scoreOf(h.Victim).Deaths++
	w.Kill.Broadcast(h)
	if w.Pickups.Len() < w.Pickups.Cap() {
		down := w.level.clip(geom.Ray{From: victim.eye(), Dir: geom.Vec{Z: -1}, Len: weaponRange})
		at := down.At(down.Len)
		w.Pickups.Add(game.Nobody, pickup{X: at.X, Y: at.Y, Z: at.Z, Expires: r.Tick() + pickupTicks})
	}
}

func (p *pickup) at() geom.Vec { return geom.Vec{X: p.X, Y: p.Y, Z: p.Z} }

func (w *world) collectPickups(r *game.Room) {
	for id, p := range w.Pickups.All() {
		if r.Tick() >= p.Expires {
			w.Pickups.Remove(id)
			continue
		}
		for _, b := range w.Bodies.All() {
			if math.Abs(b.X-p.X) < pickupReach && b.Health > 0 && b.Health < mostHealth && b.feet().Sub(p.at()).Len() < pickupReach {
				b.Health = min(b.Health+pickupHealth, mostHealth)
				w.Pickups.Remove(id)
				break
			}
		}
	}
}
