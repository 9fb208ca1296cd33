// Package shooter is a first-person arena: timed rounds on one map, with a
// hitscan weapon, lag compensation, and bots in the empty seats.
package shooter

import (
	"embed"
	"math"

	"github.com/roomtide/roomtide/roomd/game"
)

//go:embed web
var web embed.FS

const (
	tickRate = 30
	maxSeats = 50
)

// Game is the shooter, for cli.Main.
var Game = game.Define[world, input](config)

var config = game.Config{
	Name:        "shooter",
	Title:       "Tide Temple",
	Description: "A first-person arena. Jump pads, portals, and bots until your friends arrive.",
	TickRate:    tickRate,
	Seats:       10,
	Options: []game.Option{
		{Name: "seats", Label: "Seats", Min: 2, Max: maxSeats, Default: 10},
		{Name: "teams", Label: "Teams (0 is everyone alone)", Max: 4},
		{Name: "minutes", Label: "Minutes in a round", Min: 1, Max: 30, Default: 3},
		{Name: "bots", Label: "Bots", Choices: []string{"normal", "easy", "hard", "none"}},
		{Name: "full_rate", Label: "Most people at the full send rate", Min: 1, Max: maxSeats, Default: 16},
		{Name: "spectator_delay", Label: "Seconds that spectators lag", Max: 30, Default: 5},
	},
	Web:  web,
	Bots: true,
}

// input is what a player, or a bot, does in one tick.
type input struct {
	Forward, Right float64 `net:"min=-1,max=1,step=0.125"`
	Yaw, Pitch     float64 `net:"angle,hold"`
	Jump, Fire     bool
}

// body is a fighter in the arena. It is sent only to those who could see it.
type body struct {
	motion
	Yaw, Pitch float64 `net:"angle"`
	// Stride is the phase of the legs, which are hit where they are drawn.
	Stride float64 `net:"angle,bits=4"`
	// Health is 0 while the body is down.
	Health   int  `net:"min=0,max=150"`
	Shielded bool `net:"send"`
	// Shots wraps, and a page draws a tracer when it changes. An event would cost
	// more, and would have to be kept from those who cannot see the shooter.
	Shots    int `net:"min=0,max=3"`
	Cooldown int `net:"min=0,max=15,predict,owner"`
	// Life wraps, and resets its owner's aim when it changes.
	Life int `net:"min=0,max=15,owner"`

	// Seat is its own among the bodies, from 0, and gives it its colour unless it has a Team.
	Seat, Team int
	Score      game.ID
	Watchers   watchers
	// Born, Fell and Arrived are when it last spawned, went down, and spawned or left a portal.
	Born, Fell, Arrived game.Tick
	Attacker            game.ID
}

// score is a line of the scoreboard, which everyone gets. A bot's has no owner.
type score struct {
	Body          game.ID `net:"send"`
	Name          string  `net:"len=24"`
	Color         int     `net:"min=0,max=63"`
	Kills, Deaths int     `net:"min=0,max=9999"`
}

// pickup is the health that a downed body drops.
type pickup struct {
	X, Y     float64 `net:"min=-32,max=32,step=0.0625"`
	Z        float64 `net:"min=0,max=16,step=0.0625"`
	Expires  game.Tick
	Watchers watchers
}

// hit names bodies and no place, so that it gives nobody's position away.
type hit struct {
	By, Victim game.ID
	Head       bool
}

type world struct {
	Bodies  game.Table[body]   `net:"cap=64,pos=X:Y:Z,rewind"`
	Scores  game.Table[score]  `net:"cap=64,still"`
	Pickups game.Table[pickup] `net:"cap=32,still"`
	Teams   game.Table[team]   `net:"cap=4,still"`
	Results game.Table[result] `net:"cap=64,still"`
	verdict
	Round int `net:"min=0,max=65535"`
	// Clock is the seconds left of the round, or of the break after it.
	Clock   int  `net:"min=0,max=1800"`
	Playing bool `net:"send"`

	// Hit goes to the two who are involved, and Kill to everyone.
	Hit, Kill game.Event[hit]

	TicksLeft int
	Bots      []bot

	level  *level  `net:"derived"`
	routes *routes `net:"derived"`
}

// Derive finds the map of this build, which may not be the one that the room began on.
func (w *world) Derive(*game.Room) { w.level, w.routes = temple(), templeRoutes() }

// Init fills the arena with bots and starts the first round.
func (w *world) Init(r *game.Room) {
	w.seatBots(r, 0)
	w.startRound(r)
}

// Join puts the player in the place of a bot.
func (w *world) Join(r *game.Room, p game.Player) {
	w.seatBots(r, r.Team(p))
	w.enter(r, p, r.Name(p), r.Team(p))
}

// Leave hands the place back to a bot.
func (w *world) Leave(r *game.Room, p game.Player) {
	w.remove(w.Bodies.IDOf(p))
	w.seatBots(r, 0)
}

// Apply follows up the step that Predict took for a player.
func (w *world) Apply(r *game.Room, c game.Cmd[input]) {
	id := w.Bodies.IDOf(c.Player)
	before, _ := w.Bodies.Before(id)
	w.followUp(r, id, before.motion, c.Input, c.Seen)
}

// Step runs the bots and the clocks, and then finds who can see whom.
func (w *world) Step(r *game.Room) {
	w.advance(r)
	w.watch(r, lookAhead)
}

func (w *world) advance(r *game.Room) {
	if w.Teams.Len() != r.Teams() { // the round began on a build without totals
		w.countTeams(r)
	}
	for i := range w.Bots {
		id, in := w.Bots[i].Body, w.Bots[i].think(r, w)
		b := w.Bodies.Get(id)
		before := b.motion
		if b.step(in, r.Dt()) {
			w.Bodies.Teleport(id)
		}
		w.followUp(r, id, before, in, float64(r.Tick()-1))
	}
	w.collectPickups(r)
	w.respawn(r)
	w.runClock(r)

	people := 0
	for p := range r.Players() {
		if r.Connected(p) {
			people++
		}
	}
	if people > r.Option("full_rate") {
		r.SetSendInterval(2)
	} else {
		r.SetSendInterval(1)
	}
}

// followUp does what only the room can, once a body has taken a step from before.
func (w *world) followUp(r *game.Room, id game.ID, before motion, in input, seen float64) {
	b := w.Bodies.Get(id)
	in = b.able(in)
	if b.Health > 0 && r.Tick() >= b.Born+aimHold {
		b.Yaw, b.Pitch = in.Yaw, limitPitch(in.Pitch)
	}
	if b.Cooldown == reloadTicks {
		// The shot leaves from where the player stood when it aimed.
		w.fire(r, id, before.eye(), in, seen)
	}
	if math.Abs(b.X-before.X) > w.level.portal.X { // only a portal goes so far
		b.arrive(r)
	}
	b.walk(in)
}
