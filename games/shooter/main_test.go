package shooter

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/roomtide/roomtide/internal/test/playtest"
	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
	"github.com/roomtide/roomtide/roomd/game/geom"
)

func TestMain(m *testing.M) { playtest.Main(m, rigged) }

// rig is the game, with options that arrange a scene or take a mechanism out.
type rig struct {
	world
	Open bool
}

var rigged = func() game.Definition {
	c := config
	c.Options = append(slices.Clone(c.Options),
		game.Option{Name: "scene", Choices: []string{"match", "peace", "range", "portal", "break"}},
		game.Option{Name: "sight", Choices: []string{"ahead", "now", "all"}})
	return game.Define[rig, input](c)
}()

// On the range the first player faces the second, who has room to strafe, across open floor.
var (
	firingLine = geom.Vec{X: 10.5, Y: 3}
	targetLine = geom.Vec{X: 8, Y: -10.75}
)

func (g *rig) Join(r *game.Room, p game.Player) {
	g.world.Join(r, p)
	g.Open = r.Choice("sight") == "all"
	switch id, scene := g.Bodies.IDOf(p), r.Choice("scene"); {
	case scene == "portal":
		g.place(r, id, geom.Vec{X: 21, Y: 3}, 0)
	case scene == "range" && r.NumPlayers() == 1:
		g.place(r, id, firingLine, -math.Pi/2)
	case scene == "range":
		g.place(r, id, targetLine, math.Pi/2)
	}
}

// Step keeps everyone alive outside a match. On the range, bots stand still as targets.
func (g *rig) Step(r *game.Room) {
	g.advance(r)
	if r.Choice("sight") == "now" {
		g.watch(r, 0)
	} else {
		g.watch(r, lookAhead)
	}
	scene := r.Choice("scene")
	if scene == "break" { // the round ends at once, and the break never does
		if g.TicksLeft = breakTicks; g.Playing {
			g.TicksLeft = 1
		}
	}
	if scene == "match" {
		return
	}
	for id, b := range g.Bodies.All() {
		b.Health, b.Shielded = fullHealth, false
		if scene == "range" && g.Bodies.Owner(id) == game.Nobody {
			b.motion, b.Cooldown = motion{X: targetLine.X, Y: targetLine.Y, Grounded: true}, reloadTicks
			b.Yaw, b.Pitch, b.Stride = math.Pi/2, 0, 0
		}
	}
}

func (g *rig) View(v *game.View) {
	if !g.Open {
		g.world.View(v)
	}
}

type (
	options = map[string]any
	room    = gametest.Room[world, input]
	player  = gametest.Client[world, input]
)

func start(tb testing.TB, o options) *room {
	live := options{"spectator_delay": 0}
	maps.Copy(live, o)
	return gametest.New[world, input](tb, Game, gametest.Config{Seed: 1, Options: live})
}

// duel seats Ann and Bob alone, and waits for their shields to drop.
func duel(t *testing.T, annAt, bobAt geom.Vec) (r *room, ann, bob *player) {
	r = start(t, options{"bots": "none"})
	ann, bob = r.Join("Ann"), r.Join("Bob")
	put(r, ann, annAt)
	put(r, bob, bobAt)
	r.Step(shieldTicks + 1)
	return r, ann, bob
}

func bodyOf(r *room, p *player) *body { return r.World().Bodies.Of(p.Player()) }

func put(r *room, p *player, at geom.Vec) {
	b := bodyOf(r, p)
	b.motion, b.Watchers = motion{X: at.X, Y: at.Y, Z: at.Z, Grounded: true}, watchers{}
	r.World().Bodies.Teleport(r.World().Bodies.IDOf(p.Player()))
}

// shotAt is the input that fires from a body at the point so high above feet.
func shotAt(from *body, feet geom.Vec, height float64) input {
	yaw, pitch := feet.Add(geom.Vec{Z: height}).Sub(from.eye()).Angles()
	return input{Yaw: yaw, Pitch: pitch, Fire: true}
}

func TestSpectatorsLagByDefault(t *testing.T) {
	r := gametest.New[world, input](t, Game, gametest.Config{Options: options{"bots": "none"}})
	watcher := r.Watch()
	r.Step(tickRate)
	r.Join("Ann")
	for _, want := range []int{0, 1} {
		if r.Step(4 * tickRate); watcher.World().Bodies.Len() != want {
			t.Fatalf("at tick %d a spectator sees %d bodies", r.Tick(), watcher.World().Bodies.Len())
		}
	}
}

func TestTypesAreCurrent(t *testing.T) { gametest.CheckTypes(t, Game, "web/types.gen.ts") }
