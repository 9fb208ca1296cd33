package serpent

import (
	"math"
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
)

const dt = 1.0 / tickRate

func near(a, b, tolerance float64) bool { return math.Abs(a-b) <= tolerance }

func TestGirthIsLogarithmicInScore(t *testing.T) {
	for score, want := range map[int]float64{0: 6, 180: 10, 10_000: 24, maxScore: 24} {
		if got := girthAt(score); got != want {
			t.Errorf("the girth at %d is %v, want %v", score, got, want)
		}
	}
	if a, b := girthAt(4000)-girthAt(2000), girthAt(8000)-girthAt(4000); !near(a, b, 0.1) {
		t.Errorf("one doubling adds %v and the next %v", a, b)
	}
}

func TestLengthStartsAt16AndIs94AfterTwentyPellets(t *testing.T) {
	r := empty(t)
	ann := r.Join("Ann")
	length := func() float64 { return ann.World().Serpents.Of(ann.Player()).Length }
	put(r, ann, 0, 0, 0, 0)
	ann.Hold(input{X: 1})
	if r.Step(1); length() != 16 {
		t.Errorf("it starts at %v", length())
	}
	for i := range 20 {
		r.World().Pellets.Add(game.Nobody, pellet{X: 40 + 20*float64(i), Value: 1})
	}
	if r.Step(7 * tickRate); length() != 94 {
		t.Errorf("it grew to %v", length())
	}
}

func TestSpeedIs80Or144WithBoostWhichCostsScore(t *testing.T) {
	for _, c := range []struct {
		boost        bool
		score, after int
		speed        float64
	}{{false, 50, 50, 80}, {true, 50, 46, 144}, {true, 0, 0, 80}} {
		r := empty(t)
		ann := r.Join("Ann")
		s := put(r, ann, 0, 0, 0, c.score)
		ann.Hold(input{X: 1, Boost: c.boost})
		if r.Step(tickRate); !near(s.X, c.speed, 0.5) || s.Score != c.after {
			t.Errorf("%+v went %v in a second, and has %d", c, s.X, s.Score)
		}
	}
}

func TestVerticesAreAThirdOfTheGirthApartHoweverManyFallInAStep(t *testing.T) {
	for _, score := range everyGirth() {
		for _, boost := range []bool{false, true} {
			var s serpent
			s.place(game.Vec{}, 0, score)
			travelled, apart := 0.0, s.Girth/3
			for tick := range game.Tick(200) {
				in, from := weave(tick, score), game.Vec{X: s.X, Y: s.Y}
				in.Boost = boost
				s.crawl(in, dt)
				travelled += between(from, game.Vec{X: s.X, Y: s.Y})
			}
			if want := travelled / apart; !near(float64(s.Laid), want, 1.01) {
				t.Fatalf("girth %v, boost %v: %d vertices, want %.1f", s.Girth, boost, s.Laid, want)
			}
			for i := 1; i < s.Body.Len(); i++ {
				// Across a corner of the path, the straight line is a little shorter.
				if d := between(s.Body.At(i-1), s.Body.At(i)); d > apart+0.001 || d < 0.99*apart {
					t.Fatalf("girth %v, boost %v: vertices %v apart", s.Girth, boost, d)
				}
			}
		}
	}
}

// A page cuts the body at Length, so it must never be shorter, nor have much to spare.
func TestTheBodyCoversItsReportedLengthAtEveryGirth(t *testing.T) {
	for _, score := range everyGirth() {
		var s serpent
		s.place(game.Vec{}, 0, score)
		for tick := range game.Tick(400) {
			if tick == 300 {
				s.setScore(score / 2)
			}
			s.crawl(weave(tick, score), dt)
			if s.Arc < s.Length {
				t.Fatalf("girth %v, tick %d: a body of %v is reported as %v", s.Girth, tick, s.Arc, s.Length)
			}
		}
		arc := 0.0
		for i := 1; i < s.Body.Len(); i++ {
			arc += between(s.Body.At(i-1), s.Body.At(i))
		}
		if !near(arc, s.Arc, 1e-6) || arc > s.Length+2*spacing(girthAt(score)) {
			t.Fatalf("girth %v: a body of %v is kept as %v and reported as %v", s.Girth, arc, s.Arc, s.Length)
		}
	}
}

// netcode/prediction.test.ts replays these.
func TestSteeringTraces(t *testing.T) {
	for name, score := range map[string]int{"thin": 10, "thick": 2000} {
		r := empty(t)
		ann := r.Join("Ann")
		s := put(r, ann, 0, 0, 1, score)
		r.Step(1)
		ann.CheckTrace("testdata/"+name+".json", func() {
			for tick := range game.Tick(120) {
				in := weave(tick+70, 0)
				switch tick / 10 {
				case 4:
					in = input{}
				case 7:
					in = input{X: -s.DirX, Y: -s.DirY}
				}
				ann.Send(in)
				r.Step(1)
				s.setScore(score)
			}
		})
	}
}
