package serpent

import (
	"math"
	"slices"
	"testing"

	"github.com/roomtide/roomtide/internal/test/playtest"
	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

func TestMain(m *testing.M) { playtest.Main(m, rigged) }

// The largest world has, for each unit of its scale, 50 serpents and these.
const (
	giants         = 5
	giantVertices  = 8000
	giantScore     = 16500
	largestPellets = 5000
)

// rig is the game, with an option that arranges a scene:
//
//   - match: the game as it is.
//   - largest: the largest world. Collisions are sought but burst nobody, and scores
//     are held, so that it stays the largest.
//   - bare: no food and no bots. Players hatch side by side with the given score, which is held.
//   - meadow: bare, but with food, some in a row that a head going straight on just grazes.
//   - shoves: bare, and every player is pushed aside now and then, which no page can predict.
//   - picnic: a small arena with no bots, players hatch in the middle, and all else is as in a match.
type rig struct {
	world
	Held map[game.ID]int
}

var rigged = func() game.Definition {
	c := config
	c.Seats = 10 * maxSerpents
	c.Options = append(slices.Clone(c.Options),
		game.Option{Name: "scene", Choices: []string{"match", "largest", "bare", "meadow", "shoves", "picnic"}},
		game.Option{Name: "lip", Max: 1, Default: 1},
		game.Option{Name: "scale", Min: 1, Max: 10, Default: 1},
		game.Option{Name: "score", Max: giantScore})
	return game.Define[rig, input](c)
}()

func (g *rig) Init(r *game.Room) {
	g.Held, g.Radius = map[game.ID]int{}, arenaRadius
	switch scale := r.Option("scale"); r.Choice("scene") {
	case "match":
		g.world.Init(r)
	case "largest":
		g.Radius, g.Plenty, g.Crowd = math.Round(arenaRadius*math.Sqrt(float64(scale))), scale*largestPellets, scale*maxSerpents
		g.seatBots(r)
		for id, s := range g.Serpents.All() {
			if g.Held[id] = 20 + r.Rand().IntN(400); int(id)%(maxSerpents/giants) == 1 {
				g.Held[id] = giantScore
			}
			g.mature(r, s, g.Held[id])
		}
	case "meadow":
		g.Radius, g.Plenty = 1000, 2000
	case "picnic":
		g.Radius, g.Plenty = 300, 300
	default:
		g.Radius = 6000
	}
	g.sow(r, g.Plenty)
	g.rank()
}

func (g *rig) Join(r *game.Room, p game.Player) {
	if r.Choice("scene") == "largest" { // The player takes over a grown bot. The first is a giant.
		for id := range g.Serpents.All() {
			if g.Serpents.Owner(id) == game.Nobody {
				g.Serpents.SetOwner(id, p)
				return
			}
		}
	}
	g.world.Join(r, p)
	id, s, score := g.Serpents.IDOf(p), g.Serpents.Of(p), r.Option("score")
	if r.Choice("scene") != "match" {
		s.place(game.Vec{Y: 60 * float64(r.NumPlayers()-1)}, 0, score)
		for s.Length < lengthAt(score) { // It coils up where it is.
			s.crawl(input{X: -s.DirY, Y: s.DirX}, r.Dt())
		}
		g.Held[id] = score
	} else if score > 0 {
		g.mature(r, s, score)
	}
	if r.Choice("scene") == "meadow" {
		s.DirX, s.DirY, s.Y = 1, 0, math.Round(s.Y)
		for i := range 16 {
			g.Pellets.Add(game.Nobody, pellet{X: s.X + 23*float64(i), Y: s.Y + s.Girth + crumbRadius - 0.25, Value: 1})
		}
	}
}

// Apply can leave a head no reach beyond its girth.
func (g *rig) Apply(r *game.Room, c game.Cmd[input]) {
	if r.Option("lip") == 0 {
		s := g.Serpents.Of(c.Player)
		s.drag(r.Dt())
		g.eat(s, s.Girth)
	} else {
		g.world.Apply(r, c)
	}
}

func (g *rig) Step(r *game.Room) {
	scene := r.Choice("scene")
	if scene == "match" || scene == "picnic" {
		g.world.Step(r)
		return
	}
	g.driveBots(r)
	g.findCrashes()
	g.tend(r)
	g.sow(r, g.Plenty)
	for id, s := range g.Serpents.All() {
		s.setScore(g.Held[id])
		if norm(s.X, s.Y) > g.Radius && s.X*s.DirX+s.Y*s.DirY > 0 {
			s.DirX, s.DirY = -s.DirX, -s.DirY
		}
		if scene == "shoves" && r.Tick()%23 == 0 {
			by := somewhere(r, 16)
			s.X, s.Y = s.X+by.X, s.Y+by.Y
		}
	}
}

type (
	options = map[string]any
	room    = gametest.Room[world, input]
	player  = gametest.Client[world, input]
)

// empty starts the real game with no bots and no food.
func empty(tb testing.TB) *room {
	r := gametest.New[world, input](tb, Game, gametest.Config{Seed: 1, Options: options{"bots": "none"}})
	r.World().Plenty = 0
	r.World().Pellets.Clear()
	return r
}

// put stretches out a player's serpent.
func put(r *room, p *player, x, y, heading float64, score int) *serpent {
	s := r.World().Serpents.Of(p.Player())
	stretchOut(s, x, y, heading, score)
	r.World().Serpents.Teleport(r.World().Serpents.IDOf(p.Player()))
	return s
}

// stretchOut makes a serpent alive and full grown, and lays it straight behind (x, y).
func stretchOut(s *serpent, x, y, heading float64, score int) {
	s.place(game.Vec{}, heading, score)
	for s.Length < lengthAt(score) {
		s.crawl(input{}, 1.0/tickRate)
	}
	grown := *s
	s.Body = game.Trail{}
	for i := range grown.Body.Len() {
		at := grown.Body.At(i)
		s.Body.Append(game.Vec{X: at.X - grown.X + x, Y: at.Y - grown.Y + y})
	}
	s.X, s.Y, s.State, s.Until, s.Laid = x, y, alive, 0, 0
}

// everyGirth lists the lowest score for each girth that a serpent can have.
func everyGirth() (scores []int) {
	for score := 0; score <= 10_000; score++ {
		if score == 0 || girthAt(score) != girthAt(score-1) {
			scores = append(scores, score)
		}
	}
	return scores
}

// weave is the input of a player who swings from side to side, at times as hard as it can.
func weave(tick game.Tick, seed int) input {
	t := float64(tick) + 1000*float64(seed)
	sin, cos := math.Sincos(float64(seed) + 2.5*math.Sin(t/13) + 4*math.Sin(t/71))
	return input{X: cos, Y: sin, Boost: int(t)%90 < 15}
}

// inside turns a serpent back from the edge, and otherwise lets it have its way.
func inside(w *world, s *serpent, in input) input {
	if norm(s.X, s.Y) > w.Radius-elbowRoom {
		return input{X: -s.X / w.Radius, Y: -s.Y / w.Radius}
	}
	return in
}

func TestTypesAreCurrent(t *testing.T) { gametest.CheckTypes(t, Game, "web/types.gen.ts") }
