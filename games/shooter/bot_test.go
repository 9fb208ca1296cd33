package shooter

import (
	"math"
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
	"github.com/roomtide/roomtide/roomd/game/geom"
)

func TestEverySpawnPointLeadsToEveryOther(t *testing.T) {
	rt := templeRoutes()
	for goal, to := range rt.level.spawns {
		for _, from := range rt.level.spawns {
			spot := rt.spotAt(from.at)
			for rt.next[goal][spot] != nil {
				spot = rt.next[goal][spot].to
			}
			if spot != rt.spotAt(to.at) {
				t.Errorf("no way from %v to %v", from.at, to.at)
			}
		}
	}
}

func TestBotsUseTheWholeMapAndDoNotGetStuck(t *testing.T) {
	r := start(t, nil)
	type place struct{ x, y, floor int }
	visited, rested := map[place]bool{}, map[game.ID]geom.Vec{}
	var pads, portals, stuck, checks int
	for tick := range 170 * tickRate {
		r.Step(1)
		for id, b := range r.World().Bodies.All() {
			visited[place{int(math.Floor(b.X / 13)), int(math.Floor(b.Y / 10)), min(int(b.Z/2.9), 1)}] = true
			if b.VelZ == padSpeed {
				pads++
			}
			if b.Arrived == r.Tick() && b.Born != r.Tick() {
				portals++
			}
			if tick%(4*tickRate) == 0 {
				if checks++; b.feet().Sub(rested[id]).Len() < 1 {
					stuck++
					t.Logf("bot %d stayed near %v", id, b.feet())
				}
				rested[id] = b.feet()
			}
		}
	}
	t.Logf("%d regions, %d pads, %d portals, stuck in %d of %d checks", len(visited), pads, portals, stuck, checks)
	if len(visited) < 24 || pads < 5 || portals < 5 || stuck > checks/30 {
		t.Error("the bots do not get about")
	}
}

// sparring puts one bot before a person who strafes and never shoots, and
// returns the share of its shots that hit and the fewest ticks before its first.
func sparring(t *testing.T, skill string) (accuracy float64, reaction int) {
	r := start(t, options{"seats": 2, "bots": skill, "minutes": 30})
	ann := r.Join("Ann")
	w := r.World()
	mind := &w.Bots[0]
	me, it := bodyOf(r, ann), w.Bodies.Get(mind.Body)
	r.Step(shieldTicks)
	shots, reaction := 0, math.MaxInt
	for range 40 {
		put(r, ann, targetLine)
		it.motion, it.Yaw, mind.Enemy = motion{X: firingLine.X, Y: firingLine.Y, Grounded: true}, -math.Pi/2, 0
		for tick := range 3 * tickRate {
			me.Health = fullHealth
			ann.Hold(input{Yaw: math.Pi / 2, Right: float64(tick/12%2*2 - 1)})
			if r.Step(1); it.Cooldown == reloadTicks {
				shots, reaction = shots+1, min(reaction, tick)
			}
		}
	}
	return float64(len(gametest.Events[hit](ann, "Hit"))) / float64(shots), reaction
}

func TestBotsReactLateAndMissLikePeople(t *testing.T) {
	last := 0.05
	for _, skill := range []string{"easy", "normal", "hard"} {
		accuracy, reaction := sparring(t, skill)
		t.Logf("%s: %.0f%% of shots hit, the first after %d ms", skill, accuracy*100, reaction*1000/tickRate)
		if accuracy <= last || accuracy > 0.6 || reaction < 4 {
			t.Errorf("%s bots are not fair", skill)
		}
		last = accuracy
	}
}

func TestBotsFillTheEmptySeatsAndGiveWayToPeople(t *testing.T) {
	r := start(t, options{"seats": 3})
	expect := func(bots int) {
		t.Helper()
		r.Step(1)
		if w := r.World(); len(w.Bots) != bots || w.Bodies.Len() != 3 || w.Scores.Len() != 3 {
			t.Fatalf("%d bots, %d bodies and %d scores, want %d, 3 and 3", len(w.Bots), w.Bodies.Len(), w.Scores.Len(), bots)
		}
	}
	expect(3)
	ann := r.Join("Ann")
	expect(2)
	r.Join("Bob")
	r.Join("Cy")
	expect(0)
	ann.Leave()
	expect(1)
}
