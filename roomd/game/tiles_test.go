package game_test

import (
	"testing"
	"time"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

type walker struct {
	X, Y float64 `net:"min=0,max=16384,step=1"`
}

type island struct {
	Tiles   game.Grid[uint8]   `net:"size=1024x1024,cell=16"`
	Walkers game.Table[walker] `net:"cap=4,pos=X:Y"`
	// Scouts are further regions. With none, the rules leave the choice to the room.
	Scouts []game.Vec
}

func (w *island) Init(*game.Room) {
	for i := range w.Tiles.Cells() {
		w.Tiles.Cells()[i] = uint8(1 + i/7%5)
	}
}

func (w *island) Join(_ *game.Room, p game.Player) { w.Walkers.Add(p, walker{8000, 8000}) }

func (w *island) View(v *game.View) {
	for _, at := range w.Scouts {
		w.Tiles.ShowNear(v, at.X, at.Y, 160)
	}
}

func openIsland(t *testing.T, config game.Config) *gametest.Room[island, none] {
	return gametest.New[island, none](t, game.Define[island, none](config), gametest.Config{})
}

// has reports which of some cells along the diagonal a viewer has been sent.
func has(c *gametest.Client[island, none], cells ...int) (all [4]bool) {
	tiles := &c.World().Tiles
	for i, at := range cells {
		all[i] = *tiles.At(at, at) != 0
	}
	return all
}

func TestAPlayerGetsTheTilesNearItsRowAndASpectatorAll(t *testing.T) {
	room := openIsland(t, plain)
	ann, watcher := room.Join("Ann"), room.Watch()
	room.Step(1)
	if got := has(ann, 400, 436, 564, 600); got != [4]bool{false, true, true, false} {
		t.Errorf("at cell 500, Ann has %v", got)
	}
	*room.World().Walkers.Of(ann.Player()) = walker{16000, 16000}
	room.Step(100)
	if got := has(ann, 0, 500, 700, 1023); got != [4]bool{false, true, false, true} {
		t.Errorf("at cell 1000, Ann has %v", got)
	}
	if got := has(watcher, 0, 500, 700, 1023); got != [4]bool{true, true, true, true} {
		t.Errorf("the spectator has %v", got)
	}
}

func TestEachShowNearAddsARegionInThePositionsUnits(t *testing.T) {
	room := openIsland(t, plain)
	ann := room.Join("Ann")
	room.World().Scouts = []game.Vec{{X: 1600, Y: 1600}, {X: 16000, Y: 16000}}
	if room.Step(1); has(ann, 90, 128, 500, 1010) != [4]bool{true, false, false, true} {
		t.Errorf("Ann has %v", has(ann, 90, 128, 500, 1010))
	}
}

func TestOneEditInALargeMapCostsUnder16BytesAndSurvivesAMove(t *testing.T) {
	room := openIsland(t, plain)
	ann := room.Join("Ann")
	room.Step(10)
	_, before := ann.Received()
	*room.World().Tiles.At(511, 511) = 200
	room.Step(10) // with the snapshot that says that all is at rest again
	if _, after := ann.Received(); after-before >= 16 || *ann.World().Tiles.At(511, 511) != 200 {
		t.Errorf("the edit takes %d bytes, and reads %d", after-before, *ann.World().Tiles.At(511, 511))
	} else {
		t.Logf("the edit takes %d bytes", after-before)
	}
	if size := room.Move(); size > 100<<10 || *room.World().Tiles.At(511, 511) != 200 {
		t.Errorf("the checkpoint takes %d bytes, and the cell reads %d", size, *room.World().Tiles.At(511, 511))
	}
}

func TestDelayedSpectatorsSeeAnEditLate(t *testing.T) {
	config := plain
	config.SpectatorDelay = 3 * time.Second
	room := openIsland(t, config)
	room.World().Scouts = []game.Vec{{}}
	watcher := room.Watch()
	room.Step(40)
	*room.World().Tiles.At(3, 3) = 200
	room.Step(15)
	room.Move()
	if room.Step(14); *watcher.World().Tiles.At(3, 3) == 200 || has(watcher, 3, 500) != [4]bool{true, false} {
		t.Errorf("before the delay is up, the spectator has the edit, or the wrong region: %v", has(watcher, 3, 500))
	}
	if room.Step(3); *watcher.World().Tiles.At(3, 3) != 200 {
		t.Error("after the delay, the spectator lacks the edit")
	}
}

type layers struct {
	Ground, Walls game.Grid[uint8] `net:"size=1024x1024"`
}

func (w *layers) View(v *game.View) { w.Ground.ShowNear(v, 900, 900, 1) }

func TestOneLayersShowNearPlacesTheViewerForAnother(t *testing.T) {
	room := gametest.New[layers, none](t, game.Define[layers, none](plain), gametest.Config{})
	ann, w := room.Join("Ann"), room.World()
	*w.Walls.At(0, 0), *w.Walls.At(950, 950) = 1, 1
	room.Step(20)
	if walls := &ann.World().Walls; *walls.At(0, 0) != 0 || *walls.At(950, 950) != 1 {
		t.Errorf("Ann has %d far away and %d near", *walls.At(0, 0), *walls.At(950, 950))
	}
}

type fire struct {
	Now, Next, Copy, Cleared game.Grid[uint8]   `net:"size=2x2"`
	Heat, Hotter             game.Grid[float32] `net:"size=2x2,min=0,max=9,step=1"`
}

func (w *fire) Step(*game.Room) {
	*w.Next.At(1, 1), *w.Hotter.At(1, 1), *w.Cleared.At(1, 1) = *w.Now.At(1, 1)+1, *w.Heat.At(1, 1)+1, 7
	w.Now, w.Next, w.Heat, w.Hotter = w.Next, w.Now, w.Hotter, w.Heat
	w.Copy, w.Cleared = w.Next, game.Grid[uint8]{}
}

func TestGridsThatAreSwappedOrAssignedAreSentAndSavedAsTheRulesSeeThem(t *testing.T) {
	room := open[fire](t)
	ann := room.Join("Ann")
	for tick := range uint8(6) {
		if room.Step(1); tick == 2 {
			room.Move()
		}
		for _, w := range []*fire{room.World(), ann.World()} {
			if got := [4]uint8{*w.Now.At(1, 1), uint8(*w.Heat.At(1, 1)), *w.Copy.At(1, 1), *w.Cleared.At(1, 1)}; got != [4]uint8{tick + 1, tick + 1, tick, 0} {
				t.Fatalf("after tick %d the cells are %v", tick+1, got)
			}
		}
	}
}
