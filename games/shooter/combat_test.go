package shooter

import (
	"math"
	"testing"
	"time"

	"github.com/roomtide/roomtide/roomd/game/gametest"
	"github.com/roomtide/roomtide/roomd/game/geom"
)

func TestFourShotsDownABodyWhichDropsHealthAndComesBack(t *testing.T) {
	r, ann, bob := duel(t, firingLine, targetLine)
	watcher := r.Watch()
	ann.Hold(shotAt(bodyOf(r, ann), targetLine, 1))
	r.Step(3*reloadTicks + 1)

	w := watcher.World()
	if a, b := w.Scores.Of(ann.Player()), w.Scores.Of(bob.Player()); a.Kills != 1 || b.Deaths != 1 || w.Pickups.Len() != 1 {
		t.Fatalf("%+v, %+v and %d pickups", *a, *b, w.Pickups.Len())
	}
	want := hit{By: w.Bodies.IDOf(ann.Player()), Victim: w.Bodies.IDOf(bob.Player())}
	if got := gametest.Events[hit](watcher, "Kill"); len(got) != 1 || got[0] != want {
		t.Errorf("the kill feed has %+v, want %+v", got, want)
	}

	ann.Hold(input{})
	put(r, ann, targetLine)
	r.Step(respawnTicks)
	if a, b := bodyOf(r, ann), bodyOf(r, bob); a.Health != mostHealth || r.World().Pickups.Len() != 0 || b.Health != fullHealth || !b.Shielded {
		t.Errorf("Ann is %+v and Bob is %+v", *a, *b)
	}
}

func TestWhatOneShotDoes(t *testing.T) {
	for name, c := range map[string]struct {
		height  float64
		arrange func(*room, *player)
		damage  int
	}{
		"to the chest":      {height: 1.1, damage: bodyDamage},
		"to the head":       {height: 1.7, damage: headDamage},
		"over the head":     {height: 1.85},
		"between the knees": {height: 0.3},
		"at a shield":       {height: 1.1, arrange: func(r *room, bob *player) { bodyOf(r, bob).Shielded = true }},
		"between rounds":    {height: 1.1, arrange: func(r *room, _ *player) { r.World().Playing = false }},
	} {
		r, ann, bob := duel(t, geom.Vec{X: -8, Y: targetLine.Y}, targetLine)
		if c.arrange != nil {
			c.arrange(r, bob)
		}
		ann.Send(shotAt(bodyOf(r, ann), targetLine, c.height))
		r.Step(1)
		if got := fullHealth - bodyOf(r, bob).Health; got != c.damage {
			t.Errorf("a shot %s does %d, want %d", name, got, c.damage)
		}
	}
}

func TestAWallStopsAShot(t *testing.T) {
	behind := geom.Vec{X: 14, Y: targetLine.Y}
	r, ann, bob := duel(t, targetLine, behind)
	ann.Send(shotAt(bodyOf(r, ann), behind, 1.1))
	if r.Step(1); bodyOf(r, bob).Health != fullHealth {
		t.Error("Bob was hit")
	}
}

func TestAShotIsNeverRewoundAcrossAPortal(t *testing.T) {
	r, ann, bob := duel(t, geom.Vec{X: 24, Y: 8}, geom.Vec{X: 24, Y: 3})
	ann.SetRoundTrip(150 * time.Millisecond)
	bob.Hold(input{Forward: 1})
	var last geom.Vec
	for bodyOf(r, bob).X > 0 {
		last = bodyOf(r, bob).feet()
		r.Step(1)
	}
	ann.SendAt(shotAt(bodyOf(r, ann), last, 1.1), float64(r.Tick()-1))
	if r.Step(1); bodyOf(r, bob).Health != fullHealth {
		t.Error("Bob was hit on the side that he had left")
	}
}

func TestEveryPoseFitsTheSphereThatAShotTestsFirst(t *testing.T) {
	for pitch := -2.0; pitch < 2; pitch += 0.05 {
		for stride := range 16 {
			for _, c := range figure().pose(nil, &body{Pitch: pitch, Stride: float64(stride) * math.Pi / 8}) {
				middle := geom.Vec{Z: poseMiddle}
				if reach := max(c.A.Sub(middle).Len(), c.B.Sub(middle).Len()) + c.Radius; reach > poseRadius {
					t.Fatalf("%+v reaches %v", c, reach)
				}
			}
		}
	}
}
