package testgame

import (
	"embed"
	"errors"

	"github.com/roomtide/roomtide/roomd/game"
)

//go:embed web
var web embed.FS

// TeamsName is the name of Teams, and TeamsSpectators its cap.
const (
	TeamsName       = "teams"
	TeamsSpectators = 2
)

// Teams is a game for testing admission: it has teams, and locks, refuses and transfers on command.
var Teams = game.Define[teamsWorld, Input](game.Config{
	Name: TeamsName, Title: "Teams", Description: "Teams, locks and transfers.", TickRate: TickRate, Seats: 4,
	MaxSpectators: TeamsSpectators, Web: web,
	Options: []game.Option{
		{Name: "mode", Label: "Mode", Choices: []string{"open", "strict", "picky"}},
		{Name: "seats", Label: "Seats", Min: 1, Max: 100, Default: 4},
		{Name: "teams", Label: "Teams", Max: 4, Default: 2},
		{Name: "min_players", Label: "Fewest players", Max: 100, Default: 4},
		{Name: "idle_after", Label: "Idle seconds", Max: 600},
	},
})

// A strict room refuses the name RefusedName, for RefusalReason. A picky one refuses a name that it has already.
const (
	RefusedName   = "Unwelcome"
	RefusalReason = "that name is not welcome"
)

// Order is the teams game's one command.
type Order struct {
	Verb string `net:"len=16"`
	Noun string `net:"len=32"`
}

// The values of Order.Verb. A transfer's payload is the player's name.
const (
	VerbLock  = "lock"  // if Noun is not empty, and else unlock
	VerbHide  = "hide"  // the same for spectators
	VerbRoom  = "room"  // sends the player to the room Noun
	VerbGame  = "game"  // sends the player to the game Noun
	VerbKey   = "key"   // sends the player to the room with the key Noun
	VerbStart = "start" // sends everyone to a new room, and ends this one
	VerbEnd   = "end"   // ends the room, with Noun as its result
)

type member struct {
	Name, From, Payload string `net:"len=64"`
	Claims              string `net:"len=250"`
	// Failure is why the member's last transfer failed.
	Failure string `net:"len=100"`
	Team    int    `net:"min=0,max=4"`
	// Last is the last input.
	Last int `net:"min=0,max=1000000000"`
}

type teamsWorld struct {
	Members game.Table[member] `net:"cap=100"`
	// SentOn counts the leaves that completed a transfer.
	Joins, SentOn int `net:"min=0,max=1000000"`
	Order         game.Command[Order]
}

func (w *teamsWorld) Admit(r *game.Room, p game.Player) error {
	if r.Choice("mode") == "strict" && r.Name(p) == RefusedName {
		return errors.New(RefusalReason)
	}
	for other := range r.Players() {
		if r.Choice("mode") == "picky" && r.Name(other) == r.Name(p) {
			return errors.New(RefusalReason)
		}
	}
	return nil
}

func (w *teamsWorld) Join(r *game.Room, p game.Player) {
	w.Joins++
	w.Members.Add(p, member{Name: r.Name(p), From: r.From(p), Payload: string(r.Payload(p)), Claims: string(r.Claims(p)), Team: r.Team(p)})
}

func (w *teamsWorld) Leave(r *game.Room, p game.Player) {
	if r.Transferring(p) {
		w.SentOn++
	}
}

func (w *teamsWorld) TransferFailed(_ *game.Room, p game.Player, reason string) {
	w.Members.Of(p).Failure = reason
}

func (w *teamsWorld) Apply(_ *game.Room, c game.Cmd[Input]) {
	if !c.Filler {
		w.Members.Of(c.Player).Last = c.Input.N
	}
}

func (w *teamsWorld) Step(r *game.Room) {
	for p, order := range w.Order.All() {
		switch order.Verb {
		case VerbLock:
			r.SetLocked(order.Noun != "")
		case VerbHide:
			r.SetSpectatorsLocked(order.Noun != "")
		case VerbRoom:
			r.Transfer(p, game.Destination{Room: order.Noun}, r.Name(p))
		case VerbGame:
			r.Transfer(p, game.Destination{Game: order.Noun}, r.Name(p))
		case VerbKey:
			r.Transfer(p, game.Destination{Key: order.Noun}, r.Name(p))
		case VerbStart:
			for each := range r.Players() {
				r.Transfer(each, game.Destination{Key: r.ID()}, r.Name(each))
			}
			r.End(nil)
		case VerbEnd:
			r.End(order.Noun)
		}
	}
}
