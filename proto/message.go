package proto

import "encoding/json"

// The first byte of a binary message from a gateway.
const (
	DownKeyframe   = 0x01
	DownEvent      = 0x02 // then the event's number as a uvarint
	DownCommandAck = 0x03
	DownPing       = 0x04 // then an id byte, and the round trip in ms as a uvarint
	DownDelta      = 0x80 // and every byte above it: the low seven bits belong to the delta
)

// The first byte of a binary message from a client.
const (
	UpInput    = 0x01
	UpEventAck = 0x02 // then the last event received in order, as a uvarint
	UpCommand  = 0x03
	UpPong     = 0x04 // then the ping's id byte
	UpResync   = 0x05
)

// MaxClientMessage is the size in bytes of the largest message that a client
// may send once it has joined. MaxJoinMessage bounds the first one.
const (
	MaxClientMessage = 2048
	MaxJoinMessage   = 8192
)

// Role says whether a viewer holds a seat.
type Role string

// The roles.
const (
	RolePlayer    Role = "player"
	RoleSpectator Role = "spectator"
)

// ClientMessage is a text message from a client. Exactly one field is set.
type ClientMessage struct {
	Join  *Join     `json:"join,omitempty"`
	Leave *struct{} `json:"leave,omitempty"`
	// Become asks for a seat in the room that is being watched, or to give the seat
	// up and watch. The answer is a Welcome, or Refused.
	Become Role `json:"become,omitempty"`
}

// Join is the first message on a socket.
type Join struct {
	Token string `json:"token"`
	// Game asks for any room of that game; Room asks for one room and wins if
	// both are set.
	Game string `json:"game,omitempty"`
	Room string `json:"room,omitempty"`
	// Code asks for a private room, and may be written as people type it.
	Code string `json:"code,omitempty"`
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

// ServerMessage is a text message from a gateway. Exactly one field is set; a
// client ignores a message whose field it does not know.
type ServerMessage struct {
	Welcome *Welcome `json:"welcome,omitempty"`
	Status  *Status  `json:"status,omitempty"`
	Close   *Error   `json:"close,omitempty"`
	// Refused answers a Become. The viewer stays as it was.
	Refused *Error `json:"refused,omitempty"`
	// ResumeToken replaces the join's token when reconnecting. It is good for
	// nothing else, and outlasts that token's expiry and its key.
	ResumeToken string `json:"resume_token,omitempty"`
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
	// Code is a private room's.
	Code   string `json:"code,omitempty"`
	Region string `json:"region,omitempty"`
	// Build identifies the schema and page that the room's worker was built with.
	Build string `json:"build"`
	// Timeline stays the same across a planned move and changes after a crash.
	Timeline string `json:"timeline"`
	// Input and Command are the numbers of the player's last input and command
	// that the room applied. The next event that the viewer gets is Event+1.
	Input   uint32          `json:"input"`
	Command uint32          `json:"command"`
	Event   uint32          `json:"event"`
	Options json.RawMessage `json:"options"`
	Schema  json.RawMessage `json:"schema"`
}

// RoomState says whether a room is reaching its viewer.
type RoomState string

// The states of a room, as a viewer sees it.
const (
	// RoomLive is implied by every Welcome.
	RoomLive RoomState = "live"
	// RoomRecovering means that the room's worker has fallen silent.
	RoomRecovering RoomState = "recovering"
	// RoomWaiting means that the room is saved and no worker is free to run it.
	RoomWaiting RoomState = "waiting"
)

// Status reports a change of the room's state while the socket stays open.
type Status struct {
	State RoomState `json:"state"`
}
