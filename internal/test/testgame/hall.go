package testgame

import (
	"embed"
	"errors"

	"github.com/roomtide/roomtide/roomd/game"
)

//go:embed web
var web embed.FS

// HallName is the name of Hall, and HallSpectators its cap.
const (
	HallName       = "hall"
	HallSpectators = 2
)

// Hall is a game of coming and going: it has teams, and locks, refuses and transfers on command.
var Hall = game.Define[hall, Input](game.Config{
	Name: HallName, Title: "Hall", Description: "Teams, doors and nothing else.", TickRate: TickRate, Seats: 4,
	MaxSpectators: HallSpectators, Web: web,
	Options: []game.Option{
		{Name: "mode", Label: "Mode", Choices: []string{"open", "strict"}},
		{Name: "seats", Label: "Seats", Min: 1, Max: 100, Default: 4},
		{Name: "teams", Label: "Teams", Max: 4, Default: 2},
		{Name: "min_players", Label: "Fewest players", Max: 100, Default: 4},
		{Name: "idle_after", Label: "Idle seconds", Max: 600},
	},
})

// A strict hall refuses anyone named Villain, for RefusalReason.
const (
	Villain       = "Villain"
	RefusalReason = "no villains, please"
)

// Order is the hall's one command.
type Order struct {
	Verb string `net:"len=16"`
	Noun string `net:"len=32"`
}

// The values of Order.Verb. A transfer's payload is the player's name.
const (
	VerbLock   = "lock"   // if Noun is not empty, and else unlock
	VerbHide   = "hide"   // the same for spectators
	VerbRoom   = "room"   // sends the player to the room Noun
	VerbGame   = "game"   // sends the player to the game Noun
	VerbPortal = "portal" // sends the player to the hall with the key Noun
	VerbStart  = "start"  // sends everyone to a new hall, and ends this one
)

type guest struct {
	Name, From, Payload string `net:"len=64"`
	Claims              string `net:"len=250"`
	// Failure is why the guest's last transfer failed.
	Failure string `net:"len=100"`
	Team    int    `net:"min=0,max=4"`
	// Last is the last input.
	Last int `net:"min=0,max=1000000000"`
}

type hall struct {
	Guests game.Table[guest] `net:"cap=100"`
	// SentOn counts the leaves that completed a transfer.
	Joins, SentOn int `net:"min=0,max=1000000"`
	Order         game.Command[Order]
}

func (h *hall) Admit(r *game.Room, p game.Player) error {
	if r.Choice("mode") == "strict" && r.Name(p) == Villain {
		return errors.New(RefusalReason)
	}
	return nil
}

func (h *hall) Join(r *game.Room, p game.Player) {
	h.Joins++
	h.Guests.Add(p, guest{Name: r.Name(p), From: r.From(p), Payload: string(r.Payload(p)), Claims: string(r.Claims(p)), Team: r.Team(p)})
}

func (h *hall) Leave(r *game.Room, p game.Player) {
	if r.Transferring(p) {
		h.SentOn++
	}
}

func (h *hall) TransferFailed(_ *game.Room, p game.Player, reason string) {
	h.Guests.Of(p).Failure = reason
}

func (h *hall) Apply(_ *game.Room, c game.Cmd[Input]) {
	if !c.Filler {
		h.Guests.Of(c.Player).Last = c.Input.N
	}
}

func (h *hall) Step(r *game.Room) {
	for p, order := range h.Order.All() {
		switch order.Verb {
		case VerbLock:
			r.SetLocked(order.Noun != "")
		case VerbHide:
			r.SetSpectatorsLocked(order.Noun != "")
		case VerbRoom:
			r.Transfer(p, game.Destination{Room: order.Noun}, r.Name(p))
		case VerbGame:
			r.Transfer(p, game.Destination{Game: order.Noun}, r.Name(p))
		case VerbPortal:
			r.Transfer(p, game.Destination{Key: order.Noun}, r.Name(p))
		case VerbStart:
			for each := range r.Players() {
				r.Transfer(each, game.Destination{Key: r.ID()}, r.Name(each))
			}
			r.End(nil)
		}
	}
}
