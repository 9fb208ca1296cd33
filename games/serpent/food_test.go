package serpent

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
)

// A page draws the head anywhere along its step. The pellet grazes it at some point of
// the way, and is really further off by as much as the wire may have rounded it.
func TestVisibleContactWithFoodAlwaysConsumesItAtEveryGirth(t *testing.T) {
	w, random := empty(t).World(), rand.New(rand.NewPCG(1, 2))
	const rounding = 0.25
	for _, score := range everyGirth() {
		for try := range 24 {
			var s serpent
			s.place(game.Vec{}, 0, score)
			girth, value := s.Girth, 1+try*try/8
			sin, cos := math.Sincos(math.Pi/2 + float64(try%2)*random.NormFloat64())
			away := girth + pelletRadius(value) + rounding
			id := w.Pellets.Add(game.Nobody, pellet{X: boostSpeed*dt*random.Float64() + away*cos, Y: away * sin, Value: value})
			w.eat(&s, reach(girth))
			s.X += boostSpeed * dt
			if w.eat(&s, reach(girth)); w.Pellets.Get(id) != nil || s.Score != score+value {
				t.Fatalf("at girth %v a pellet of %d was touched, and the score went from %d to %d", girth, value, score, s.Score)
			}
		}
	}
}

func TestAHeadsReachIsNeverBelow10(t *testing.T) {
	r := empty(t)
	ann := r.Join("Ann")
	s := put(r, ann, 0, 0, 0, 0)
	within := r.World().Pellets.Add(game.Nobody, pellet{X: 4, Y: 10 + crumbRadius, Value: 1})
	beyond := r.World().Pellets.Add(game.Nobody, pellet{X: 4, Y: -10.1 - crumbRadius, Value: 1})
	ann.Send(input{X: 1})
	if r.Step(1); r.World().Pellets.Get(within) != nil || r.World().Pellets.Get(beyond) == nil {
		t.Errorf("the thinnest serpent ate %d", s.Score)
	}
	for _, score := range everyGirth() {
		if girth := girthAt(score); reach(girth) < max(10, girth) {
			t.Errorf("girth %v reaches %v", girth, reach(girth))
		}
	}
}

func TestBlobsAbsorbAnyCrumbCentredWithinThem(t *testing.T) {
	r, random := empty(t), rand.New(rand.NewPCG(3, 4))
	w := r.World()
	for value := 2; value < maxValue; value += 1 + value/8 {
		for try := range 8 {
			w.Pellets.Clear()
			sin, cos := math.Sincos(7 * random.Float64())
			away := pelletRadius(value) * float64(try) / 7
			// Either may be the older, and the older has fallen asleep.
			pair := [2]pellet{{X: 96, Value: value}, {X: 96 + away*cos, Y: away * sin, Value: 1}}
			for i := range pair {
				w.Pellets.Add(game.Nobody, pair[(i+try)%2])
				r.Step(1)
			}
			for _, p := range w.Pellets.All() {
				if p.Value != value+1 || p.X != 96 || p.Y != 0 || w.Pellets.Len() != 1 {
					t.Fatalf("a blob of %d with a crumb %v from its centre left %+v", value, away, *p)
				}
			}
		}
	}
}

func TestPelletsPullAt1Point6AtContactAndPoint32AtTheLimit(t *testing.T) {
	r := empty(t)
	w := r.World()
	for _, value := range []int{1, 4, 500} {
		for gap, want := range map[float64]float64{0.001: 1.6, pullRange / 2: 0.96, pullRange: 0.32, pullRange + 0.01: 0} {
			w.Pellets.Clear()
			from := crumbRadius + gap + pelletRadius(value)
			a, b := w.Pellets.Add(game.Nobody, pellet{Value: value}), w.Pellets.Add(game.Nobody, pellet{X: from, Value: 1})
			r.Step(1)
			if left, right := w.Pellets.Get(a).X/dt, (from-w.Pellets.Get(b).X)/dt; !near(left, want, 0.001) || !near(right, want, 0.001) {
				t.Errorf("a pellet of %d and a crumb, %v apart, move at %v and %v, want %v", value, gap, left, right, want)
			}
		}
	}
}

func TestNoPelletSleepsInRangeOfAnotherAndMergingLosesNoFood(t *testing.T) {
	r, random := empty(t), rand.New(rand.NewPCG(5, 6))
	w, sown := r.World(), 0
	for range 600 {
		value := 1 + random.IntN(3)*random.IntN(3)
		w.Pellets.Add(game.Nobody, pellet{X: 400 * random.Float64(), Y: 400 * random.Float64(), Value: value})
		sown += value
		r.Step(1)
		for _, p := range w.Pellets.All() {
			for _, other := range w.Pellets.All() {
				if p != other && p.Asleep && other.Asleep && touches(p.X-other.X, p.Y-other.Y, pelletRadius(p.Value)+pullRange, pelletRadius(other.Value)) {
					t.Fatalf("%+v and %+v both sleep", *p, *other)
				}
			}
		}
	}
	r.Step(60 * tickRate)
	for _, p := range w.Pellets.All() {
		if sown -= p.Value; !p.Asleep {
			t.Errorf("%+v has not settled in a minute", *p)
		}
	}
	if sown != 0 || w.Pellets.Len() > 300 {
		t.Errorf("%d pellets are left of 600, and %d of their value is missing", w.Pellets.Len(), sown)
	}
}
