package serpent

import (
	"math"

	"github.com/roomtide/roomtide/roomd/game"
)

const (
	burstTicks     = 3 * tickRate
	hatchlingTicks = 2 * tickRate
	// elbowRoom is how far from every body a serpent tries to hatch.
	elbowRoom = 140
)

var botNames = [...]string{
	"Noodle", "Moray", "Ribbon", "Zigzag", "Nessie", "Conger", "Slinky", "Mamba", "Kelp", "Wiggles",
	"Viper", "Udon", "Lamprey", "Squiggle", "Hydra", "Boa", "Shoelace", "Krait", "Eddy", "Pretzel",
	"Adder", "Linguine", "Oarfish", "Sidewinder", "Naga", "Twizzle", "Cobra", "Riptide", "Fang", "Doodle",
	"Taipan", "Bucatini", "Elver", "Lasso", "Ouro", "Garter", "Streamer", "Asp", "Ripple", "Monty",
	"Wyrm", "Licorice", "Racer", "Tangle", "Hiss", "Coil", "Ramen", "Basil", "Undertow", "Loop",
}

// enter adds a serpent, which is a bot if p is Nobody.
func (w *world) enter(r *game.Room, p game.Player, name string) {
	w.Entered++
	id := w.Serpents.Add(p, serpent{Name: name, Skin: w.Entered % skins, Mind: newMind(r)})
	w.hatch(r, id, w.Serpents.Get(id))
}

func (w *world) remove(r *game.Room, id game.ID) {
	w.burst(r, w.Serpents.Get(id))
	w.Serpents.Remove(id)
}

// seatBots adds bots, or removes the smallest, until the serpents make up the crowd.
func (w *world) seatBots(r *game.Room) {
	for w.Serpents.Len() < w.Crowd {
		w.enter(r, game.Nobody, w.freeName())
	}
	for w.Serpents.Len() > w.Crowd {
		smallest, least := game.ID(0), math.MaxInt
		for id, s := range w.Serpents.All() {
			if s.Score < least && w.Serpents.Owner(id) == game.Nobody {
				smallest, least = id, s.Score
			}
		}
		if smallest == 0 {
			return
		}
		w.remove(r, smallest)
	}
}

// freeName returns a name that no serpent has, if there is one.
func (w *world) freeName() (name string) {
	for i := range botNames {
		name = botNames[(w.Entered+i)%len(botNames)]
		taken := false
		for _, s := range w.Serpents.All() {
			taken = taken || s.Name == name
		}
		if !taken {
			break
		}
	}
	return name
}

// hatch starts a life in an open place, heading for the middle.
func (w *world) hatch(r *game.Room, id game.ID, s *serpent) {
	var at game.Vec
	for tries, crowded := 0, true; crowded && tries < 16; tries++ {
		at, crowded = somewhere(r, 0.8*w.Radius), false
		for range w.Serpents.Reaching(at.X, at.Y, elbowRoom) {
			crowded = true
			break
		}
	}
	s.place(at, math.Atan2(-at.Y, -at.X), 0)
	s.State, s.Until, s.Kills = hatchling, r.Tick()+hatchlingTicks, 0
	w.Serpents.Teleport(id)
}

// place lays the shortest body out straight behind a head.
func (s *serpent) place(at game.Vec, heading float64, score int) {
	sin, cos := math.Sincos(heading)
	s.head = head{X: at.X, Y: at.Y, DirX: cos, DirY: sin}
	s.setScore(score)
	s.Body.Trim(0)
	s.Length, s.Arc, s.Gap, s.Burnt = minLength, 0, 0, 0
	apart := spacing(s.Girth)
	for i := math.Ceil(minLength/apart) + 1; i >= 0; i-- {
		s.lay(game.Vec{X: at.X - cos*i*apart, Y: at.Y - sin*i*apart})
	}
	s.Laid = 0
}

// mature gives a serpent a score, and lets it wander unharmed until its body has grown to match.
func (w *world) mature(r *game.Room, s *serpent, score int) {
	s.setScore(score)
	for bend := 0.0; s.Length < lengthAt(score); {
		bend = 0.95*bend + 0.02*r.Rand().NormFloat64()
		in := input{X: s.DirX - bend*s.DirY, Y: s.DirY + bend*s.DirX}
		if norm(s.X, s.Y) > w.Radius-elbowRoom {
			in = input{X: -s.X, Y: -s.Y}
		}
		s.crawl(in, r.Dt())
	}
	s.Laid = 0
}
