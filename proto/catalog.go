package proto

import "encoding/json"

// GameInfo is an entry of GET /v1/games.
type GameInfo struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description"`
	TickRate    int    `json:"tick_rate"`
	// Seats is the size of a room unless the game has an option named "seats".
	Seats   int      `json:"seats"`
	Options []Option `json:"options,omitempty"`
	// Teams is the number of teams, or zero, and MinPlayers the fewest with which
	// tickets start a match. Options named "teams" and "min_players" replace them.
	Teams      int `json:"teams,omitempty"`
	MinPlayers int `json:"min_players,omitempty"`
	// MaxSpectators is the game's own cap for a room, or zero.
	MaxSpectators int `json:"max_spectators,omitempty"`
	// Bots means that the game plays for spectators when it has no players.
	Bots bool `json:"bots,omitempty"`
	// JoinByKey means that clients may find or make a room by a key.
	JoinByKey bool `json:"join_by_key,omitempty"`
}

// Option is a setting that is chosen when a room is created: one of Choices,
// the first by default, or else a whole number from Min to Max.
type Option struct {
	Name    string   `json:"name"`
	Label   string   `json:"label,omitempty"`
	Min     int      `json:"min"`
	Max     int      `json:"max"`
	Default int      `json:"default"`
	Choices []string `json:"choices,omitempty"`
}

// RoomInfo is an entry of GET /v1/rooms.
type RoomInfo struct {
	ID         string          `json:"id"`
	Game       string          `json:"game"`
	Players    int             `json:"players"`
	Spectators int             `json:"spectators"`
	Seats      int             `json:"seats"`
	Options    json.RawMessage `json:"options"`
	Access     Access          `json:"access"`
	Region     string          `json:"region,omitempty"`
	// Locked rooms take no new player.
	Locked           bool `json:"locked,omitempty"`
	SpectatorsLocked bool `json:"spectators_locked,omitempty"`
	// Listing is the JSON object that the room's rules have published, if any.
	Listing json.RawMessage `json:"listing,omitempty"`
	// Asleep rooms have no worker, and wake for a join.
	Asleep bool `json:"asleep,omitempty"`
}

// Session is the answer to POST /v1/sessions.
type Session struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Token string `json:"token"`
	// ExpiresAt is in seconds since the Unix epoch.
	ExpiresAt int64 `json:"expires_at"`
}
