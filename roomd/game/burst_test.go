package game_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

type serial struct{ N int }

// site reads purchases first, so it would see one ahead of the tiles that were sent before it.
type site struct {
	Buy, Place game.Command[serial]
	Read       []int
	PerTick    []int
}

func (w *site) Step(*game.Room) {
	before := len(w.Read)
	for _, kind := range []*game.Command[serial]{&w.Buy, &w.Place} {
		for _, c := range kind.All() {
			w.Read = append(w.Read, c.N)
		}
	}
	w.PerTick = append(w.PerTick, len(w.Read)-before)
}

func openSite(t *testing.T, perTick int) (*gametest.Room[site, none], *gametest.Client[site, none]) {
	config := plain
	config.CommandsPerTick = perTick
	room := gametest.New[site, none](t, game.Define[site, none](config), gametest.Config{Twin: true})
	return room, room.Join("Ann")
}

func isCountTo(numbers []int, n int) bool {
	return len(numbers) == n && slices.IsSorted(numbers) && len(slices.Compact(slices.Clone(numbers))) == n
}

func TestAPurchaseBehindADragWaitsOnlyForTheDragsTicks(t *testing.T) {
	for perTick, want := range map[int][]int{
		0: slices.Repeat([]int{1}, 61), 1: slices.Repeat([]int{1}, 61), 25: {25, 25, 10, 1}, 64: {60, 1},
	} {
		room, ann := openSite(t, perTick)
		for n := range 60 {
			ann.Command("Place", serial{n})
		}
		ann.Command("Buy", serial{60})
		room.Step(len(want))
		if w := room.World(); !slices.Equal(w.PerTick, want) || !isCountTo(w.Read, 61) {
			t.Errorf("at %d a tick, the ticks read %v: %v", perTick, w.PerTick, w.Read)
		}
	}
}

func TestBurstsKeepAPlayersOrderAcrossKindsAndMoves(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	room, ann := openSite(t, 8)
	sent := 0
	for range 60 {
		kind := []string{"Buy", "Place"}[random.IntN(2)]
		for range random.IntN(12) {
			ann.Command(kind, serial{sent})
			sent++
		}
		room.Step(random.IntN(3))
		if random.IntN(10) == 0 {
			room.Move()
		}
	}
	room.Step(100)
	if w := room.World(); !isCountTo(w.Read, sent) || slices.Max(w.PerTick) != 8 {
		t.Errorf("of %d commands, the ticks read %v: %v", sent, w.PerTick, w.Read)
	}
}

func TestALongBacklogSlowsToTheAllowancesRefill(t *testing.T) {
	room, ann := openSite(t, 64)
	for n := range 600 {
		ann.Command("Place", serial{n})
	}
	room.Step(10)
	first := len(room.World().Read)
	room.Step(50)
	// Each second has ten ticks, and brings 32 more.
	if later := len(room.World().Read) - first; first != 10+128+28 || later != 5*(10+32) {
		t.Errorf("the first second read %d commands, and the next five %d", first, later)
	}
}

func TestDefineRefusesTooManyCommandsPerTick(t *testing.T) {
	for _, n := range []int{-1, 65} {
		if got := panicOf(func() { openSite(t, n) }); !strings.Contains(got, "CommandsPerTick must be from 1 to 64") {
			t.Errorf("%d gives %q", n, got)
		}
	}
}
