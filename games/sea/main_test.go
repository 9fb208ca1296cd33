package sea

import (
	"math"
	"slices"
	"testing"

	"github.com/roomtide/roomtide/internal/test/playtest"
	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

func TestMain(m *testing.M) { playtest.Main(m, rigged) }

// rig is the game, with an option that arranges a scene for a page.
type rig struct{ world }

var rigged = func() game.Definition {
	c := config
	c.Options = append(slices.Clone(c.Options), game.Option{Name: "scene", Choices: []string{"race", "warm", "gate", "crash"}})
	return game.Define[rig, input](c)
}()

func (g *rig) Init(r *game.Room) {
	g.world.Init(r)
	if r.Choice("scene") == "warm" {
		for range 25 * tickRate {
			g.world.Step(r)
		}
	}
}

func (g *rig) Join(r *game.Room, p game.Player) {
	g.world.Join(r, p)
	switch id := g.Motes.IDOf(p); r.Choice("scene") {
	case "gate":
		g.launch(r, id, g.water.centre())
	case "crash":
		g.launch(r, id, game.Vec{X: 212 + 600*float64(r.NumPlayers()-1), Y: 512})
	}
}

// Step holds a scene in place. In "gate" the gate stands just east of the middle
// of a calm sea, and in "crash" lanes from east and west meet in the middle.
func (g *rig) Step(r *game.Room) {
	switch r.Choice("scene") {
	case "gate":
		clear(g.water.cells)
		g.GateX, g.GateY, g.GateAngle = 520, 512, math.Pi/2
	case "crash":
		for i := range g.water.cells {
			g.water.cells[i] = game.Vec{X: math.Copysign(maxCurrent, 15.5-float64(i%32))}
		}
		for id, m := range g.Motes.All() {
			if r.Tick() < 80 {
				g.launch(r, id, game.Vec{X: 512 + math.Copysign(400, m.X-512), Y: 512})
				m.SafeUntil = 0
			}
		}
	}
	g.world.Step(r)
}

type (
	options = map[string]any
	room    = gametest.Room[world, input]
	player  = gametest.Client[world, input]
)

var east = input{Thrust: game.Vec{X: 1}}

func start(tb testing.TB, seed uint64, o options) *room {
	return gametest.New[world, input](tb, Game, gametest.Config{Seed: seed, Options: o})
}

// calm returns a sea with no bots and no currents, and Ann at rest near its west shore.
func calm(tb testing.TB) (*room, *player) {
	r := start(tb, 1, options{"crowd": 0, "minutes": 30})
	ann := r.Join("Ann")
	clear(r.World().water.cells)
	put(r, ann, game.Vec{X: 20, Y: 48}, game.Vec{})
	return r, ann
}

func moteOf(r *room, p *player) *mote { return r.World().Motes.Of(p.Player()) }

func put(r *room, p *player, at, vel game.Vec) {
	w, m := r.World(), moteOf(r, p)
	m.X, m.Y, m.Vel, m.SafeUntil = at.X, at.Y, vel, 0
	m.Flow, m.AtGate = w.water.at(at), w.local(at, polar(w.GateAngle, 1))
}

func flood(w *water, current game.Vec) {
	for i := range w.cells {
		w.cells[i] = current
	}
}

// keys returns the nearest of the eight thrusts that a keyboard has to a course.
func keys(course float64) input {
	return input{Thrust: polar(math.Round(course*4/math.Pi)*math.Pi/4, 1)}
}

func TestTypesAreCurrent(t *testing.T) { gametest.CheckTypes(t, Game, "web/types.gen.ts") }
