package proto

import "encoding/json"

// Role says whether a viewer holds a seat.
type Role string

// The roles.
const (
	RolePlayer    Role = "player"
	RoleSpectator Role = "spectator"
)

// Join asks for a place in a room. It is the first message on a socket, and the
// body of POST /v1/seats.
type Join struct {
	Token string `json:"token"`
	// Game asks for any room of that game; Room asks for one room and wins if
	// both are set.
	Game string `json:"game,omitempty"`
	Room string `json:"room,omitempty"`
	// Code asks for a private room, and may be written as people type it.
	Code string `json:"code,omitempty"`
	// Key, with Game, asks for the room that has this key, and a player's join makes it if there
	// is none. Options and Region then matter only for a new room. The game must allow it.
	Key string `json:"key,omitempty"`
	// Data is any JSON of up to 1 KiB, which the rules get when the player joins.
	Data json.RawMessage `json:"data,omitempty"`
	// Region is a label. A quick join only meets rooms with the same one.
	Region string `json:"region,omitempty"`
	// Role is RolePlayer if empty.
	Role Role `json:"role,omitempty"`
	// Options are a JSON object of the game's room options. A quick join only
	// meets rooms with the same options.
	Options json.RawMessage `json:"options,omitempty"`
	// Resume asks for the seat that the session already holds in Room, and
	// fails with CodeSeatLost instead of taking a new one.
	Resume bool `json:"resume,omitempty"`
}

// Welcome starts a viewer's stream, and starts it again whenever the room has
// a new owner or the viewer has a new room or role. The next snapshot is a keyframe.
type Welcome struct {
	Room string `json:"room"`
	Game string `json:"game"`
	Role Role   `json:"role"`
	// Player is zero for a spectator.
	Player   PlayerID `json:"player,omitempty"`
	TickRate int      `json:"tick_rate"`
	Seats    int      `json:"seats"`
	// Team counts from 1, and is zero for a spectator and in a room without teams.
	Team int `json:"team,omitempty"`
	// DelayMs is how far a spectator's view is behind the players'.
	DelayMs int `json:"delay_ms,omitempty"`
	// CanFollow says that this spectator may ask to follow a player, and Following is whom it follows.
	CanFollow bool     `json:"can_follow,omitempty"`
	Following PlayerID `json:"following,omitempty"`
	// Code is a private room's.
	Code   string `json:"code,omitempty"`
	Region string `json:"region,omitempty"`
	// Build identifies the schema and page that the room's worker was built with.
	Build string `json:"build"`
	// Timeline stays the same across a planned move and changes after a crash.
	Timeline string `json:"timeline"`
	// Input and Command are the numbers of the player's last input and command
	// that the room applied. The next event that the viewer gets is Event+1.
	Input   uint32 `json:"input"`
	Command uint32 `json:"command"`
	Event   uint32 `json:"event"`
	// Options are the room's, as a JSON object with the defaults filled in.
	Options json.RawMessage `json:"options"`
	// Schema names every table, field, command and event: see docs/snapshots.md.
	Schema json.RawMessage `json:"schema"`
}
