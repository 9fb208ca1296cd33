package game_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
)

type field struct {
	Points game.Table[point] `net:"cap=500,pos=X:Y,rewind"`
	Bare   game.Table[point] `net:"cap=2"`
}

func idsOf[T any](rows func(func(game.ID, T) bool)) (ids []game.ID) {
	for id := range rows {
		ids = append(ids, id)
	}
	return ids
}

func TestALoopMayAddAndRemoveRowsAndPointersStayGood(t *testing.T) {
	points := &open[field](t).World().Points
	first := points.Get(points.Add(game.Nobody, point{X: 7}))
	for range 3 {
		points.Add(game.Nobody, point{})
	}
	var visited []game.ID
	for id := range points.All() {
		visited = append(visited, id)
		points.Remove(id + 1)
		for range 100 {
			points.Add(game.Nobody, point{})
		}
	}
	if !slices.Equal(visited, []game.ID{1, 3}) || points.Len() != 202 || first != points.Get(1) || first.X != 7 || points.Get(2) != nil {
		t.Errorf("visited %v, leaving %d rows and %+v", visited, points.Len(), first)
	}
}

func TestIDsAreNeverReusedEvenAfterAMove(t *testing.T) {
	room := open[field](t)
	room.World().Points.Add(game.Nobody, point{})
	room.World().Points.Clear()
	room.Move()
	if id := room.World().Points.Add(game.Nobody, point{}); id != 2 {
		t.Errorf("the second row has id %d", id)
	}
}

func TestAPlayersRowsLeaveWithItUnlessHandedOver(t *testing.T) {
	room := open[field](t)
	ann, bob, points := room.Join("Ann"), room.Join("Bob"), &room.World().Points
	for _, owner := range []game.Player{ann.Player(), ann.Player(), bob.Player(), game.Nobody, ann.Player()} {
		points.Add(owner, point{})
	}
	points.SetOwner(1, bob.Player())
	if points.IDOf(ann.Player()) != 2 || points.IDOf(bob.Player()) != 1 || points.Of(game.Nobody) != nil {
		t.Error("Of is not the oldest row of each player")
	}
	ann.Leave()
	if got := idsOf(points.All()); !slices.Equal(got, []game.ID{1, 3, 4}) {
		t.Errorf("rows %v are left", got)
	}
}

func TestMistakesInPlayAreExplainedOnce(t *testing.T) {
	room := open[field](t)
	watcher, bare := room.Watch(), &room.World().Bare
	bare.Add(game.Nobody, point{X: 1200, Y: math.NaN()})
	bare.Add(game.Nobody, point{X: 1300})
	if bare.Add(game.Nobody, point{X: 1}) != 0 || bare.Add(game.Nobody, point{X: 2}) != 0 {
		t.Error("a full table took a row")
	}
	room.Step(3)
	want := []string{
		"field.Bare is full at cap=2, so Add returned 0 and added nothing",
		"point.X is 1200, outside its tag's range of 0 to 1000, so viewers get 1000",
		"point.Y is NaN, outside its tag's range of 0 to 1000, so viewers get 0",
	}
	if got, seen := room.Warnings(), *watcher.World().Bare.Get(1); !slices.Equal(got, want) || seen != (point{X: 1000}) {
		t.Errorf("warnings %q, and the spectator sees %+v", got, seen)
	}
	for want, misuse := range map[string]func(){
		"rewind tag on field.Bare": func() { bare.At(0) },
		"pos tag on field.Bare":    func() { idsOf(bare.Near(0, 0, 1)) },
		"field of a room's world":  func() { new(game.Table[point]).Add(game.Nobody, point{}) },
	} {
		if got := panicOf(misuse); !strings.Contains(got, want) {
			t.Errorf("got %q, want it to say %q", got, want)
		}
	}
}

func TestNearFindsExactlyWhatAFullScanFinds(t *testing.T) {
	room, random := open[field](t), rand.New(rand.NewPCG(1, 2))
	points := &room.World().Points
	// Whole numbers, so that rows fall on the edges of cells and circles; some are out of range.
	coordinate := func() float64 { return float64(random.IntN(120)*10 - 100) }
	found := 0
	for range 2000 {
		switch id := game.ID(random.IntN(800)); random.IntN(10) {
		case 0:
			points.Remove(id)
		case 1:
			if p := points.Get(id); p != nil {
				p.X = coordinate()
				points.Reindex()
			}
		case 2:
			room.Step(random.IntN(5) / 4)
		default:
			points.Add(game.Nobody, point{coordinate(), coordinate()})
		}
		x, y, radius := coordinate(), coordinate(), float64(random.IntN(30)*10)
		var want []game.ID
		for id, p := range points.All() {
			if (p.X-x)*(p.X-x)+(p.Y-y)*(p.Y-y) <= radius*radius {
				want = append(want, id)
			}
		}
		got := idsOf(points.Near(x, y, radius))
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Fatalf("within %v of (%v, %v):\n got %v\nwant %v", radius, x, y, got, want)
		}
		found += len(got)
	}
	if all := idsOf(points.Near(0, 0, math.Inf(1))); found < 10000 || len(all) != points.Len() || idsOf(points.Near(math.NaN(), 0, 10)) != nil {
		t.Errorf("found %d in all, and %d of %d at any distance", found, len(all), points.Len())
	}
}

