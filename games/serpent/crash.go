package serpent

import "github.com/roomtide/roomtide/roomd/game"

const (
	// softTail is how many vertices at the tail cannot be hit: two that are not
	// drawn, and one girth of the tapering tip.
	softTail = 5
	// A burst leaves this share of the score as food, in at most maxRemains pellets.
	remainsShare = 0.7
	maxRemains   = 600
	// newsworthy is the lowest rank whose burst everyone hears of.
	newsworthy = 3
)

// crash is a head that has hit a body, or with no killer, the edge.
type crash struct{ victim, killer game.ID }

// findCrashes lists the collisions of this tick. Nobody bursts yet, so the order of the rows decides nothing.
func (w *world) findCrashes() {
	w.crashes = w.crashes[:0]
	for id, s := range w.Serpents.All() {
		if s.State != burst && norm(s.X, s.Y)+s.Girth > w.Radius {
			w.crashes = append(w.crashes, crash{victim: id})
		} else if killer := w.struck(s); killer != 0 {
			w.crashes = append(w.crashes, crash{id, killer})
		}
		s.Laid = 0
	}
}

// struck returns the serpent that s has run into. A late player takes several
// steps in one tick, so every new vertex counts as a place where the head was.
func (w *world) struck(s *serpent) game.ID {
	if s.State != alive {
		return 0
	}
	laid := min(s.Laid, s.Body.Len())
	for id, other := range w.Serpents.Reaching(s.X, s.Y, s.Gap+float64(laid)*spacing(s.Girth)+s.Girth+maxGirth) {
		if other == s || other.State != alive {
			continue
		}
		if other.blocks(game.Vec{X: s.X, Y: s.Y}, s.Girth) {
			return id
		}
		for i := range laid {
			if other.blocks(s.Body.At(s.Body.Len()-1-i), s.Girth) {
				return id
			}
		}
	}
	return 0
}

// blocks reports whether a circle touches the serpent.
func (s *serpent) blocks(at game.Vec, radius float64) bool {
	for i, v := range s.Body.Near(at.X, at.Y, radius+s.Girth) {
		if i >= softTail && touches(v.X-at.X, v.Y-at.Y, radius, s.Girth) {
			return true
		}
	}
	return touches(s.X-at.X, s.Y-at.Y, radius, s.Girth)
}

// facing is the greater, the more squarely s heads for the other's head.
func (s *serpent) facing(other *serpent) float64 {
	return s.DirX*(other.X-s.X) + s.DirY*(other.Y-s.Y)
}

// settleCrashes bursts the victims. Of two that hit each other, the one that was
// cut off bursts and the one that crossed lives. Head on, both burst.
func (w *world) settleCrashes(r *game.Room) {
	for _, c := range w.crashes {
		victim, killer := w.Serpents.Get(c.victim), w.Serpents.Get(c.killer)
		spared := false
		for _, back := range w.crashes {
			spared = spared || back == crash{c.killer, c.victim} && victim.facing(killer) < killer.facing(victim)-1
		}
		if spared {
			continue
		}
		news := obituary{Victim: c.victim, Killer: c.killer, VictimName: victim.Name, Score: victim.Score}
		if killer != nil {
			news.KillerName = killer.Name
			killer.Kills = min(killer.Kills+1, 9999)
		}
		if victim.Rank <= newsworthy {
			w.Burst.Broadcast(news)
		} else {
			w.Burst.Send(w.Serpents.Owner(c.victim), news)
			w.Burst.Send(w.Serpents.Owner(c.killer), news)
		}
		w.burst(r, victim)
	}
}

// burst turns a body into pellets. Even a serpent with no score leaves a few.
func (w *world) burst(r *game.Room, s *serpent) {
	if s.State == burst {
		return
	}
	food := 3 + int(remainsShare*float64(s.Score))
	pellets := min(food, 3+int(s.Length/(1.5*s.Girth)), maxRemains)
	for i := range pellets {
		share := food*(i+1)/pellets - food*i/pellets
		w.scatter(r, s.Body.At(s.Body.Len()*i/pellets), s.Girth, share, s.Skin)
	}
	s.Body.Trim(0)
	// The girth stays, and with it the view of the remains.
	s.State, s.Until, s.Score, s.Length, s.Boosting = burst, r.Tick()+burstTicks, 0, 0, false
}
