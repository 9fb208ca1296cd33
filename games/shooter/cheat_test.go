package shooter

import (
	"math"
	"testing"
	"time"

	"github.com/roomtide/roomtide/roomd/game/gametest"
	"github.com/roomtide/roomtide/roomd/game/geom"
)

// banked is more than the ticks of input that a room lets a player save up.
const banked = 8

func TestAModifiedClientCannotRunOrFireFaster(t *testing.T) {
	for name, inputs := range map[string]func(tick int) int{
		"five inputs a tick":    func(int) int { return 5 },
		"silence, then a burst": func(tick int) int { return tick % 20 / 19 * 60 },
	} {
		r, ann, _ := duel(t, geom.Vec{X: -16, Y: 14}, targetLine)
		const ticks = 120
		shots := 0
		for tick := range ticks {
			for range inputs(tick) {
				ann.Send(input{Forward: 9, Right: 9, Yaw: math.Pi / 4, Fire: true})
			}
			before := bodyOf(r, ann).Shots
			r.Step(1)
			shots += (bodyOf(r, ann).Shots - before + 4) % 4
		}
		if ran := bodyOf(r, ann).X + 16; ran < 5 || ran > runSpeed*(ticks+banked)/tickRate {
			t.Errorf("%s: ran %.1f m in %d ticks", name, ran, ticks)
		}
		if shots == 0 || shots > (ticks+banked)/reloadTicks {
			t.Errorf("%s: fired %d times in %d ticks", name, shots, ticks)
		}
	}
}

func TestAModifiedClientCannotRewindPastItsAllowance(t *testing.T) {
	for _, c := range []struct {
		name      string
		roundTrip time.Duration
		back      int
		hits      bool
	}{
		{"within the cap", time.Second, 9, true},
		{"past the cap", time.Second, 14, false},
		{"past its own round trip", 10 * time.Millisecond, 9, false},
	} {
		r, ann, bob := duel(t, firingLine, geom.Vec{X: 11, Y: targetLine.Y})
		ann.SetRoundTrip(c.roundTrip)
		bob.Hold(input{Forward: 1, Yaw: math.Pi})
		r.Step(6)
		then, tick := bodyOf(r, bob).feet(), r.Tick()
		r.Step(c.back)
		ann.SendAt(shotAt(bodyOf(r, ann), then, 1.7), float64(tick))
		r.Step(1)
		if hit := bodyOf(r, bob).Health < fullHealth; hit != c.hits {
			t.Errorf("%s: hit is %v", c.name, hit)
		}
	}
}

// If Ann is sent the same number of bytes and no body wherever Bob is and
// whatever he does, there is nothing in them for a modified client to read.
func TestAModifiedClientCannotReadAnEnemyBehindAWall(t *testing.T) {
	play := func(bobAt geom.Vec, does input) (bytes int) {
		r := start(t, options{"bots": "none"})
		ann, bob, cy := r.Join("Ann"), r.Join("Bob"), r.Join("Cy")
		cyAt := geom.Vec{X: 10, Y: 10}
		put(r, ann, geom.Vec{X: 19, Y: 8})
		put(r, bob, bobAt)
		put(r, cy, cyAt)
		bodyOf(r, cy).Shielded, bodyOf(r, cy).Health = false, bodyDamage
		r.Step(1)
		bob.Send(shotAt(bodyOf(r, bob), cyAt, 1.1))
		for range respawnTicks - 5 {
			r.Step(1)
			bob.Hold(does)
			if w := ann.World(); w.Bodies.Len() != 1 || w.Pickups.Len() != 0 {
				t.Fatalf("Ann was sent %d bodies and %d pickups", w.Bodies.Len(), w.Pickups.Len())
			}
		}
		if hits, kills := gametest.Events[hit](ann, "Hit"), gametest.Events[hit](ann, "Kill"); len(hits) != 0 || len(kills) != 1 {
			t.Errorf("Ann was told of %d hits and %d kills, want only the kill", len(hits), len(kills))
		}
		_, bytes = ann.Received()
		return bytes
	}
	still := play(geom.Vec{X: 11, Y: 7}, input{})
	busy := play(geom.Vec{X: 10, Y: 6}, input{Forward: 0.125, Yaw: 1, Jump: true, Fire: true})
	if still != busy {
		t.Errorf("Ann got %d bytes with Bob still, and %d with him busy", still, busy)
	}
}

func TestARespawnOutOfSightIsNotSentToWhoeverSawTheFall(t *testing.T) {
	r, ann, bob := duel(t, firingLine, targetLine)
	hidden := 0
	for range 40 {
		put(r, bob, targetLine)
		r.Step(3)
		bodyOf(r, bob).Health, bodyOf(r, bob).Fell = 0, 0
		r.Step(1)
		s := sight{level: temple()}
		s.from(bodyOf(r, ann).motion, lookAhead, int(r.Tick())/2)
		if !s.sees(bodyOf(r, bob).feet(), geom.Vec{}) {
			if hidden++; ann.World().Bodies.Len() != 1 {
				t.Fatalf("Ann was sent Bob's new place, %v", bodyOf(r, bob).feet())
			}
		}
	}
	if hidden < 10 {
		t.Errorf("Bob respawned out of sight only %d times", hidden)
	}
}
