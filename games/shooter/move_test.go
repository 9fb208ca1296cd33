package shooter

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/roomtide/roomtide/roomd/game/geom"
)

// wanderer returns a source of inputs that run, turn and jump at random.
func wanderer(seed uint64) func() input {
	rng := rand.New(rand.NewPCG(seed, 1))
	var in input
	var turn float64
	return func() input {
		if rng.IntN(12) == 0 {
			in.Forward, in.Right, turn = 1-rng.Float64()*rng.Float64()*1.5, rng.Float64()*2-1, rng.NormFloat64()*0.06
		}
		in.Yaw, in.Pitch = in.Yaw+turn, rng.NormFloat64()*0.1
		in.Jump, in.Fire = rng.IntN(25) == 0, rng.IntN(10) == 0
		return in
	}
}

func TestABodyNeverEntersASolidOrLeavesTheMap(t *testing.T) {
	r := start(t, options{"bots": "none"})
	ann, next, l := r.Join("Ann"), wanderer(1), temple()
	for _, s := range l.spawns {
		put(r, ann, s.at)
		for range 1000 {
			ann.Send(next())
			r.Step(1)
			b := bodyOf(r, ann)
			for i := range l.solids {
				if s := &l.solids[i]; covers(s, b.X, b.Y, bodyRadius) && top(s, b.X, b.Y) > b.Z+0.002 && s.Min.Z < b.Z+bodyHeight-0.002 {
					t.Fatalf("a body at %v is in %v", b.feet(), *s)
				}
			}
			if math.Abs(b.X) > l.halfX || math.Abs(b.Y) > l.halfY {
				t.Fatalf("a body is outside, at %v", b.feet())
			}
		}
	}
}

func TestArrivingThroughAPortalNeverBouncesABodyBack(t *testing.T) {
	l, rng := temple(), rand.New(rand.NewPCG(1, 1))
	crossings := 0
	for range 2000 {
		side := float64(rng.IntN(2)*2 - 1)
		m := motion{X: side * 24, Y: side * (l.portal.Y + rng.Float64()*3 - 1.5), Grounded: true}
		in := input{Forward: rng.Float64(), Yaw: (1-side)*math.Pi/2 + rng.Float64()*2 - 1, Jump: rng.IntN(3) == 0}
		crossed := false
		for tick := 0; tick < 60 && !crossed; tick++ {
			crossed = l.move(&m, in, 1.0/tickRate)
		}
		if !crossed {
			continue
		}
		crossings++
		// It goes on as it was, lets go, or turns along the wall.
		in = []input{in, {}, {Forward: 1, Yaw: math.Pi / 2}}[rng.IntN(3)]
		for range tickRate {
			if l.move(&m, in, 1.0/tickRate) || m.X*side > 0 {
				t.Fatalf("back at %v with %+v", m.feet(), in)
			}
		}
	}
	if crossings < 500 {
		t.Errorf("only %d bodies went through", crossings)
	}
}

// netcode/movement.test.ts replays these traces.
func TestMovementMatchesTheTracesThatThePageIsTestedAgainst(t *testing.T) {
	for name, c := range map[string]struct {
		from geom.Vec
		yaw  float64
	}{
		"portal":  {geom.Vec{X: 20, Y: 2}, 0.1},
		"pad":     {geom.Vec{X: 7.4, Y: -9}, 1.55},
		"ramp":    {geom.Vec{X: 14.5, Y: 15}, -1.6},
		"ceiling": {geom.Vec{X: 9, Y: 1}, 3},
	} {
		r := start(t, options{"bots": "none"})
		ann, next := r.Join("Ann"), wanderer(uint64(len(name)))
		put(r, ann, c.from)
		r.Step(1)
		ann.CheckTrace("testdata/"+name+".json", func() {
			for tick := range 150 {
				in := next()
				if tick < 45 {
					in = input{Forward: 1, Yaw: c.yaw, Jump: name == "ceiling"}
				}
				ann.Send(in)
				r.Step(1)
			}
		})
	}
}
