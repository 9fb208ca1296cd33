package game_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/room"
	"github.com/roomtide/roomtide/roomd/game"
)

// deploy saves a room of the world Old, as arrange leaves it, and restores it as a New.
func deploy[Old, New any](t *testing.T, arrange func(*Old)) (world *New, warnings []string) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	before, err := engine.GameOf(game.Define[Old, none](plain)).NewRoom(engine.Setup{})
	must(err)
	arrange((*Old)(before.(*room.Room).World()))
	checkpoint, err := before.AppendCheckpoint(nil)
	must(err)
	after, err := engine.GameOf(game.Define[New, none](plain)).Restore(checkpoint)
	must(err)
	report, err := after.Emit(nil)
	must(err)
	return (*New)(after.(*room.Room).World()), report.Warnings
}

type (
	oldPhase uint8
	newPhase int
	oldRound struct {
		Phase oldPhase `net:"enum=lobby|playing|over"`
	}
	newRound struct {
		Phase newPhase `net:"enum=lobby|countdown|playing|over"`
	}
)

func TestANameInTheMiddleOfAnEnumChangesTheMeaningOfNoSavedValue(t *testing.T) {
	type old struct {
		oldRound
		Plain  uint8                `net:"enum=a|b"`
		Rounds game.Table[oldRound] `net:"cap=1"`
		Map    game.Grid[oldPhase]  `net:"size=2x1"`
		Past   []oldRound           `net:"unsent"`
		Next   [2]oldPhase
		Lasts  map[oldPhase]oldPhase
		Count  uint8
	}
	type now struct {
		newRound
		Plain  uint8                `net:"enum=b|a"`
		Rounds game.Table[newRound] `net:"cap=1"`
		Map    game.Grid[newPhase]  `net:"size=2x1"`
		Past   []newRound           `net:"unsent"`
		Next   [2]newPhase
		Lasts  map[newPhase]newPhase
		Count  uint8
	}
	w, warnings := deploy[old, now](t, func(w *old) {
		w.Phase, w.Plain, w.Count, *w.Map.At(1, 0) = 1, 1, 1, 1
		w.Rounds.Add(game.Nobody, oldRound{2})
		w.Past, w.Next, w.Lasts = []oldRound{{1}}, [2]oldPhase{0, 2}, map[oldPhase]oldPhase{1: 2, 2: 0}
	})
	got := []any{w.Phase, w.Plain, w.Count, w.Map.Cells(), *w.Rounds.Get(1), w.Past, w.Next, w.Lasts}
	want := []any{newPhase(2), uint8(0), uint8(1), []newPhase{0, 2}, newRound{3}, []newRound{{2}}, [2]newPhase{0, 3}, map[newPhase]newPhase{2: 3, 3: 0}}
	if !reflect.DeepEqual(got, want) || len(warnings) > 0 {
		t.Errorf("got  %v\nwant %v\nwarnings: %q", got, want, warnings)
	}
}

func TestAnEnumsNameThatIsGoneIsRenamedOrBecomesTheFirstWithAWarning(t *testing.T) {
	type old struct {
		Hand [4]int `net:"enum=none|club|sword|bow"`
	}
	type now struct {
		Hand [4]int `net:"enum=none|mace|bow"`
	}
	w, warnings := deploy[old, now](t, func(w *old) { w.Hand = [4]int{1, 2, 3, 2} })
	if w.Hand != [4]int{1, 0, 2, 0} || !slices.Equal(warnings, []string{
		`now.Hand[] was saved as "club", which its enum no longer has, and is now "mace"`,
		`now.Hand[] was saved as "sword", which its enum no longer has, and is now "none"`,
	}) {
		t.Errorf("the hand is %v, with %q", w.Hand, warnings)
	}
}

