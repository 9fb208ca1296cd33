package serpent

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

// distanceTo is the way from a point to the nearest part of a serpent, by a full scan.
func distanceTo(s *serpent, at game.Vec) float64 {
	d := between(at, game.Vec{X: s.X, Y: s.Y})
	for i := range s.Body.Len() {
		d = min(d, between(at, s.Body.At(i)))
	}
	return d
}

func TestTheGridFindsExactlyWhatAFullScanFinds(t *testing.T) {
	r, random := match(t, gametest.Config{Seed: 3}), rand.New(rand.NewPCG(7, 8))
	for w := r.World(); r.Tick() < 200; r.Step(1) {
		at, radius := game.Vec{X: 900 * random.NormFloat64(), Y: 900 * random.NormFloat64()}, 1200*math.Pow(random.Float64(), 3)
		var found, scanned [2][]game.ID
		for id := range w.Pellets.Near(at.X, at.Y, radius) {
			found[0] = append(found[0], id)
		}
		for id := range w.Serpents.Reaching(at.X, at.Y, radius) {
			found[1] = append(found[1], id)
		}
		for id, p := range w.Pellets.All() {
			if norm(p.X-at.X, p.Y-at.Y) <= radius {
				scanned[0] = append(scanned[0], id)
			}
		}
		for id, s := range w.Serpents.All() {
			if distanceTo(s, at) <= radius {
				scanned[1] = append(scanned[1], id)
			}
		}
		for i := range found {
			if slices.Sort(found[i]); !slices.Equal(found[i], scanned[i]) {
				t.Fatalf("within %v of %v the grid finds %v, and a scan %v", radius, at, found[i], scanned[i])
			}
		}
	}
}

// checkView compares what a viewer has decoded with the room's state. A row is in
// view if it is within sight, or was in view and is not an eighth beyond.
func checkView(t *testing.T, w, before, seen *world, eye *serpent) {
	t.Helper()
	at, radius := game.Vec{X: eye.X, Y: eye.Y}, sight(eye.Girth)
	inView := func(distance float64, was bool) bool { return distance <= radius || was && distance <= 1.125*radius }
	rows := 0
	for id, p := range w.Pellets.All() {
		got, want := seen.Pellets.Get(id), inView(norm(p.X-at.X, p.Y-at.Y), before.Pellets.Get(id) != nil)
		if (got != nil) != want || want && !(near(got.X, p.X, 0.126) && near(got.Y, p.Y, 0.126) && got.Value == p.Value && got.Skin == p.Skin) {
			t.Fatalf("pellet %+v, in view of %v: %v, was decoded as %+v", *p, at, want, got)
		}
		if want {
			rows++
		}
	}
	for id, s := range w.Serpents.All() {
		got, want := seen.Serpents.Get(id), inView(distanceTo(s, at), before.Serpents.Get(id) != nil)
		if (got != nil) != want {
			t.Fatalf("want %s in view to be %v", s.Name, want)
		} else if !want {
			continue
		}
		rows++
		if got.head != s.head || got.Girth != s.Girth || got.Score != s.Score || got.State != s.State || got.Name != s.Name ||
			!near(got.Length, s.Length, 0.126) || got.Body.Len() != s.Body.Len() {
			t.Fatalf("%+v was decoded as %+v", *s, *got)
		}
		for i := range s.Body.Len() {
			if between(got.Body.At(i), s.Body.At(i)) > 0.36 {
				t.Fatalf("vertex %d of %s is %v, and was decoded as %v", i, s.Name, s.Body.At(i), got.Body.At(i))
			}
		}
	}
	if held := seen.Pellets.Len() + seen.Serpents.Len(); held != rows {
		t.Fatalf("the viewer holds %d rows, of which %d exist", held, rows)
	}
}

func TestDecodedDeltasEqualTheStateNearTheViewerWithHysteresis(t *testing.T) {
	r := match(t, gametest.Config{Seed: 4})
	ann, watcher := r.Join("Ann"), r.Watch()
	ann.Hold(input{X: 1})
	w := r.World()
	eyes := func() [2]*serpent { return [2]*serpent{w.Serpents.Of(ann.Player()), w.Serpents.Get(w.Star)} }
	var before [2]*world
	// After a jump the view takes a few snapshots to fill, under the budget.
	var filled [2]game.Tick
	var last [2]game.Vec
	checked := 0
	for r.Tick() < 300 {
		ann.Send(weave(r.Tick(), 2))
		r.Step(1)
		for i, c := range []*player{ann, watcher} {
			seen, eye := c.World(), eyes()[i]
			if at := (game.Vec{X: eye.X, Y: eye.Y}); between(at, last[i]) > 50 || before[i] == nil {
				filled[i] = r.Tick() + 4
			}
			if r.Tick() >= filled[i] {
				checkView(t, w, before[i], seen, eye)
				checked++
			}
			before[i], last[i] = seen, game.Vec{X: eye.X, Y: eye.Y}
		}
	}
	if checked < 500 {
		t.Errorf("only %d views were checked", checked)
	}
}

