package game_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
)

func TestATrailBehavesLikeASliceAndNearLikeAFullScan(t *testing.T) {
	var trail game.Trail
	var model []game.Vec
	random, head := rand.New(rand.NewPCG(3, 4)), game.Vec{}
	for range 400 {
		for range random.IntN(100) {
			head = game.Vec{X: head.X + float64(random.IntN(9)-4), Y: head.Y + float64(random.IntN(9)-4)}
			trail.Append(head)
			model = append(model, head)
		}
		keep := 5000 - int(5001*math.Pow(random.Float64(), 20))
		trail.Trim(keep)
		model = model[max(len(model)-keep, 0):]
		x, y, radius := head.X+float64(random.IntN(100)-50), head.Y, float64(random.IntN(40))
		var got, want []int
		for i, p := range model {
			if trail.At(i) != p {
				t.Fatalf("vertex %d is %v, want %v", i, trail.At(i), p)
			}
			if (p.X-x)*(p.X-x)+(p.Y-y)*(p.Y-y) <= radius*radius {
				want = append(want, i)
			}
		}
		for i := range trail.Near(x, y, radius) {
			got = append(got, i)
		}
		if trail.Len() != len(model) || !slices.Equal(got, want) {
			t.Fatalf("%d vertices of %d\n got %v\nwant %v", trail.Len(), len(model), got, want)
		}
	}
}

type pit struct {
	Snakes game.Table[snake] `net:"cap=4,pos=X:Y"`
}

func (w *pit) View(v *game.View) { w.Snakes.ShowNear(v, 0, 0, 80) }

func TestARowIsInViewByItsTrailAndLeavesLaterThanItEntered(t *testing.T) {
	room := open[pit](t)
	watcher, snakes := room.Watch(), &room.World().Snakes
	s := snakes.Get(snakes.Add(game.Nobody, snake{point: point{900, 900}}))
	for _, step := range []struct {
		x    float64
		rows int
	}{{85, 0}, {80, 1}, {90, 1}, {91, 0}, {85, 0}} {
		s.Body.Append(game.Vec{X: step.x})
		s.Body.Trim(1)
		if room.Step(1); watcher.World().Snakes.Len() != step.rows {
			t.Fatalf("with its tail at %v the spectator does not see %d rows", step.x, step.rows)
		}
	}
}

type pond struct {
	Current game.Grid[game.Vec] `net:"size=4x2,wire=2x1,length=10,step=0.5"`
	Depth   game.Grid[float32]  `net:"size=2x2,min=0,max=10,step=1"`
	Drift   game.Vec            `net:"length=5,step=0.5"`
	Motes   game.Table[mote]    `net:"cap=1"`
}

type mote struct {
	Rounded float64 `net:"min=0,max=10,step=1,predict"`
	Free    float64 `net:"min=0,max=10,step=1"`
}

func (w *pond) Step(*game.Room) {
	for _, m := range w.Motes.All() {
		m.Rounded += 0.25
		m.Free += 0.25
	}
}

func TestGridsAreAveragedAndVectorsKeepTheirDirection(t *testing.T) {
	room := open[pond](t)
	watcher, w := room.Watch(), room.World()
	*w.Current.At(3, 1), *w.Depth.At(0, 1), w.Drift = game.Vec{X: 8, Y: -4}, 3, game.Vec{X: 30, Y: -40}
	room.Move()
	room.Step(1)
	seen := watcher.World()
	if *seen.Current.At(2, 0) != (game.Vec{X: 2, Y: -1}) || *seen.Current.At(1, 1) != (game.Vec{}) ||
		!slices.Equal(seen.Depth.Cells(), []float32{0, 0, 3, 0}) || seen.Drift != (game.Vec{X: 3, Y: -4}) {
		t.Errorf("the spectator sees %v, %v and %v", seen.Current.Cells(), seen.Depth.Cells(), seen.Drift)
	}
	if columns, rows := w.Current.Size(); columns != 4 || rows != 2 || panicOf(func() { w.Current.At(4, 0) }) == "<nil>" {
		t.Error("a column past the edge is in the next row")
	}
}

func TestOnlyPredictedFieldsAreRoundedInPlace(t *testing.T) {
	room := open[pond](t)
	motes := &room.World().Motes
	m := motes.Get(motes.Add(game.Nobody, mote{}))
	if room.Step(9); *m != (mote{Rounded: 0, Free: 2.25}) {
		t.Errorf("the mote is %+v", *m)
	}
}
