// Package sea is a race of motes through a turning gate. Their thrust is weak,
// but it stirs lanes of current that carry whoever comes after.
package sea

import (
	"embed"

	"github.com/roomtide/roomtide/roomd/game"
)

//go:embed web
var web embed.FS

const (
	tickRate = 20
	maxMotes = 24
)

// Game is the sea, for cli.Main.
var Game = game.Define[world, input](config)

var config = game.Config{
	Name:        "sea",
	Title:       "Slipstream Sea",
	Description: "Race for the turning gate. You swim slowly, but every wake is a lane that others can ride.",
	TickRate:    tickRate,
	Seats:       maxMotes,
	Options: []game.Option{
		{Name: "minutes", Label: "Minutes in a round", Min: 1, Max: 30, Default: 2},
		{Name: "crowd", Label: "Motes, with bots making up the number", Min: 0, Max: maxMotes, Default: 8},
		{Name: "bots", Label: "Bots", Choices: []string{"normal", "easy", "hard"}},
	},
	Web:  web,
	Bots: true,
}

// input is what a player, or a bot, does in one tick.
type input struct {
	// Thrust is a fraction of maxThrust.
	Thrust game.Vec `net:"length=1,step=0.03125"`
}

// mote is a racer. A bot's has no owner.
type mote struct {
	// The range leaves room for the benchmark's larger sea.
	X, Y   float64  `net:"min=0,max=4096,step=0.0625,predict"`
	Vel    game.Vec `net:"length=320,step=0.0625,predict"`
	Thrust game.Vec `net:"length=1,step=0.125,predict"`
	// Stun is the number of inputs that will do nothing.
	Stun int `net:"min=0,max=31,predict"`
	// Flow is the current at the mote, which the averaged field is too coarse to give.
	Flow  game.Vec `net:"length=160,step=1.25,owner"`
	Name  string   `net:"len=24"`
	Color int      `net:"min=0,max=255"`
	Score int      `net:"min=0,max=9999"`
	// Through is set once the mote has passed the gate where it now stands.
	Through bool `net:"send"`

	// AtGate is where the mote was at the last tick, in the gate's own frame.
	AtGate game.Vec
	// SafeUntil keeps a newcomer, or a mote that was just stunned, from being stunned.
	SafeUntil game.Tick
	Mind      mind
}

// pass is a mote going through the gate.
type pass struct {
	Mote   game.ID
	Points int `net:"min=1,max=3"`
}

// crash is a hard collision.
type crash struct {
	A, B game.ID
}

// world sets the size of the sea. The rules are in race, and but for Predict fit any size.
type world struct {
	Motes    game.Table[mote]    `net:"cap=24,pos=X:Y,cell=64"`
	Currents game.Grid[game.Vec] `net:"size=32x32,wire=16x16,length=160,step=1.25"`
	race
}

// Derive hands the motes and currents to the rules.
func (w *world) Derive(*game.Room) { w.motes, w.water = &w.Motes, newWater(&w.Currents) }

type race struct {
	gate
	Round int `net:"min=0,max=65535"`
	// Clock is the seconds left of the round, or of the break after it.
	Clock   int                `net:"min=0,max=1800"`
	Playing bool               `net:"send"`
	Results game.Table[result] `net:"cap=64,still"`

	Pass  game.Event[pass]
	Crash game.Event[crash]

	TicksLeft int

	motes *game.Table[mote] `net:"derived"`
	water water             `net:"derived"`
}

// Init fills the sea with bots and starts the first round.
func (w *race) Init(r *game.Room) {
	w.seatBots(r, r.Option("crowd"))
	w.startRound(r)
}

// Join puts the player in the place of a bot.
func (w *race) Join(r *game.Room, p game.Player) {
	w.seatBots(r, r.Option("crowd")-r.NumPlayers())
	w.enter(r, p, r.Name(p))
}

// Leave hands the place back to a bot.
func (w *race) Leave(r *game.Room, p game.Player) {
	w.motes.Remove(w.motes.IDOf(p))
	w.seatBots(r, r.Option("crowd")-r.NumPlayers())
}

// Apply leaves the wake of the stroke that Predict took.
func (w *race) Apply(r *game.Room, c game.Cmd[input]) {
	w.water.stir(w.motes.Of(c.Player), r.Dt())
}

// Step runs the bots, the water, the gate and the clock.
func (w *race) Step(r *game.Room) {
	for id, m := range w.motes.All() {
		if w.motes.Owner(id) == game.Nobody {
			w.act(m, w.steer(r, m), r.Dt())
		}
	}
	w.collide(r)
	w.water.settle()
	w.runGate(r)
	w.runClock(r)
	for _, m := range w.motes.All() {
		m.Flow = w.water.at(m.at())
	}
}

// act is one tick of a mote that Predict does not move.
func (w *race) act(m *mote, thrust game.Vec, dt float64) {
	m.swim(thrust, w.water.side, dt)
	w.water.stir(m, dt)
}
