// Command server is a game's binary as a user would write it. The tests build it with
// each release's packages and with today's, so it uses only what the first release had.
//
// It hosts the bundled games and tally, which shows its viewers all that happened to
// it. Stored rooms hold tally's state, so its fields and rules stay as they are.
package main

import (
	"encoding/json"

	"github.com/roomtide/roomtide/cmd/cli"
	"github.com/roomtide/roomtide/games/dots"
	"github.com/roomtide/roomtide/games/sea"
	"github.com/roomtide/roomtide/games/serpent"
	"github.com/roomtide/roomtide/games/shooter"
	"github.com/roomtide/roomtide/roomd/game"
)

func main() { cli.Main(dots.Game, shooter.Game, serpent.Game, sea.Game, tally) }

var tally = game.Define[world, input](game.Config{
	Name: "tally", Title: "Tally", TickRate: 30, Seats: 8, MinPlayers: 2, Teams: 2,
})

// input is numbered by its sender, from 1.
type input struct {
	N int `net:"min=0,max=1000000000"`
}

type seat struct {
	// Last is the highest input that was applied, and Repeated counts those that were not above it.
	Last, Repeated int `net:"min=0,max=1000000000"`
	// Transfers counts the player's transfers, and goes along with each.
	Transfers int `net:"min=0,max=1000000"`
	// Failure is why the player's last transfer failed.
	Failure string `net:"len=100"`
}

// order is to "echo" N to everyone, to "go" to Room, or to "end" with N in the result.
type order struct {
	Verb string `net:"len=8"`
	Room string `net:"len=64"`
	N    int    `net:"min=0,max=1000000000"`
}

// pulse is broadcast on every third tick, numbered from 1.
type pulse struct {
	N int `net:"min=0,max=1000000000"`
}

type echo struct {
	Player game.Player
	N      int `net:"min=0,max=1000000000"`
}

type world struct {
	Seats game.Table[seat] `net:"cap=8"`
	// Dropouts counts the leaves that were no transfer.
	Steps, Joins, Dropouts int `net:"min=0,max=1000000000"`

	Order game.Command[order]
	Pulse game.Event[pulse]
	Echo  game.Event[echo]
}

func (w *world) Join(r *game.Room, p game.Player) {
	var s seat
	_ = json.Unmarshal(r.Payload(p), &s.Transfers) // a newcomer has no payload
	w.Seats.Add(p, s)
	w.Joins++
}

func (w *world) Leave(r *game.Room, p game.Player) {
	if !r.Transferring(p) {
		w.Dropouts++
	}
}

func (w *world) TransferFailed(_ *game.Room, p game.Player, reason string) {
	w.Seats.Of(p).Failure = reason
}

func (w *world) Apply(_ *game.Room, c game.Cmd[input]) {
	switch s := w.Seats.Of(c.Player); {
	case c.Filler:
	case c.Input.N <= s.Last:
		s.Repeated++
	default:
		s.Last = c.Input.N
	}
}

func (w *world) Step(r *game.Room) {
	w.Steps++
	if w.Steps%3 == 0 {
		w.Pulse.Broadcast(pulse{w.Steps / 3})
	}
	for p, o := range w.Order.All() {
		switch o.Verb {
		case "echo":
			w.Echo.Broadcast(echo{p, o.N})
		case "go":
			r.Transfer(p, game.Destination{Room: o.Room}, w.Seats.Of(p).Transfers+1)
		case "end":
			r.End(map[string]int{"n": o.N})
		}
	}
}
