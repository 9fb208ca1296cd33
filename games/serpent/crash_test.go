package serpent

import (
	"math"
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

func TestAHeadBurstsOnABodyExactlyWhenTheyTouchAtEveryGirth(t *testing.T) {
	r := empty(t)
	ann, bob, scores := r.Join("Ann"), r.Join("Bob"), everyGirth()
	for i, score := range scores {
		wall := put(r, bob, 0, 0, 0, scores[(7*i+20)%len(scores)])
		at := wall.Body.At(wall.Body.Len() - 4)
		s := r.World().Serpents.Of(ann.Player())
		for gap, hit := range map[float64]bool{-0.01: true, 0.01: false} {
			s.place(game.Vec{X: at.X, Y: at.Y + wall.Girth + girthAt(score) + gap}, -math.Pi/2, score)
			s.State = alive
			if r.World().Serpents.Reindex(); (r.World().struck(s) != 0) != hit {
				t.Fatalf("girths %v and %v with a gap of %v: want a hit to be %v", s.Girth, wall.Girth, gap, hit)
			}
		}
	}
}

func TestABurstLeavesFoodTellsBothAndHatchesAgain(t *testing.T) {
	r := empty(t)
	ann, bob := r.Join("Ann"), r.Join("Bob")
	s, killer := put(r, ann, -200, 40, -math.Pi/2, 100), put(r, bob, 0, 0, 0, 200)
	ann.Hold(input{})
	bob.Hold(input{})
	r.Step(6)
	food := 0
	for _, p := range r.World().Pellets.All() {
		food += p.Value
	}
	if s.State != burst || s.Body.Len() != 0 || food != 73 || killer.State != alive || killer.Kills != 1 {
		t.Fatalf("Ann is in state %d and left %d, and Bob has %d kills", s.State, food, killer.Kills)
	}
	for _, p := range []*player{ann, bob} {
		if news := gametest.Events[obituary](p, "Burst"); len(news) != 1 || news[0].VictimName != "Ann" || news[0].KillerName != "Bob" || news[0].Score != 100 {
			t.Errorf("the news is %+v", news)
		}
	}
	if r.Step(burstTicks); s.State != hatchling || s.Length != minLength {
		t.Errorf("Ann came back in state %d with length %v", s.State, s.Length)
	}
	if r.Step(hatchlingTicks); s.State != alive {
		t.Errorf("Ann stayed in state %d", s.State)
	}
}

func TestWhoBursts(t *testing.T) {
	for name, c := range map[string]struct {
		// Bob's head is at the origin and heads along x.
		x, y, heading float64
		first         func(ann *serpent)
		ann, bob      state
	}{
		"head on, both":                 {x: 40, heading: math.Pi, ann: burst, bob: burst},
		"the one that is cut off":       {x: 30, y: 13, heading: -math.Pi / 2, ann: alive, bob: burst},
		"the one that touches the edge": {x: arenaRadius - 20, ann: burst, bob: alive},
		"neither, side by side":         {y: 18, ann: alive, bob: alive},
		"neither, if one is a hatchling": {x: 40, heading: math.Pi, ann: hatchling, bob: alive,
			first: func(s *serpent) { s.State, s.Until = hatchling, 1000 }},
		"one whose late steps all come at once and cross a body": {x: -100, y: 19, heading: -math.Pi / 2, ann: burst, bob: alive,
			first: func(s *serpent) {
				for range 10 {
					s.crawl(input{}, dt)
				}
			}},
	} {
		for _, order := range [][2]int{{0, 1}, {1, 0}} {
			r := empty(t)
			players := []*player{r.Join("One"), r.Join("Two")}
			ann, bob := players[order[0]], players[order[1]]
			s, other := put(r, ann, c.x, c.y, c.heading, 100), put(r, bob, 0, 0, 0, 100)
			if c.first != nil {
				c.first(s)
			}
			ann.Hold(input{})
			bob.Hold(input{})
			if r.Step(10); s.State != c.ann || other.State != c.bob {
				t.Errorf("%s: the states are %d and %d, want %d and %d", name, s.State, other.State, c.ann, c.bob)
			}
		}
	}
}

func TestASerpentCrossesItsOwnBody(t *testing.T) {
	r := empty(t)
	ann := r.Join("Ann")
	s := put(r, ann, 0, 0, 0, 500)
	for range 4 * tickRate {
		ann.Send(input{X: -s.DirY, Y: s.DirX})
		if r.Step(1); s.State != alive {
			t.Fatal("it burst")
		}
	}
}