func TestAGridKeepsItsOverlapThroughAnyChangeOfSizeAndCell(t *testing.T) {
	type old struct {
		Wider    game.Grid[float32]  `net:"size=2x2,min=0,max=9,step=1"`
		Wind     game.Grid[game.Vec] `net:"size=2x1,length=9,step=1"`
		Tiles    game.Grid[int8]     `net:"size=2x2"`
		Narrower game.Grid[uint16]   `net:"size=2x2"`
		Whole    game.Grid[float64]  `net:"size=2x1,min=0,max=9,step=1"`
		Real     game.Grid[int32]    `net:"size=2x1"`
		Flags    game.Grid[uint8]    `net:"size=2x1"`
		Turned   game.Grid[uint8]    `net:"size=1x1"`
		Gone     game.Grid[uint8]    `net:"size=9x9"`
	}
	type now struct {
		Wider    game.Grid[float64]  `net:"size=3x3,min=0,max=9,step=1"`
		Wind     game.Grid[game.Vec] `net:"size=2x2,length=9,step=1"`
		Tiles    game.Grid[int32]    `net:"size=3x2"`
		Narrower game.Grid[uint8]    `net:"size=1x2"`
		Whole    game.Grid[uint8]    `net:"size=2x1"`
		Real     game.Grid[float32]  `net:"size=2x1,min=0,max=9,step=1"`
		Flags    game.Grid[bool]     `net:"size=2x1"`
		Turned   game.Grid[game.Vec] `net:"size=1x1,length=9,step=1"`
	}
	w, warnings := deploy[old, now](t, func(w *old) {
		copy(w.Wider.Cells(), []float32{1, 2, 3, 4})
		copy(w.Tiles.Cells(), []int8{1, -2, 3, 4})
		copy(w.Narrower.Cells(), []uint16{1, 2, 300, 4})
		*w.Wind.At(1, 0), *w.Whole.At(1, 0), *w.Real.At(1, 0), *w.Flags.At(1, 0), *w.Turned.At(0, 0) = game.Vec{X: 1, Y: 2}, 3.9, 5, 2, 1
	})
	got := []any{w.Wider.Cells(), w.Wind.Cells(), w.Tiles.Cells(), w.Narrower.Cells(), w.Whole.Cells(), w.Real.Cells(), w.Flags.Cells(), w.Turned.Cells()}
	want := []any{[]float64{1, 2, 0, 3, 4, 0, 0, 0, 0}, []game.Vec{{}, {X: 1, Y: 2}, {}, {}}, []int32{1, -2, 0, 3, 4, 0}, []uint8{1, 255},
		[]uint8{0, 4}, []float32{0, 5}, []bool{false, true}, []game.Vec{{}}}
	if !reflect.DeepEqual(got, want) || !slices.Equal(warnings, []string{
		"now.Turned has changed shape since the room was saved, and starts again from zero",
		"now.Narrower is smaller than when the room was saved, and what does not fit was left out",
	}) {
		t.Errorf("got  %v\nwant %v\nwarnings: %q", got, want, warnings)
	}
}

func TestNestedShapesSurviveADeployThatChangesThem(t *testing.T) {
	type (
		oldItem struct {
			Count int8 `net:"send"`
			Gone  bool `net:"send"`
		}
		newItem struct {
			Wear  float64 `net:"min=0,max=1,bits=8"`
			Count int64   `net:"send"`
		}
		old struct {
			Weapon oldItem    `net:"send"`
			Bag    [2]oldItem `net:"send"`
			Belt   [2]oldItem `net:"send"`
			Queue  []int      `net:"cap=3"`
			Secret []int
			Short  [3]int `net:"send"`
			Note   string `net:"lines"`
		}
		now struct {
			Weapon newItem    `net:"send"`
			Bag    [3]newItem `net:"send"`
			Belt   []newItem  `net:"cap=4"`
			Queue  []int      `net:"cap=1"`
			Secret []int      `net:"cap=4"`
			Short  [2]int     `net:"send"`
			Note   string     `net:"send"`
		}
	)
	w, warnings := deploy[old, now](t, func(w *old) {
		*w = old{oldItem{1, true}, [2]oldItem{{Count: 2}, {Count: 3}}, [2]oldItem{1: {Count: 4}}, []int{5, 6}, []int{7}, [3]int{1, 2, 3}, "a\nb"}
	})
	want := now{newItem{Count: 1}, [3]newItem{{Count: 2}, {Count: 3}}, []newItem{{}, {Count: 4}}, []int{5, 6}, []int{7}, [2]int{1, 2}, "a\nb"}
	if !reflect.DeepEqual(*w, want) || !slices.Equal(warnings, []string{"now.Short is smaller than when the room was saved, and what does not fit was left out"}) {
		t.Errorf("got  %+v\nwant %+v\nwarnings: %q", *w, want, warnings)
	}
}

func TestAnEnumsTypeFollowsItsLongestTagAndOneWhoseTagsDisagreeIsNoted(t *testing.T) {
	type old struct {
		Craft game.Command[struct {
			Phase oldPhase `net:"enum=lobby|playing"`
		}]
		oldRound
		Past []oldPhase
		Wide game.Grid[uint64] `net:"size=1x1"`
	}
	type now struct {
		newRound
		Past []newPhase
		Wide game.Grid[uint64] `net:"size=2x1"`
	}
	w, _ := deploy[old, now](t, func(w *old) { w.Past, *w.Wide.At(0, 0) = []oldPhase{1, 2}, 1<<60+1 })
	if !slices.Equal(w.Past, []newPhase{2, 3}) || *w.Wide.At(0, 0) != 1<<60+1 {
		t.Errorf("the past is %v, and the cell %d", w.Past, *w.Wide.At(0, 0))
	}
	notes := engine.GameOf(game.Define[struct {
		oldRound
		Other oldPhase `net:"enum=playing|lobby"`
	}, none](plain)).Notes()
	if len(notes) != 1 || !strings.Contains(notes[0], ".Other names the values of game_test.oldPhase otherwise") {
		t.Errorf("%q", notes)
	}
}
