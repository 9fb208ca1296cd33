package engine

import (
	"encoding/json"

	"github.com/roomtide/roomtide/proto"
)

// Arrival is how a player came to a room.
type Arrival struct {
	// Team counts from 1, and is zero in a room without teams.
	Team int `json:"team,omitempty"`
	// From is the room whose game sent the player, and Payload what it sent along.
	From    string          `json:"from,omitempty"`
	Payload json.RawMessage `json:"payload,omitempty"`
}

// Locks is a set of closed doors. Its values are stored in Redis.
type Locks uint8

// The locks.
const (
	PlayersLocked Locks = 1 << iota
	SpectatorsLocked
)

// Refusal is the reason for which the rules turned a player away.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Destination is where a transfer leads: to Room or, if that is empty, to a room of Game.
type Destination struct {
	Room    string          `json:"room,omitempty"`
	Game    string          `json:"game,omitempty"`
	Options json.RawMessage `json:"options,omitempty"`
	Key     string          `json:"key,omitempty"`
}

// Transfer is a player whom the rules want in another room.
type Transfer struct {
	Player  proto.PlayerID
	To      Destination
	Payload json.RawMessage
}
