package libraries

import (
	"math"
	"testing"

	"github.com/ByteArena/box2d"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

func open[W any](t testing.TB, config gametest.Config) *gametest.Room[W, struct{}] {
	return gametest.New[W, struct{}](t, game.Define[W, struct{}](game.Config{Name: "test", TickRate: 30, Seats: 1}), config)
}

func TestWalkersFindTheirWayRoundANewWallAndReplayExactly(t *testing.T) {
	room := open[Maze](t, gametest.Config{Twin: true})
	w := room.World()
	for y := range 5 {
		w.Walkers.Add(game.Nobody, Walker{Cell: y * side, Goal: y*side + 31})
	}
	room.Step(8)
	for y := range side - 1 {
		*w.Walls.At(20, y) = true
	}
	room.Step(120)
	for id, walker := range w.Walkers.All() {
		if walker.Cell != int(id-1)*side+31 {
			t.Errorf("walker %d is at cell %d", id, walker.Cell)
		}
	}
}

func stack(crates *game.Table[Crate], n int) {
	for i := range n {
		crates.Add(game.Nobody, Crate{X: float64(i/3*2) - 20, Y: 0.6 + 1.2*float64(i%3), Angle: 0.02})
	}
}

func TestCratesSettleInAStackAndReplayExactly(t *testing.T) {
	room := open[Yard](t, gametest.Config{Twin: true})
	stack(&room.World().Crates, 3)
	room.Step(150)
	for id, crate := range room.World().Crates.All() {
		if math.Abs(crate.Y-(float64(id)-0.5)) > 0.1 || math.Abs(crate.Velocity.Y) > 0.05 {
			t.Errorf("crate %d is %+v", id, crate)
		}
	}
}

// keptYard keeps the library's world from tick to tick.
type keptYard struct {
	Crates  game.Table[Crate] `net:"cap=64"`
	Physics *box2d.B2World    `net:"derived"`
	Bodies  []*box2d.B2Body   `net:"derived"`
}

func (w *keptYard) Step(r *game.Room) {
	if w.Physics == nil {
		w.Physics = new(box2d.MakeB2World(box2d.MakeB2Vec2(0, -10)))
		addBox(w.Physics, box2d.B2BodyType.B2_staticBody, Crate{Y: -50}, 50)
		for _, crate := range w.Crates.All() {
			w.Bodies = append(w.Bodies, addBox(w.Physics, box2d.B2BodyType.B2_dynamicBody, *crate, 0.5))
		}
	}
	w.Physics.Step(r.Dt(), 8, 3)
	for id, crate := range w.Crates.All() {
		*crate = crateOf(w.Bodies[id-1])
	}
}

func TestAWorldThatIsKeptGoesOnAfterARestoreButNotExactly(t *testing.T) {
	var tops [2]Crate
	for i := range tops {
		room := open[keptYard](t, gametest.Config{})
		stack(&room.World().Crates, 3)
		if room.Step(15); i == 1 {
			room.Move()
		}
		room.Step(5)
		tops[i] = *room.World().Crates.Get(3)
	}
	if tops[0] == tops[1] || math.Abs(tops[0].Y-tops[1].Y) > 0.1 {
		t.Errorf("without a restore the top crate is %+v, and with one %+v", tops[0], tops[1])
	}
}

// BenchmarkCrates is a tick of 60 crates in stacks of three, none of which sleeps.
func BenchmarkCrates(b *testing.B) {
	b.Run("rebuilt", func(b *testing.B) {
		room := open[Yard](b, gametest.Config{})
		stack(&room.World().Crates, 60)
		for b.Loop() {
			room.Step(1)
		}
	})
	b.Run("kept", func(b *testing.B) {
		room := open[keptYard](b, gametest.Config{})
		stack(&room.World().Crates, 60)
		room.Step(1)
		room.World().Physics.SetAllowSleeping(false)
		for b.Loop() {
			room.Step(1)
		}
	})
}
