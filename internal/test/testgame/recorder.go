// Package testgame holds a game that exists to be tested against. It shows its
// viewers everything that happened to it, so that loss and doubling are visible,
// and misbehaves on command. Package probe plays it.
package testgame

import (
	"time"

	"github.com/roomtide/roomtide/roomd/game"
)

// The recorder's name and rates.
const (
	Name     = "recorder"
	TickRate = 30
	// CounterEvery is the number of ticks from one Counter to the next.
	CounterEvery = 6
)

// Recorder is the game.
var Recorder = game.Define[World, Input](RecorderConfig)

// RecorderConfig is for other releases of the recorder. The "group" option only keeps quick joins apart.
var RecorderConfig = game.Config{
	Name: Name, Title: "Recorder", TickRate: TickRate, Seats: 10,
	Options: []game.Option{
		{Name: "seats", Min: 1, Max: 100, Default: 10},
		{Name: "group", Min: 0, Max: 1_000_000},
	},
}

// Input is numbered by its sender, from 1.
type Input struct {
	N int `net:"min=0,max=1000000000"`
}

// Seat is the record of one player.
type Seat struct {
	// Last is the highest input that was applied, and Applied counts them.
	Last, Applied int `net:"min=0,max=1000000000"`
	// Repeated counts inputs that were not above Last.
	Repeated int `net:"min=0,max=1000000000"`
	// BeforeGap is the input that came before the latest jump in numbers.
	BeforeGap int  `net:"min=0,max=1000000000"`
	Connected bool `net:"send"`
}

// Counter is broadcast at a steady rate, numbered from 1.
type Counter struct {
	N int `net:"min=0,max=1000000000"`
}

// Echo answers OpEcho.
type Echo struct {
	Player game.Player
	N      int `net:"min=0,max=1000000000"`
}

// World is the recorder's state.
type World struct {
	Seats   game.Table[Seat]    `net:"cap=100"`
	Padding game.Table[Padding] `net:"cap=60000,still"`

	Joins, Leaves int `net:"min=0,max=1000000000"`
	// Namesakes counts the joins of a player whose name was already in the room.
	Namesakes int `net:"min=0,max=1000000000"`
	// Steps counts calls of Step, and OddSteps those whose Dt or Time was not the fixed one.
	Steps, OddSteps int `net:"min=0,max=1000000000"`
	// History is a hash of every join, leave, input and command so far.
	History uint32 `net:"send"`
	// Map is the name of the level that this build derived.
	Map   string `net:"len=16"`
	Level string `net:"derived"`

	Do      game.Command[Do]
	Counter game.Event[Counter]
	Echo    game.Event[Echo]

	Clock   time.Duration
	Work    time.Duration
	CrashAt game.Tick
}

func (w *World) note(values ...int) {
	for _, v := range values {
		w.History = (w.History ^ uint32(v)) * 16777619
	}
}

// Derive loads the level.
func (w *World) Derive(*game.Room) { w.Level = "meadow" }

// Join gives the player a record.
func (w *World) Join(r *game.Room, p game.Player) {
	for other := range r.Players() {
		if other != p && r.Name(other) == r.Name(p) {
			w.Namesakes++
		}
	}
	w.Joins++
	w.Seats.Add(p, Seat{})
	w.note(1, int(p))
}

// Leave counts the leave.
func (w *World) Leave(_ *game.Room, p game.Player) {
	w.Leaves++
	w.note(2, int(p))
}

// Apply records an input.
func (w *World) Apply(r *game.Room, c game.Cmd[Input]) {
	seat, n := w.Seats.Of(c.Player), c.Input.N
	if c.Filler {
		return
	}
	w.note(3, int(r.Tick()), int(c.Player), n)
	if n <= seat.Last {
		seat.Repeated++
		return
	}
	if n > seat.Last+1 {
		seat.BeforeGap = seat.Last
	}
	seat.Last = n
	seat.Applied++
}

// Step records the tick and obeys commands.
func (w *World) Step(r *game.Room) {
	w.Steps++
	if r.Dt() != 1.0/TickRate || w.Steps > 1 && (r.Time()-w.Clock-time.Second/TickRate).Abs() > time.Microsecond {
		w.OddSteps++
	}
	w.Clock, w.Map = r.Time(), w.Level
	for id, seat := range w.Seats.All() {
		seat.Connected = r.Connected(w.Seats.Owner(id))
	}
	if w.Steps%CounterEvery == 0 {
		w.Counter.Broadcast(Counter{w.Steps / CounterEvery})
	}
	for p, do := range w.Do.All() {
		w.note(4, int(p), do.Op, do.N)
		w.obey(r, p, do)
	}
	w.misbehave(r)
}
