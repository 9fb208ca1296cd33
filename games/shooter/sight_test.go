package shooter

import (
	"math/rand/v2"
	"testing"

	"github.com/roomtide/roomtide/roomd/game/geom"
)

func TestTheShortCutHidesOnlyWhatEveryRayWould(t *testing.T) {
	rng, l := rand.New(rand.NewPCG(1, 1)), temple()
	within := func(b geom.Box) geom.Vec {
		size := b.Max.Sub(b.Min)
		return b.Min.Add(geom.Vec{X: size.X * rng.Float64(), Y: size.Y * rng.Float64(), Z: size.Z * rng.Float64()})
	}
	box := func() geom.Box {
		at := within(geom.Box{Min: geom.Vec{X: -26, Y: -20}, Max: geom.Vec{X: 26, Y: 20, Z: 3}})
		return geom.Box{Min: at, Max: at.Add(within(geom.Box{Max: geom.Vec{X: 5, Y: 5, Z: 2}}))}
	}
	hidden := 0
	for range 100_000 {
		wall, a, b := &l.solids[rng.IntN(len(l.solids))], box(), box()
		if !hides(wall, &a, &b) {
			continue
		}
		hidden++
		for range 50 {
			ray := geom.Between(within(a), within(b))
			if _, hit := wall.Cast(ray); !hit {
				t.Fatalf("%v does not stop %+v", *wall, ray)
			}
		}
	}
	if hidden < 100 {
		t.Errorf("the short cut was taken only %d times", hidden)
	}
}

func TestMostEnemiesThatAreOutOfSightAreNotSent(t *testing.T) {
	r := start(t, nil)
	ann, next := r.Join("Ann"), wanderer(2)
	var hidden, sent int
	for tick := range 3000 {
		ann.Send(next())
		if r.Step(1); tick%5 != 0 {
			continue
		}
		got := ann.World()
		for id, b := range r.World().Bodies.All() {
			if temple().blocker(bodyOf(r, ann).eye(), b.eye()) != nil {
				if hidden++; got.Bodies.Get(id) != nil {
					sent++
				}
			}
		}
	}
	t.Logf("%d of %d were sent, as within the margin", sent, hidden)
	if sent > hidden*2/5 {
		t.Error("the margin is too wide")
	}
}
