package game_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

type trigger struct {
	Walk  float64 `net:"min=-8,max=8,step=0.125"`
	Fire  int     `net:"min=0,max=31"`
	Auto  bool    `net:"hold"`
	Blink bool
}

type archer struct {
	X float64 `net:"min=0,max=1000,step=1,predict"`
}

type arrow struct {
	game.Spawned
	X      float64 `net:"min=0,max=1000,step=1,predict"`
	Splits bool    `net:"send"`
}

type archery struct {
	Archers game.Table[archer] `net:"cap=5,pos=X:X,rewind"`
	Arrows  game.Table[arrow]  `net:"cap=20"`
	// OnApply is a test's Apply.
	OnApply func(game.Cmd[trigger]) `net:"derived"`
}

func (a *archer) Predict(in trigger, s game.Step) {
	a.X += in.Walk * 10 * s.Dt()
	if in.Blink {
		a.X += 100
		s.Teleport()
	}
	if in.Auto {
		in.Fire++
	}
	for range in.Fire {
		game.WorldOf[archery](s).Arrows.Spawn(s, arrow{X: a.X})
	}
}

func (a *arrow) Predict(_ trigger, s game.Step) {
	if a.X += 100; a.X < 300 {
		return
	}
	s.Remove()
	if a.Splits {
		game.WorldOf[archery](s).Arrows.Spawn(s, arrow{X: 7})
	}
}

func (w *archery) Join(_ *game.Room, p game.Player) { w.Archers.Add(p, archer{}) }

func (w *archery) Apply(_ *game.Room, c game.Cmd[trigger]) {
	if w.OnApply != nil {
		w.OnApply(c)
	}
}

func openArchery(t *testing.T, config gametest.Config) (*gametest.Room[archery, trigger], *gametest.Client[archery, trigger]) {
	room := gametest.New[archery, trigger](t, game.Define[archery, trigger](plain), config)
	return room, room.Join("Ann")
}

func arrowsOf(w *archery) (arrows []arrow) {
	for _, a := range w.Arrows.All() {
		arrows = append(arrows, *a)
	}
	return arrows
}

func keyed(key uint32, x float64) arrow { return arrow{Spawned: game.Spawned{SpawnKey: key}, X: x} }

func TestPredictMovesEveryRowOfTheInputsPlayerAndNoOther(t *testing.T) {
	room, ann := openArchery(t, gametest.Config{Twin: true})
	archers := &room.World().Archers
	archers.Add(room.Join("Bob").Player(), archer{})
	archers.Add(game.Nobody, archer{})
	archers.Add(ann.Player(), archer{X: 50})
	ann.Hold(trigger{Walk: 2})
	room.Step(5)
	var xs []float64
	for _, a := range archers.All() {
		xs = append(xs, a.X)
	}
	if want := []float64{10, 0, 0, 0, 60}; !slices.Equal(xs, want) {
		t.Errorf("the archers are at %v, want %v", xs, want)
	}
}

func TestApplySeesTheRowBeforePredictAndAfterItUnrounded(t *testing.T) {
	room, ann := openArchery(t, gametest.Config{})
	w := room.World()
	id, other := w.Archers.IDOf(ann.Player()), w.Archers.Add(game.Nobody, archer{X: 9})
	var got string
	w.OnApply = func(game.Cmd[trigger]) {
		before, _ := w.Archers.Before(id)
		unmoved, _ := w.Archers.Before(other)
		_, missing := w.Archers.Before(99)
		got += fmt.Sprintln(before.X, w.Archers.Get(id).X, unmoved.X, missing)
	}
	ann.Hold(trigger{Walk: 1.25})
	room.Step(2)
	if want := "0 1.25 9 false\n1 2.25 9 false\n"; got != want {
		t.Errorf("Apply saw\n%swant\n%s", got, want)
	}
	if now, _ := w.Archers.Before(id); now.X != 2 {
		t.Errorf("outside Apply, Before gives %v", now)
	}
}

func TestASpawnedRowHasItsKeyForItsOwnerAloneAndMovesWithTheNextInput(t *testing.T) {
	room, ann := openArchery(t, gametest.Config{Twin: true})
	bob := room.Join("Bob")
	ann.Send(trigger{Fire: 2})
	room.Step(1)
	ann.Send(trigger{Fire: 1})
	room.Step(1)
	if got, want := arrowsOf(ann.World()), []arrow{keyed(17, 100), keyed(18, 100), keyed(33, 0)}; !slices.Equal(got, want) {
		t.Errorf("the owner sees %v, want %v", got, want)
	}
	if got, want := arrowsOf(bob.World()), []arrow{{X: 100}, {X: 100}, {X: 0}}; !slices.Equal(got, want) {
		t.Errorf("another sees %v, want %v", got, want)
	}
	room.World().Arrows.SetOwner(1, bob.Player())
	room.World().Arrows.SetOwner(2, ann.Player())
	if got := arrowsOf(room.World()); got[0].SpawnKey != 0 || got[1].SpawnKey != 18 {
		t.Errorf("after one changed hands, the rows are %v", got)
	}
}

