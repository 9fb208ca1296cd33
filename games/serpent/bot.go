package serpent

import (
	"math"

	"github.com/roomtide/roomtide/roomd/game"
)

// mind is a bot's character, and what it last decided.
type mind struct {
	// Reaction is the number of ticks between two looks around. It is what lets a quick player cut a bot off.
	Reaction int
	// Temper is how readily it hunts, from 0 to 1.
	Temper float64

	Input input
	// Next is the tick of its next look. It hunts Prey until the tick Bored.
	Next, Bored game.Tick
	Prey        game.ID
}

func newMind(r *game.Room) mind {
	m := mind{Reaction: 2 + r.Rand().IntN(4), Temper: r.Rand().Float64()}
	switch r.Choice("bots") {
	case "easy":
		m.Reaction, m.Temper = m.Reaction+4, m.Temper/4
	case "hard":
		m.Reaction, m.Temper = 2, 0.5+m.Temper/2
	}
	return m
}

// driveBots lets every bot look before any moves, so that all see the same arena.
func (w *world) driveBots(r *game.Room) {
	for id, s := range w.Serpents.All() {
		if w.Serpents.Owner(id) == game.Nobody {
			w.think(r, id, s)
		}
	}
	for id, s := range w.Serpents.All() {
		if w.Serpents.Owner(id) == game.Nobody {
			w.act(r, s, s.Mind.Input)
		}
	}
	w.Serpents.Reindex()
}

// think decides on an input: towards prey or food, by the nearest way that is clear.
func (w *world) think(r *game.Room, id game.ID, s *serpent) {
	m := &s.Mind
	if s.State == burst || r.Tick() < m.Next {
		return
	}
	m.Next = r.Tick() + game.Tick(m.Reaction)
	want, hunting := w.hunt(r, id, s)
	if !hunting {
		want = w.forage(s)
	}
	m.Input = w.dodge(s, want)
}

// hunt heads for a point in front of a nearby head.
func (w *world) hunt(r *game.Room, id game.ID, s *serpent) (want input, hunting bool) {
	const scent = 220
	m := &s.Mind
	if r.Tick() >= m.Bored {
		m.Prey, m.Bored = 0, r.Tick()+game.Tick(2*tickRate+r.Rand().IntN(3*tickRate))
		if s.Score >= 15 && r.Rand().Float64() < m.Temper {
			nearest := math.Inf(1)
			for otherID, other := range w.Serpents.Near(s.X, s.Y, scent) {
				// The newly hatched are left to find their feet.
				if d := norm(other.X-s.X, other.Y-s.Y); otherID != id && other.Score >= 10 && d < nearest {
					m.Prey, nearest = otherID, d
				}
			}
		}
	}
	prey := w.Serpents.Get(m.Prey)
	if prey == nil || prey.State != alive {
		return input{}, false
	}
	distance := norm(prey.X-s.X, prey.Y-s.Y)
	lead := 2*(s.Girth+prey.Girth) + distance/2
	want = input{X: prey.X + prey.DirX*lead - s.X, Y: prey.Y + prey.DirY*lead - s.Y}
	want.Boost = distance < scent/2 && s.Score >= 10
	return want, distance < 1.5*scent
}

// forage heads for the best food for the way there, and races for a rich find.
func (w *world) forage(s *serpent) input {
	want, best := input{X: -s.X, Y: -s.Y}, 0.0
	circle := turningRadius(s.Girth)
	for _, p := range w.Pellets.Near(s.X, s.Y, 150) {
		dx, dy := p.X-s.X, p.Y-s.Y
		ahead, aside := dx*s.DirX+dy*s.DirY, math.Abs(dx*s.DirY-dy*s.DirX)
		if norm(ahead, aside-circle) < circle {
			continue // It would circle this one for ever.
		}
		distance := norm(dx, dy)
		// The longer it is, the less it likes to turn back, or it would lie in a knot.
		if worth := float64(p.Value) / (20 + distance + (2*circle+min(s.Length/2, 600))*(1-ahead/distance)); worth > best {
			want, best = input{X: dx, Y: dy, Boost: p.Value >= 6 && s.Score >= 30 && s.Mind.Temper > 0.4}, worth
		}
	}
	return want
}
