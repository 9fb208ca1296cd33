package sea

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

func TestThrustIsSentAsAFractionOfItsMaximum(t *testing.T) {
	for sent, want := range map[float64]float64{0.25: 0.25, 0.5: 0.5, 1: 1, 1000: 1} {
		r, ann := calm(t)
		ann.Send(input{Thrust: game.Vec{X: sent}})
		r.Step(1)
		m := ann.World().Motes.Of(ann.Player())
		if m.Thrust.X != want || math.Abs(m.Vel.X-want*maxThrust/tickRate) > 0.04 {
			t.Errorf("a thrust of %v is seen as %v, and gave a speed of %v", sent, m.Thrust.X, m.Vel.X)
		}
	}
}

func TestNoSteeringGainsMoreThanThrustInStillWater(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		m := mote{X: 500, Y: 500, Vel: anyVector(random, 200*random.Float64())}
		before := length(m.Vel)
		if m.swim(anyVector(random, 1.1), 1024, 1.0/tickRate); (length(m.Vel)-before)*tickRate > 12.5+1e-9 {
			t.Fatalf("thrust %v took the speed from %v to %v", m.Thrust, before, length(m.Vel))
		}
	}
}

func TestASaturatedLaneCarriesAMoteAt190(t *testing.T) {
	m := mote{X: 20, Y: 20, Flow: game.Vec{X: maxCurrent}}
	for range 15 * tickRate {
		m.swim(east.Thrust, 4096, 1.0/tickRate)
	}
	if m.Vel.X < 189 || m.Vel.X > 190 {
		t.Errorf("it reaches %v", m.Vel.X)
	}
}

func TestRidingAnothersLaneIsFarFasterThanSwimmingAlone(t *testing.T) {
	r, ann := calm(t)
	lap := func(p *player) (top float64) {
		put(r, p, game.Vec{X: 20, Y: 48}, game.Vec{})
		for p.Hold(east); moteOf(r, p).X < 400; r.Step(1) {
			top = max(top, moteOf(r, p).Vel.X)
		}
		put(r, p, game.Vec{X: 900, Y: 900}, game.Vec{})
		p.Hold(input{})
		return top
	}
	alone, second, third := lap(ann), lap(r.Join("Bob")), lap(r.Join("Cat"))
	if t.Logf("top speeds: %.0f, %.0f and %.0f", alone, second, third); alone > 60 || second < 2*alone || third < 160 {
		t.Error("want under 60 alone, twice that for the second, and 160 for the third")
	}
}

func TestCurrentsSaturateAt160(t *testing.T) {
	for degrees := 0.0; degrees < 360; degrees += 15 {
		w := water{cells: make([]game.Vec, 32*32), columns: 32, side: 1024}
		m := mote{X: 500 + degrees/10, Y: 500, Thrust: polar(degrees*math.Pi/180, 1)}
		for range 100 {
			w.stir(&m, 1)
		}
		fastest := 0.0
		for _, c := range w.cells {
			fastest = max(fastest, length(c))
		}
		if math.Abs(fastest-160) > 1e-9 {
			t.Fatalf("at %v degrees the fastest current is %v", degrees, fastest)
		}
	}
}

func TestVelocityIsNeverClampedInRealPlay(t *testing.T) {
	r := start(t, 1, options{"crowd": maxMotes, "bots": "hard"})
	w, fastest := r.World(), 0.0
	for tick := range 5 * 60 * tickRate {
		if tick%(20*tickRate) == 0 {
			saturate(&w.water, w.Lap)
		}
		r.Step(1)
		for _, m := range w.Motes.All() {
			fastest = max(fastest, length(m.Vel))
		}
	}
	// At worst a collision adds two top speeds at right angles.
	if t.Logf("fastest: %.0f", fastest); fastest < 170 || fastest > 190*math.Sqrt2 || len(r.Warnings()) > 0 {
		t.Errorf("want 170 to 269, within the range of 320, and no warning in %q", r.Warnings())
	}
}

func TestAHardCollisionStunsAndAGentleOneDoesNot(t *testing.T) {
	for closing := 20.0; closing <= 460; closing += 20 {
		r, ann := calm(t)
		bob := r.Join("Bob")
		put(r, ann, game.Vec{X: 100, Y: 48}, game.Vec{X: closing / 2})
		put(r, bob, game.Vec{X: 100 + 2*radius + 0.5, Y: 48}, game.Vec{X: -closing / 2})
		ann.Hold(east)
		bob.Hold(input{Thrust: game.Vec{X: -1}})
		r.Step(1)
		a, b, hard := moteOf(r, ann), moteOf(r, bob), closing > hardHit
		crashes := gametest.Events[crash](ann, "Crash")
		if (a.Stun > 0) != hard || (b.Stun > 0) != hard || (len(crashes) == 1) != hard || a.Vel.X >= 0 || b.X-a.X < 2*radius-0.1 {
			t.Fatalf("closing at %v left %+v and %+v, with %d crashes", closing, *a, *b, len(crashes))
		}
		for tick := range stunTicks + 1 {
			if r.Step(1); hard && (a.Thrust != game.Vec{}) != (tick == stunTicks) {
				t.Fatalf("the thrust is %v on tick %d of a stun", a.Thrust, tick)
			}
		}
	}
}

// The trace is for web/swim.ts. The flow is steady, as the predictor takes it to be.
func TestSwimTraceIsCurrent(t *testing.T) {
	r := gametest.New[steady, input](t, game.Define[steady, input](config), gametest.Config{Options: options{"crowd": 0}})
	ann := r.Join("Ann")
	m := r.World().Motes.Of(ann.Player())
	m.X, m.Y, m.Vel, m.Stun = 40, 960, game.Vec{X: -150, Y: 170}, 10
	r.Step(1)
	random := rand.New(rand.NewPCG(1, 1))
	ann.CheckTrace("testdata/swim.json", func() {
		for leg := range 20 {
			ann.Hold(input{Thrust: anyVector(random, float64(min(leg%5, 2))*0.6)})
			r.Step(8)
		}
	})
}

type steady struct{ world }

func (s *steady) Step(*game.Room) {
	for _, m := range s.Motes.All() {
		m.Flow = game.Vec{X: -41.25, Y: 77.5}
	}
}
