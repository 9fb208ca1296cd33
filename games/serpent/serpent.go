// Package serpent is a snake arena: eat to grow, boost to cut others off, and
// burst into food on touching another's body. Bots take the empty seats.
package serpent

import (
	"cmp"
	"embed"

	"github.com/roomtide/roomtide/roomd/game"
)

//go:embed web
var web embed.FS

const (
	tickRate    = 20
	maxSerpents = 50
	arenaRadius = 1800
	// arenaPellets is the count below which food grows back.
	arenaPellets = 4000
)

// Game is the serpent arena, for cli.Main.
var Game = game.Define[world, input](config)

var config = game.Config{
	Name:        "serpent",
	Title:       "Serpent",
	Description: "Eat, grow and cut the others off. Fifty serpents in one glowing arena.",
	TickRate:    tickRate,
	Seats:       maxSerpents,
	Options: []game.Option{
		{Name: "bots", Label: "Bots", Choices: []string{"normal", "easy", "hard", "none"}},
	},
	Web:         web,
	Bots:        true,
	MaxFollowed: maxSerpents,
	// A whole view's food fits in one snapshot, and the longest body in one more.
	SnapshotBudget: 4096,
}

// input is what a player, or a bot, does in one tick.
type input struct {
	// X and Y point where to go. With both zero the serpent keeps straight on.
	X, Y  float64 `net:"min=-1,max=1,step=0.00390625"`
	Boost bool
}

// serpent keeps its row from one life to the next.
type serpent struct {
	head
	Body game.Trail `net:"min=-6144,max=6144,step=0.5,cap=16384"`
	// Length is how much of Body is drawn. It follows the score at a crawl.
	Length float64 `net:"min=0,max=65536,step=0.25"`
	// Girth is the radius of the head and of the body.
	Girth float64 `net:"min=6,max=24,step=0.0625"`
	Score int     `net:"min=0,max=999999"`
	// A hatchling can neither hit nor be hit.
	State state  `net:"enum=burst|hatchling|alive"`
	Name  string `net:"len=24"`
	Skin  int    `net:"min=0,max=63"`
	Rank  int    `net:"min=0,max=1023,owner"`
	Kills int    `net:"min=0,max=9999,owner"`

	// Until is when a hatchling comes alive, or a burst serpent hatches again.
	Until game.Tick
	// Arc is the length of Body, and Gap the way from its last vertex to the head.
	Arc, Gap float64
	// Laid counts the vertices that have not been checked for a collision.
	Laid int
	// Burnt counts the steps of boost that have not been paid for.
	Burnt int
	Mind  mind `net:"unsent"`
}

type state uint8

const (
	burst state = iota
	hatchling
	alive
)

// obituary tells of a burst. It has the names, since the rows may be out of view.
type obituary struct {
	// Killer is zero for the arena's edge.
	Victim, Killer         game.ID
	VictimName, KillerName string `net:"len=24"`
	Score                  int    `net:"min=0,max=999999"`
}

// The ranges and caps leave room for the benchmark's arena, which is ten times this one.
type world struct {
	Serpents game.Table[serpent] `net:"cap=512,pos=X:Y,cell=384"`
	Pellets  game.Table[pellet]  `net:"cap=131072,pos=X:Y,cell=96,still"`
	Leaders  game.Table[leader]  `net:"cap=10,still"`
	People   game.Table[person]  `net:"cap=512,still"`

	Radius float64 `net:"min=0,max=6144,step=1"`
	// Count is the number of serpents, bots included.
	Count int `net:"min=0,max=512"`
	// Star is the serpent that spectators see unless they follow a player. The map shows roughly where it is.
	Star         game.ID `net:"send"`
	StarX, StarY int     `net:"min=-6144,max=6144"`

	Burst game.Event[obituary]

	// Crowd is how many serpents the bots make up, and Plenty how many pellets regrowth does.
	Crowd, Plenty int
	// Entered counts the serpents so far, to give each a name and a skin.
	Entered int

	crashes []crash    `net:"derived"`
	drifts  []drift    `net:"derived"`
	ranking []standing `net:"derived"`
	people  []person   `net:"derived"`
}

// Init sows the arena, and fills it with bots that have had a head start.
func (w *world) Init(r *game.Room) {
	w.Radius, w.Plenty = arenaRadius, arenaPellets
	if r.Choice("bots") != "none" {
		w.Crowd = maxSerpents
	}
	w.sow(r, w.Plenty)
	w.seatBots(r)
	for _, s := range w.Serpents.All() {
		luck := r.Rand().Float64()
		w.mature(r, s, int(10+500*luck*luck*luck))
	}
	w.rank()
}

// Join puts the player in the place of the smallest bot.
func (w *world) Join(r *game.Room, p game.Player) {
	w.enter(r, p, r.Name(p))
	w.seatBots(r)
	w.rank()
}

// Leave turns the player's serpent into food.
func (w *world) Leave(r *game.Room, p game.Player) {
	w.remove(r, w.Serpents.IDOf(p))
	w.seatBots(r)
	w.rank()
}

// Apply follows up the step that Predict took. A bot minds the serpent of a player who has lost the connection.
func (w *world) Apply(r *game.Room, c game.Cmd[input]) {
	id := w.Serpents.IDOf(c.Player)
	if s := w.Serpents.Get(id); c.Filler && !r.Connected(c.Player) {
		before, _ := w.Serpents.Before(id)
		s.head = before.head
		w.think(r, id, s)
		w.act(r, s, input{X: s.Mind.Input.X, Y: s.Mind.Input.Y})
	} else if s.State != burst {
		w.followUp(r, s)
	}
}

// Step moves the bots, and then settles what every move of this tick led to.
func (w *world) Step(r *game.Room) {
	w.driveBots(r)
	w.findCrashes()
	w.settleCrashes(r)
	w.tend(r)
}

// tend runs what goes on by itself: hatching, the food and the leaderboard.
func (w *world) tend(r *game.Room) {
	for id, s := range w.Serpents.All() {
		switch {
		case r.Tick() < s.Until:
		case s.State == burst:
			w.hatch(r, id, s)
		default:
			s.State = alive
		}
	}
	w.gather(r.Dt())
	w.sow(r, w.Plenty/1000)
	if r.Tick()%rankEvery == 0 {
		w.rank()
	}
}

// act is one step of a serpent that a bot steers.
func (w *world) act(r *game.Room, s *serpent, in input) {
	if s.State != burst {
		s.steer(in, r.Dt())
		w.followUp(r, s)
	}
}

// followUp does what only the room can, once a head has moved.
func (w *world) followUp(r *game.Room, s *serpent) {
	s.drag(r.Dt())
	w.eat(s, reach(s.Girth))
	w.burn(r, s)
}

// View shows a player what is near its head, and spectators what is near the followed player's, or the star's.
func (w *world) View(v *game.View) {
	s := w.Serpents.Of(cmp.Or(v.Player(), v.Following()))
	if s == nil {
		s = w.Serpents.Get(w.Star)
	}
	if v.Player() != game.Nobody {
		w.People.ShowIf(v, func(game.ID, *person) bool { return false })
	}
	x, y, radius := 0.0, 0.0, sight(minGirth)
	if s != nil {
		x, y, radius = s.X, s.Y, sight(s.Girth)
	}
	w.Serpents.ShowNear(v, x, y, radius)
	w.Pellets.ShowNear(v, x, y, radius)
}
