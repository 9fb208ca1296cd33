package serpent

import (
	"math"

	"github.com/roomtide/roomtide/roomd/game"
)

const (
	cruiseSpeed, boostSpeed = 80, 144
	// burnEvery is how many steps of boost one payment buys.
	burnEvery = 5
)

// head is the part of a serpent that its player's page predicts.
type head struct {
	X, Y float64 `net:"min=-6144,max=6144,step=0.0625,predict"`
	// The heading is a vector, so that steering needs no sine or cosine.
	DirX, DirY float64 `net:"min=-1,max=1,step=0.00390625,predict"`
	Boosting   bool    `net:"predict"`
}

// agility is the tangent of the sharpest turn in one step. It falls in stages, so
// that growing seldom spoils a prediction.
func agility(girth float64) float64 { return 4 / (math.Floor(girth) + 11) }

func norm(x, y float64) float64 { return math.Sqrt(x*x + y*y) }

// Predict moves a player's head, in the room and in the page.
func (s *serpent) Predict(in input, step game.Step) {
	if s.State != burst {
		s.steer(in, step.Dt())
	}
}

// steer turns and moves the head.
func (s *serpent) steer(in input, dt float64) {
	x, y := s.DirX, s.DirY
	if in.X != 0 || in.Y != 0 {
		ahead, aside := x*in.X+y*in.Y, x*in.Y-y*in.X
		turn := agility(s.Girth)
		switch {
		case math.Abs(aside) <= turn*ahead:
			x, y = in.X, in.Y
		case aside < 0:
			x, y = x+turn*y, y-turn*x
		default:
			x, y = x-turn*y, y+turn*x
		}
	}
	size := norm(x, y)
	s.DirX, s.DirY = x/size, y/size
	s.Boosting = in.Boost && s.Score > 0
	s.X += s.DirX * s.stride(dt)
	s.Y += s.DirY * s.stride(dt)
}

// stride is how far the head goes in one step.
func (h *head) stride(dt float64) float64 {
	if h.Boosting {
		return boostSpeed * dt
	}
	return cruiseSpeed * dt
}

// crawl moves the head one step, and the body after it.
func (s *serpent) crawl(in input, dt float64) {
	s.steer(in, dt)
	s.drag(dt)
}

// drag moves the body after a head that has taken one step.
func (s *serpent) drag(dt float64) {
	distance, apart := s.stride(dt), spacing(s.Girth)
	for s.Gap += distance; s.Gap >= apart; {
		// Only if the girth has just shrunk can a vertex be due before this step began.
		s.Gap = min(s.Gap-apart, distance)
		s.lay(game.Vec{X: s.X - s.DirX*s.Gap, Y: s.Y - s.DirY*s.Gap})
	}

	// Growing slower than it moves, and with a vertex to spare, the body is never shorter than Length.
	s.Length = min(max(lengthAt(s.Score), s.Length-4*distance), s.Length+distance/2)
	drop := 0
	for ; drop < s.Body.Len()-2; drop++ {
		last := between(s.Body.At(drop), s.Body.At(drop+1))
		if s.Arc-last < s.Length+apart {
			break
		}
		s.Arc -= last
	}
	s.Body.Trim(s.Body.Len() - drop)
}

func (s *serpent) lay(at game.Vec) {
	s.Body.Append(at)
	if n := s.Body.Len(); n > 1 {
		s.Arc += between(s.Body.At(n-2), s.Body.At(n-1))
	}
	s.Laid++
}

func between(a, b game.Vec) float64 { return norm(a.X-b.X, a.Y-b.Y) }

// burn takes the price of boosting, which rises with the score, and drops half of it behind the tail.
func (w *world) burn(r *game.Room, s *serpent) {
	if !s.Boosting {
		return
	}
	if s.Burnt++; s.Burnt%burnEvery != 0 {
		return
	}
	price := 1 + s.Score/400
	s.setScore(s.Score - price)
	if s.Burnt == 2*burnEvery {
		s.Burnt = 0
		w.scatter(r, s.Body.At(0), s.Girth/2, price, s.Skin)
	}
}