func TestBulkStateStreamsInNearestFirstAndNeverDelaysTheOwnState(t *testing.T) {
	r := gametest.New[rig, input](t, rigged, gametest.Config{Seed: 1, Options: options{"scene": "largest"}})
	ann := r.Join("Ann")
	// The food is four times as dense as usual, and lies still.
	w := r.World()
	own := w.Serpents.Of(ann.Player())
	w.Plenty = 0
	w.Pellets.Clear()
	for i := range 80 * 80 {
		w.Pellets.Add(game.Nobody, pellet{X: own.X + float64(i%80-40)*22, Y: own.Y + float64(i/80-40)*22, Value: 1})
	}

	for _, start := range []func() int{func() int { return 0 }, r.Move} {
		start()
		w, snapshots := r.World(), 0
		own = w.Serpents.Of(ann.Player())
		for whole := false; !whole; snapshots++ {
			_, before := ann.Received()
			ann.Send(weave(r.Tick(), 0))
			r.Step(1)
			seen := ann.World()
			if _, n := ann.Received(); n-before > config.SnapshotBudget+100 || snapshots > tickRate {
				t.Fatalf("snapshot %d has %d bytes", snapshots, n-before)
			}
			if got := seen.Serpents.Of(ann.Player()); got.head != own.head || between(got.Body.At(got.Body.Len()-1), own.Body.At(own.Body.Len()-1)) > 0.36 {
				t.Fatalf("snapshot %d has the own head as %+v, not %+v", snapshots, got.head, own.head)
			}
			furthestSent, nearestWaiting := 0.0, math.Inf(1)
			for id, p := range w.Pellets.Near(own.X, own.Y, sight(own.Girth)) {
				if d := norm(p.X-own.X, p.Y-own.Y); seen.Pellets.Get(id) != nil {
					furthestSent = max(furthestSent, d)
				} else {
					nearestWaiting = min(nearestWaiting, d)
				}
			}
			if furthestSent > nearestWaiting+1 {
				t.Fatalf("snapshot %d has a pellet %v away, and lacks one at %v", snapshots, furthestSent, nearestWaiting)
			}
			whole = math.IsInf(nearestWaiting, 1)
			for id, s := range seen.Serpents.All() {
				whole = whole && s.Body.Len() == w.Serpents.Get(id).Body.Len()
			}
		}
		if snapshots < 5 {
			t.Errorf("everything came in %d snapshots, so nothing had to wait", snapshots)
		}
	}
}

func TestSpectatorsFollowTheLeaderAndEveryoneHasTheLeaderboard(t *testing.T) {
	r := empty(t)
	ann, bob, watcher := r.Join("Ann"), r.Join("Bob"), r.Watch()
	a, b := put(r, ann, 0, -900, 0, 200), put(r, bob, 0, 900, 0, 100)
	for _, c := range []struct {
		score       int
		first, star *serpent
	}{{100, a, a}, {205, b, a}, {300, b, b}} {
		b.setScore(c.score)
		r.Step(rankEvery)
		seen := watcher.World()
		if star := seen.Serpents.Get(seen.Star); seen.Serpents.Len() != 1 || star.Name != c.star.Name {
			t.Errorf("with Bob at %d spectators see %d serpents, and follow %+v", c.score, seen.Serpents.Len(), star)
		}
		if board := &ann.World().Leaders; board.Len() != 2 || board.Get(1).Name != c.first.Name || board.Get(1).Score != c.first.Score || c.first.Rank != 1 {
			t.Errorf("with Bob at %d the leaderboard starts with %+v", c.score, board.Get(1))
		}
	}
	ann.Leave()
	bob.Leave()
	if r.Step(1); watcher.World().Leaders.Len() != 0 || watcher.World().Star != 0 {
		t.Error("an empty arena has a leader")
	}
}
