package gametest_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

// witness catches the failure that a test would have had.
type witness struct{ testing.TB }

type failure string

func (witness) Fatalf(format string, args ...any) { panic(failure(fmt.Sprintf(format, args...))) }

func failureOf(t *testing.T, test func(testing.TB)) (text string) {
	defer func() {
		if caught := recover(); caught != nil {
			text = string(caught.(failure))
		}
	}()
	test(witness{t})
	return ""
}

// sloppy makes the mistake that its option names, from tick 3 on.
type sloppy struct {
	Cells  game.Table[cell] `net:"cap=1"`
	Bag    map[int]bool
	Meddle bool
	count  int `net:"derived"`
}

type cell struct {
	X      float64 `net:"min=0,max=100,step=0.5,predict"`
	Values [2]int
}

type push struct {
	DX float64 `net:"min=0,max=1,step=0.5"`
}

var sloppyGame = game.Define[sloppy, push](game.Config{Name: "sloppy", TickRate: 10, Seats: 1, Options: []game.Option{
	{Name: "mistake", Choices: []string{"none", "map order", "wall clock", "global random", "unsaved state", "view", "year"}},
}})

var years []int

func (w *sloppy) Join(_ *game.Room, p game.Player) {
	w.Cells.Add(p, cell{})
	w.Bag = map[int]bool{}
	for i := range 1000 {
		w.Bag[i] = true
	}
}

func (w *sloppy) Apply(_ *game.Room, c game.Cmd[push]) { w.Cells.Of(c.Player).X += c.Input.DX }

func (w *sloppy) Step(r *game.Room) {
	if w.count++; r.Tick() < 3 {
		return
	}
	switch value := &w.Cells.Get(1).Values[1]; r.Choice("mistake") {
	case "map order":
		for key := range w.Bag {
			*value = *value*31 + key
		}
	case "wall clock":
		*value = int(time.Now().UnixNano())
	case "global random":
		*value = rand.Int()
	case "unsaved state":
		*value = w.count
	case "view":
		w.Meddle = true
	case "year":
		years = append(years, time.Now().Year())
	}
}

func (w *sloppy) View(*game.View) {
	if w.Meddle {
		w.Cells.Get(1).Values[1]++
	}
}

func play(tb testing.TB, mistake string, ticks int) {
	room := gametest.New[sloppy, push](tb, sloppyGame, gametest.Config{Twin: true, Options: map[string]any{"mistake": mistake}})
	room.Join("Ann").Hold(push{1})
	room.Step(ticks)
}

func TestTheTwinNamesTheTickAndFieldOfEachMistake(t *testing.T) {
	play(t, "none", 10)
	for _, mistake := range []string{"map order", "wall clock", "global random", "unsaved state", "view"} {
		got := failureOf(t, func(tb testing.TB) { play(tb, mistake, 10) })
		if !strings.Contains(got, "in tick 3 the room and its twin differ: sloppy.Cells[1].Values[1] is ") {
			t.Errorf("%s: %q", mistake, got)
		}
	}
}

func TestTheTwinRunsInAnotherYearSoThatEvenACoarseClockDiffers(t *testing.T) {
	years = nil
	if play(t, "year", 3); len(slices.Compact(years)) != 2 {
		t.Errorf("the room and its twin ran in %v", years)
	}
}

func TestATraceIsWrittenOnRequestAndThenGuardsTheRules(t *testing.T) {
	path := filepath.Join(t.TempDir(), "testdata", "trace.json")
	trace := func(second float64) string {
		return failureOf(t, func(tb testing.TB) {
			room := gametest.New[sloppy, push](tb, sloppyGame, gametest.Config{})
			ann := room.Join("Ann")
			room.Step(1)
			ann.CheckTrace(path, func() {
				for _, dx := range []float64{1, second} {
					ann.Send(push{dx})
					room.Step(1)
				}
			})
		})
	}
	t.Setenv("ROOMTIDE_UPDATE", "")
	if got := trace(0.6); !strings.Contains(got, "ROOMTIDE_UPDATE=1") {
		t.Errorf("without a file: %q", got)
	}
	t.Setenv("ROOMTIDE_UPDATE", "1")
	trace(0.6)
	t.Setenv("ROOMTIDE_UPDATE", "")
	written, err := os.ReadFile(path)
	if want := `{"input":{"dx":0.5},"rows":{"cells":{"cuts":0,"x":1.5}}}`; err != nil || !strings.Contains(string(written), want) {
		t.Errorf("wrote %s (%v)", written, err)
	}
	if same, changed := trace(0.6), trace(0); same != "" || !strings.Contains(changed, "out of date at line 4") {
		t.Errorf("the same play: %q; another: %q", same, changed)
	}
}

func TestMisuseFailsTheTestWithItsCause(t *testing.T) {
	type talk struct{ Chat game.Command[push] }
	talker := func(tb testing.TB) *gametest.Client[talk, struct{}] {
		def := game.Define[talk, struct{}](game.Config{Name: "talk", TickRate: 10, Seats: 1})
		return gametest.New[talk, struct{}](tb, def, gametest.Config{}).Join("Ann")
	}
	for want, misuse := range map[string]func(testing.TB){
		"defined with [gametest_test.sloppy, gametest_test.push]": func(tb testing.TB) { gametest.New[sloppy, cell](tb, sloppyGame, gametest.Config{}) },
		"option mistake must be one of":                           func(tb testing.TB) { play(tb, "typo", 0) },
		`no command "chat"; it has ["Chat"]`:                      func(tb testing.TB) { talker(tb).Command("chat", push{}) },
		"the command Chat carries gametest_test.push, not int":    func(tb testing.TB) { talker(tb).Command("Chat", 3) },
		`no event "Chat"; it has []`:                              func(tb testing.TB) { gametest.Events[cell](talker(tb), "Chat") },
	} {
		if got := failureOf(t, misuse); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestACountOnlyRoomAddsNoAllocationOfItsOwn(t *testing.T) {
	room := gametest.New[sloppy, push](t, sloppyGame, gametest.Config{CountOnly: true})
	ann := room.Join("Ann")
	ann.Hold(push{0.5})
	room.Step(20)
	allocations := testing.AllocsPerRun(10, func() { room.Step(8) })
	if snapshots, bytes := ann.Received(); allocations > 0 || snapshots != 108 || bytes < snapshots {
		t.Errorf("%v allocations, for %d snapshots of %d bytes", allocations, snapshots, bytes)
	}
}