// track has a runner that gains 10 units and one radian a tick.
type track struct {
	Runners  game.Table[runner] `net:"cap=4,rewind"`
	Interval int
}

type runner struct {
	X      float64 `net:"min=0,max=10000,step=1"`
	Facing float64 `net:"angle"`
	Lap    int     `net:"send"`
	Unsent int
}

func (w *track) Init(*game.Room) { w.Runners.Add(game.Nobody, runner{}) }

func (w *track) Step(r *game.Room) {
	r.SetSendInterval(w.Interval)
	for _, run := range w.Runners.All() {
		*run = runner{run.X + 10, run.Facing + 1, run.Lap + 1, run.Unsent + 1}
	}
}

func TestRewindInterpolatesAsAClientDoesAndSurvivesAMove(t *testing.T) {
	room := open[track](t)
	room.Step(35)
	room.Move()
	runners := &room.World().Runners
	live := *runners.Get(1)
	// Between ticks 3 and 4 the angle wraps, and tick 3 is 32 ticks back.
	got, _ := runners.At(3.5).Get(1)
	if got.X != 35 || got.Lap != 3 || got.Unsent != 35 || math.Abs(math.Remainder(got.Facing-3.5, 2*math.Pi)) > 1e-3 {
		t.Errorf("at tick 3.5: %+v", got)
	}
	for tick, want := range map[float64]float64{-5: 30, 35: 350, 1000: 350} {
		if got, _ := runners.At(tick).Get(1); got.X != want {
			t.Errorf("at tick %v, x is %v, want %v", tick, got.X, want)
		}
	}
	if *runners.Get(1) != live {
		t.Error("rewinding changed the live row")
	}
}

func TestRewindUsesOnlyTheTicksThatWereSent(t *testing.T) {
	room := open[track](t)
	room.World().Interval = 2
	room.Step(10)
	room.World().Runners.Get(1).X += 500
	room.Step(1)
	room.World().Runners.Get(1).X -= 500
	room.Step(1)
	if got, _ := room.World().Runners.At(11).Get(1); got.X != 110 {
		t.Errorf("x is %v, which no client drew", got.X)
	}
}

func TestRewindNeverCrossesATeleportOrARespawn(t *testing.T) {
	room := open[track](t)
	runners := &room.World().Runners
	doomed := runners.Add(game.Nobody, runner{})
	room.Step(10)
	runners.Get(1).X = 5000
	runners.Teleport(1)
	runners.Remove(doomed)
	if ids := idsOf(runners.At(8).All()); ids != nil {
		t.Errorf("rows %v can be hit where they no longer are", ids)
	}
	room.Step(1)
	born := runners.Add(game.Nobody, runner{X: 2000}) // in the memory of the removed row
	room.Step(2)
	for _, tick := range []float64{5, 10.5, 11} {
		jumper, _ := runners.At(tick).Get(1)
		if baby, _ := runners.At(tick).Get(born); jumper.X != 5010 || baby.X != 2010 {
			t.Errorf("at tick %v: x is %v and %v", tick, jumper.X, baby.X)
		}
	}
}

type (
	board struct {
		Pieces game.Table[piece] `net:"cap=64,pos=File:Rank"`
		Moons  game.Table[moon]  `net:"cap=64,pos=At"`
	}
	piece struct {
		File, Rank int8 `net:"min=-8,max=8"`
	}
	moon struct {
		At game.Vec `net:"length=8,step=1"`
	}
)

func TestAPositionMayBeIntegersOrAVector(t *testing.T) {
	w := open[board](t).World()
	for n := range int8(9) {
		w.Pieces.Add(game.Nobody, piece{n - 4, -3})
		w.Moons.Add(game.Nobody, moon{game.Vec{X: float64(n - 4), Y: -3}})
	}
	want := []game.ID{2, 3, 4}
	if pieces, moons := idsOf(w.Pieces.Near(-2, -3, 1)), idsOf(w.Moons.Near(-2, -3, 1)); !slices.Equal(pieces, want) || !slices.Equal(moons, want) {
		t.Errorf("found %v and %v, want %v", pieces, moons, want)
	}
}
