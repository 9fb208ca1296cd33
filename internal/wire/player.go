package wire

import "encoding/json"

// Profile is who a player is outside the room.
type Profile struct {
	Session string          `json:"session"`
	Name    string          `json:"name"`
	Claims  json.RawMessage `json:"claims,omitempty"`
	Arrival
	// Data is the player's own, for the rules' Admit and Join. It is in no seat and no checkpoint.
	Data json.RawMessage `json:"-"`
}

// Arrival is how a player came to a room.
type Arrival struct {
	// Team counts from 1, and is zero in a room without teams.
	Team int `json:"team,omitempty"`
	// From is the room whose game sent the player, and Payload what it sent along.
	From    string          `json:"from,omitempty"`
	Payload json.RawMessage `json:"payload,omitempty"`
}

// Destination is where a transfer leads: to Room or, if that is empty, to a room of Game.
type Destination struct {
	Room    string          `json:"room,omitempty"`
	Game    string          `json:"game,omitempty"`
	Options json.RawMessage `json:"options,omitempty"`
	Key     string          `json:"key,omitempty"`
}

// Locks is whom a room keeps out. Its values are stored in Redis.
type Locks uint8

// The locks.
const (
	PlayersLocked Locks = 1 << iota
	SpectatorsLocked
)
