// Package admission is a join on its way from a gateway, through a matchmaker, to
// Redis, and the answer on its way back. Each travels whole, as one type.
package admission

import (
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// Request asks for a seat or a spectator's place.
type Request struct {
	// Join is the client's, once checked: it has no Token, and Code is in its plain form.
	proto.Join
	Profile wire.Profile `json:"profile"`
	// Guesser is who is charged if Code is wrong.
	Guesser string `json:"guesser,omitempty"`
	// Create, if not empty, asks for a new room with that access.
	Create proto.Access `json:"create,omitempty"`
	// Rematch makes that room the one that all who name this key share.
	Rematch string `json:"rematch,omitempty"`
	// Inside is for a viewer who is in the room already, and needs no code.
	Inside bool `json:"inside,omitempty"`
	// Spectator is the gateway's id for a spectator's connection, and empty for a player.
	// It decides the role, because older gateways do not send Role.
	Spectator string `json:"spectator,omitempty"`
	// WatchOnly keeps a spectator from taking a seat later. It stays on the gateway.
	WatchOnly bool `json:"-"`
	// Replaces names the seat that the session may give up for this one, so that a request
	// which arrives after its sender has given up cannot take a later seat away. It is NoSeat,
	// or the message of a CodeSeated refusal. Older gateways leave it empty, which means any seat.
	Replaces string `json:"replaces,omitempty"`
	// Avoid is the rooms that have turned this quick join away.
	Avoid []string `json:"avoid,omitempty"`
	// MayWait allows a CodeMeasuring refusal.
	MayWait bool `json:"may_wait,omitempty"`
	// Reservation means that no socket waits for the seat.
	Reservation bool `json:"reservation,omitempty"`
	// Address stands for the client's, which may make RoomsPerAddress rooms a minute. It is empty if addresses have no limits.
	Address         string `json:"address,omitempty"`
	RoomsPerAddress int    `json:"rooms_per_address,omitempty"`
}

// MaxAvoided is how many running rooms a quick join tries before it asks for a new one.
const MaxAvoided = 4

// NoSeat is the Replaces of a first request.
const NoSeat = "none"

// CodeSeated refuses a request that would replace a seat which it does not name. Clients never see it.
const CodeSeated proto.Code = "seated"

// CodeMeasuring refuses a new room until a worker has reported what its last ones cost, which takes a few ticks. Clients never see it.
const CodeMeasuring proto.Code = "measuring"

// Place is a viewer's place in a room.
type Place struct {
	Room  string      `json:"room"`
	Game  string      `json:"game"`
	Code  string      `json:"code,omitempty"`
	Owner ident.Owner `json:"owner"`
	// Generation rises with every grant of one seat.
	Generation uint64 `json:"generation,omitempty"`
	// Profile is a player's as the seat has it, with its team.
	Profile wire.Profile `json:"profile"`
}

// Transfer is one attempt to send a player on. It reserves a seat in the next room, offers the
// player to that room's game, and is then finished. The session sits in the first room until then,
// so a refusal at any step leaves the player there. Redis keeps the outcome, for whoever asks again.
type Transfer struct {
	// Profile has the first room as its From.
	Profile wire.Profile     `json:"profile"`
	To      wire.Destination `json:"to"`
	// Player is the seat in the first room. Tick tells that seat's attempts apart.
	Player proto.PlayerID `json:"player"`
	Tick   proto.Tick     `json:"tick"`
}