func TestASpawnedRowCanRemoveItselfAndSpawnAnother(t *testing.T) {
	room, ann := openArchery(t, gametest.Config{})
	w := room.World()
	old := w.Arrows.Add(ann.Player(), arrow{X: 250, Splits: true})
	var got string
	w.OnApply = func(game.Cmd[trigger]) {
		before, was := w.Arrows.Before(old)
		got = fmt.Sprint(before.X, was, w.Arrows.Get(old) == nil)
		for id := range w.Arrows.Spawned() {
			_, was := w.Arrows.Before(id)
			got += fmt.Sprint(";", id, was)
		}
	}
	ann.Send(trigger{Fire: 1})
	room.Step(1)
	if want := "250 true true;2 false;3 false"; got != want {
		t.Errorf("Apply saw %q, want %q", got, want)
	}
	if got, want := arrowsOf(w), []arrow{keyed(17, 0), keyed(18, 7)}; !slices.Equal(got, want) {
		t.Errorf("the arrows are %v, want %v", got, want)
	}
}

func TestApplyRefusesOnlyWhatItsOwnInputSpawned(t *testing.T) {
	room, ann := openArchery(t, gametest.Config{})
	w, bob := room.World(), room.Join("Bob")
	w.OnApply = func(c game.Cmd[trigger]) {
		for id := range w.Arrows.Spawned() {
			if c.Player == bob.Player() {
				w.Arrows.Remove(id)
			}
		}
	}
	ann.Send(trigger{Fire: 1})
	bob.Send(trigger{Fire: 3})
	room.Step(1)
	if w.Arrows.Len() != 1 || w.Arrows.Of(ann.Player()) == nil {
		t.Errorf("the arrows are %v", arrowsOf(w))
	}
}

func TestSpawnsStopAtSixteenAnInputAndAtAFullTable(t *testing.T) {
	room, ann := openArchery(t, gametest.Config{Twin: true})
	for _, want := range []int{16, 20} {
		ann.Send(trigger{Fire: 17})
		room.Step(1)
		if got := room.World().Arrows.Len(); got != want {
			t.Errorf("there are %d arrows, want %d", got, want)
		}
	}
	if got := room.Warnings(); len(got) != 2 || !strings.Contains(got[0], "over 16 rows in archery.Arrows") || !strings.Contains(got[1], "full") {
		t.Errorf("the warnings are %q", got)
	}
}

func TestAFillerRunsPredictAndItsSpawnsHaveNoKey(t *testing.T) {
	room, ann := openArchery(t, gametest.Config{Twin: true})
	ann.Send(trigger{Auto: true, Walk: 1})
	room.Step(10)
	if got, want := arrowsOf(room.World()), []arrow{{X: 201}, {X: 101}, {X: 1}}; !slices.Equal(got, want) {
		t.Errorf("the arrows are %v, want %v", got, want)
	}
}

func TestATeleportInPredictEndsTheRowsPast(t *testing.T) {
	room, ann := openArchery(t, gametest.Config{Twin: true})
	room.Step(1)
	ann.Send(trigger{Blink: true})
	room.Step(1)
	if then, _ := room.World().Archers.At(1.5).Get(1); then.X != 100 {
		t.Errorf("halfway through a teleport the row is at %v", then.X)
	}
}

type collector struct {
	Bag []int `net:"cap=4,predict"`
}

func (c *collector) Predict(none, game.Step) { c.Bag[0]++ }

// undoer takes every move back.
type undoer struct {
	Rows game.Table[collector] `net:"cap=4"`
}

func (w *undoer) Join(_ *game.Room, p game.Player) { w.Rows.Add(p, collector{[]int{10 * int(p)}}) }

func (w *undoer) Apply(_ *game.Room, c game.Cmd[none]) {
	*w.Rows.Of(c.Player), _ = w.Rows.Before(w.Rows.IDOf(c.Player))
}

func TestARowFromBeforeHasItsOwnSlicesAndCanBeKept(t *testing.T) {
	room := open[undoer](t)
	ann, bob := room.Join("Ann"), room.Join("Bob")
	ann.Hold(none{})
	bob.Hold(none{})
	room.Step(5)
	rows := &room.World().Rows
	if got := fmt.Sprint(*rows.Of(ann.Player()), *rows.Of(bob.Player())); got != "{[10]} {[20]}" {
		t.Errorf("the rows are %s", got)
	}
}

type strollers struct {
	Rows game.Table[archer] `net:"cap=4"`
}

func (w *strollers) Join(_ *game.Room, p game.Player) { w.Rows.Add(p, archer{}) }

func TestPredictRunsInAGameWithNoApply(t *testing.T) {
	room := gametest.New[strollers, trigger](t, game.Define[strollers, trigger](plain), gametest.Config{Twin: true})
	ann := room.Join("Ann")
	ann.Send(trigger{Walk: 3})
	room.Step(10) // the fillers must not repeat the input
	if got := ann.World().Rows.Of(ann.Player()).X; got != 3 {
		t.Errorf("the row is at %v, want 3", got)
	}
	ann.Send(trigger{Fire: 1})
	if got := panicOf(func() { room.Step(1) }); !strings.Contains(got, "WorldOf[game_test.archery] was called in a game whose world is game_test.strollers") {
		t.Errorf("the wrong world gives %q", got)
	}
}

