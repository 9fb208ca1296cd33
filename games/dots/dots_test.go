package dots

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/roomd/game/gametest"
)

type client = gametest.Client[world, input]

// duel seats two players, with Ann at (100, 100) and Bob at (500, 500).
func duel(t *testing.T) (room *gametest.Room[world, input], ann, bob *client) {
	room = gametest.New[world, input](t, Game, gametest.Config{Twin: true})
	ann, bob = room.Join("Ann"), room.Join("Bob")
	a, b := room.World().Dots.Of(ann.Player()), room.World().Dots.Of(bob.Player())
	a.X, a.Y, b.X, b.Y = 100, 100, 500, 500
	room.Step(1)
	return room, ann, bob
}

func TestOthersSeeADotMoveAndStopAtTheEdge(t *testing.T) {
	room, ann, bob := duel(t)
	ann.Hold(input{DX: 1, DY: -1})
	room.Step(30)
	if got := *bob.World().Dots.Of(ann.Player()); got != (dot{X: 340, Y: 0, Name: "Ann"}) {
		t.Errorf("Bob sees %+v", got)
	}
}

func TestAClickHitsTheDotWhereItWasDrawn(t *testing.T) {
	room, ann, bob := duel(t)
	watcher := room.Watch()
	bob.Hold(input{DX: 1})
	room.Step(10)
	// Bob is at 580 by now, and Ann's screen is three and a half ticks behind.
	ann.SetRoundTrip(50 * time.Millisecond)
	ann.SendAt(input{Fire: true, AimX: 552, AimY: 500}, float64(room.Tick())-3.5)
	room.Step(1)
	if score := ann.World().Dots.Of(ann.Player()).Score; score != 1 {
		t.Errorf("Ann's score is %d, want 1", score)
	}
	want := tagged{X: 552, Y: 500, By: room.World().Dots.IDOf(ann.Player())}
	if got := gametest.Events[tagged](watcher, "Tagged"); len(got) != 1 || got[0] != want {
		t.Errorf("the spectator was told %+v, want %+v", got, want)
	}
}

func TestClicksThatDoNotScore(t *testing.T) {
	for name, clicks := range map[string][]input{
		"just outside a dot": {{Fire: true, AimX: 521, AimY: 500}},
		"on one's own dot":   {{Fire: true, AimX: 100, AimY: 100}},
		"while reloading":    {{Fire: true}, {Fire: true, AimX: 500, AimY: 500}},
	} {
		room, ann, _ := duel(t)
		for _, click := range clicks {
			ann.Send(click)
			room.Step(1)
		}
		if room.World().Dots.Of(ann.Player()).Score != 0 {
			t.Errorf("a click %s scored", name)
		}
	}
}

func TestADotLeavesWithItsPlayer(t *testing.T) {
	room, ann, bob := duel(t)
	ann.Leave()
	room.Step(1)
	if dots := &bob.World().Dots; dots.Len() != 1 || dots.Of(bob.Player()) == nil {
		t.Errorf("Bob sees %d dots, want only his own", dots.Len())
	}
}

func TestMovementMatchesTheTraceThatThePageIsTestedAgainst(t *testing.T) {
	room, ann, _ := duel(t)
	random := rand.New(rand.NewPCG(1, 2))
	ann.CheckTrace("testdata/trace.json", func() {
		for range 20 {
			ann.Hold(input{DX: 2*random.Float64() - 1, DY: 2*random.Float64() - 1})
			room.Step(5)
		}
	})
}

func TestTypesAreCurrent(t *testing.T) { gametest.CheckTypes(t, Game, "web/types.gen.ts") }

func TestTheWholeGameIsShort(t *testing.T) {
	for path, most := range map[string]int{"dots.go": 55, "web/main.ts": 25} {
		text, err := os.ReadFile(path)
		if lines := strings.Count(string(text), "\n"); err != nil || lines > most {
			t.Errorf("%s has %d lines, and the README promises at most %d (%v)", path, lines, most, err)
		}
	}
}
