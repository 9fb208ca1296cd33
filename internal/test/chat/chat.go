// Package chat is the game of docs/chat.md: a hall in which players and spectators talk,
// and whose host can mute or ban. Spectators can follow a player along it.
package chat

import (
	"errors"
	"slices"

	"github.com/roomtide/roomtide/roomd/game"
)

// Game is the hall, for cli.Main.
var Game = game.Define[World, struct{}](game.Config{
	Name: "chat", TickRate: 10, Seats: 8, MaxFollowed: 2,
	Options: []game.Option{{Name: "spectator_delay", Max: 60}, {Name: "idle_after", Max: 3600, Default: 300}},
})

// Line is what someone says.
type Line struct {
	Text string `net:"len=200"`
}

// Said is a line with its speaker.
type Said struct {
	Name      string `net:"len=24"`
	Text      string `net:"len=200"`
	Spectator bool
}

// Order is the host's word against whoever last spoke under a name.
type Order struct {
	Name string `net:"len=24"`
	Ban  bool
}

// Guest is a player's place in the hall.
type Guest struct {
	X, Y  float64 `net:"min=0,max=10000,step=1"`
	Purse int     `net:"min=0,max=999,owner"`
}

// World is the hall.
type World struct {
	Say      game.Command[Line] `net:"spectators"`
	Moderate game.Command[Order]
	Said     game.Event[Said]

	Guests game.Table[Guest] `net:"cap=8,pos=X:Y"`

	Host          game.Player
	Recent        []Speaker
	Muted, Banned []string // sessions
}

// Speaker ties a name, which anyone may choose, to a session.
type Speaker struct{ Name, Session string }

const remembered = 100

// Join makes the first player the host, and stands each player out of the others' sight.
func (w *World) Join(_ *game.Room, p game.Player) {
	if w.Host == game.Nobody {
		w.Host = p
	}
	w.Guests.Add(p, Guest{X: float64(p%10) * 1000, Purse: 50})
}

// Step passes lines on, and then takes the host's orders.
func (w *World) Step(r *game.Room) {
	w.talk(r)
	w.moderate()
}

func (w *World) talk(r *game.Room) {
	for p, line := range w.Say.All() {
		switch session := r.Session(p); {
		case slices.Contains(w.Banned, session):
			r.Kick(p, "the host has banned you")
		case !slices.Contains(w.Muted, session):
			w.Said.Broadcast(Said{Name: r.Name(p), Text: line.Text, Spectator: p.IsSpectator()})
			w.remember(Speaker{r.Name(p), session})
		}
	}
}

func (w *World) remember(s Speaker) {
	w.Recent = slices.DeleteFunc(w.Recent, func(other Speaker) bool { return other.Name == s.Name })
	w.Recent = append(w.Recent[max(len(w.Recent)+1-remembered, 0):], s)
}

func (w *World) moderate() {
	for p, order := range w.Moderate.All() {
		switch i := slices.IndexFunc(w.Recent, func(s Speaker) bool { return s.Name == order.Name }); {
		case p != w.Host || i < 0:
		case order.Ban:
			w.Banned = append(w.Banned, w.Recent[i].Session)
		default:
			w.Muted = append(w.Muted, w.Recent[i].Session)
		}
	}
}

// AdmitSpectator keeps the banned from coming back to watch.
func (w *World) AdmitSpectator(_ *game.Room, s game.Spectator) error {
	if slices.Contains(w.Banned, s.Session) {
		return errors.New("the host has banned you")
	}
	return nil
}

// View shows followers what is near their player. Everyone else sees the whole hall.
func (w *World) View(v *game.View) {
	if g := w.Guests.Of(v.Following()); g != nil {
		w.Guests.ShowNear(v, g.X, g.Y, 500)
	}
}