func TestPredictAndSpawnsAllocateNothingWhenWarm(t *testing.T) {
	room, ann := openArchery(t, gametest.Config{CountOnly: true})
	w := room.World()
	w.OnApply = func(c game.Cmd[trigger]) {
		for id := range w.Arrows.OwnedBy(c.Player) {
			w.Arrows.Before(id)
		}
		for _, a := range w.Arrows.Spawned() {
			a.X++
		}
	}
	ann.Hold(trigger{Fire: 3})
	room.Step(100)
	if n := testing.AllocsPerRun(10, func() { room.Step(10) }); n != 0 || w.Arrows.Len() != 9 {
		t.Errorf("ten ticks allocate %v times, with %d arrows", n, w.Arrows.Len())
	}
}

type (
	ruledByCopy  struct{ archer }
	wrongInput   struct{ archer }
	stepPointer  struct{ archer }
	withResult   struct{ archer }
	otherPredict struct{ archer }
	unpredicted  struct {
		game.Spawned
		point
	}
	ruledWorld struct{}
	unkeyed    struct {
		X float64 `net:"min=0,max=1,step=1,predict"`
	}
	hiddenKey struct {
		game.Spawned `net:"derived"`
	}
)

func (ruledByCopy) Predict(none, game.Step)       {}
func (*wrongInput) Predict(point, game.Step)      {}
func (*stepPointer) Predict(none, *game.Step)     {}
func (*withResult) Predict(none, game.Step) error { return nil }
func (*unpredicted) Predict(none, game.Step)      {}
func (*ruledWorld) Predict(none, game.Step)       {}
func (otherPredict) Predict(float64) float64      { panic("a game's own Predict was called") }
func (*unkeyed) Predict(_ none, s game.Step) {
	game.WorldOf[holder[unkeyed]](s).Rows.Spawn(s, unkeyed{})
}

func TestDefineRefusesAPredictThatWouldNeverRun(t *testing.T) {
	for want, got := range map[string]string{
		"ruledByCopy.Predict must have a pointer receiver":        refusal[holder[ruledByCopy]](),
		"wrongInput.Predict must be a func(struct{}, game.Step)":  refusal[holder[wrongInput]](),
		"stepPointer.Predict must be a func(struct{}, game.Step)": refusal[holder[stepPointer]](),
		"withResult.Predict must be a func(struct{}, game.Step)":  refusal[holder[withResult]](),
		"unpredicted.Predict has nothing to predict: add predict": refusal[holder[unpredicted]](),
		"ruledWorld.Predict would never be called":                refusal[ruledWorld](),
		"hiddenKey must embed game.Spawned without a tag":         refusal[holder[hiddenKey]](),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAPredictWithoutAStepIsTheGamesOwn(t *testing.T) {
	room := open[holder[otherPredict]](t)
	room.World().Rows.Add(room.Join("Ann").Player(), otherPredict{})
	room.Step(10)
}

func TestMisusingAStepPanicsWithTheRemedy(t *testing.T) {
	room := open[holder[unkeyed]](t)
	room.World().Rows.Add(room.Join("Ann").Player(), unkeyed{})
	if got := panicOf(func() { room.Step(10) }); !strings.Contains(got, "unkeyed to embed game.Spawned") {
		t.Errorf("a spawn without a key gives %q", got)
	}
	if got := panicOf(func() { new(archer).Predict(trigger{}, game.Step{}) }); !strings.Contains(got, "use gametest") {
		t.Errorf("a zero Step gives %q", got)
	}
}

func TestOwnedByFollowsATableThatTheLoopChanges(t *testing.T) {
	for _, owner := range []game.Player{game.Nobody, 1} {
		rows := &open[holder[point]](t).World().Rows
		for _, p := range []game.Player{owner, 2, owner, owner} {
			rows.Add(p, point{})
		}
		var ids []game.ID
		for id := range rows.OwnedBy(owner) {
			ids = append(ids, id)
			rows.Remove(id)
			rows.Remove(3)
			rows.Add(owner, point{})
		}
		if !slices.Equal(ids, []game.ID{1, 4}) {
			t.Errorf("player %d's loop reached %v", owner, ids)
		}
	}
}

type hoarder struct {
	Finds []int `net:"cap=2,min=0,max=9,predict"`
}

func (h *hoarder) Predict(none, game.Step) { h.Finds = append(h.Finds, len(h.Finds)) }

type hoarders struct {
	Rows game.Table[hoarder] `net:"cap=1"`
}

func (w *hoarders) Join(_ *game.Room, p game.Player) { w.Rows.Add(p, hoarder{}) }

func TestAPredictedSliceIsCutToItsCapAsInThePage(t *testing.T) {
	room := open[hoarders](t)
	ann := room.Join("Ann")
	ann.Hold(none{})
	room.Step(5)
	if got := room.World().Rows.Of(ann.Player()).Finds; !slices.Equal(got, []int{0, 1}) {
		t.Errorf("the room has %v", got)
	}
}
