package main

import (
	"time"

	"github.com/roomtide/roomtide/roomd/game"
)

var duel = game.Define[Duel, struct{}](game.Config{
	Name: "duel", TickRate: 10, Seats: 2,
	Keep:      7 * 24 * time.Hour,
	KeepSeats: true,
	Grace:     5 * time.Second,
	JoinByKey: true,
})

// Duel is played by correspondence. Whoever lets a day pass without a move loses.
type Duel struct {
	Move          game.Command[struct{}]
	Turn, Waiting game.Player `net:"send"`
	Deadline      time.Duration
}

// Join starts the game with its second player.
func (d *Duel) Join(r *game.Room, p game.Player) {
	if d.Turn, d.Waiting = d.Waiting, p; d.Turn != game.Nobody {
		d.startTurn(r)
	}
}

func (d *Duel) startTurn(r *game.Room) {
	d.Deadline = r.Age() + 24*time.Hour
	r.SetAlarm(d.Deadline)
}

// Step takes moves, and ends a game whose turn has run out.
func (d *Duel) Step(r *game.Room) {
	if d.Turn != game.Nobody && r.Age() >= d.Deadline {
		r.End(map[string]string{"winner": r.Name(d.Waiting)})
	}
	for p := range d.Move.All() {
		if p == d.Turn {
			d.Turn, d.Waiting = d.Waiting, d.Turn
			d.startTurn(r)
		}
	}
}
