package engine

import (
	"encoding/json"
	"time"

	"github.com/roomtide/roomtide/proto"
)

// Life is how long a game's rooms and seats last.
type Life struct {
	// Keep is how long an empty room sleeps before it ends. With zero it ends at once.
	Keep time.Duration
	// Grace replaces the operator's grace period, unless it is zero.
	Grace time.Duration
	// KeepSeats leaves a player in the rules' hands after the player's seat in the fleet has gone.
	KeepSeats bool
	// Closes says that the rules must hear of a room's end.
	Closes bool
}

// Reason is why a room ends, as its rules hear it. Journals and Redis hold it.
type Reason string

// The reasons. game.Reason describes them.
const (
	Finished Reason = "finished"
	Emptied  Reason = "emptied"
	Expired  Reason = "expired"
	Stopped  Reason = "stopped"
	Broken   Reason = "failed"
)

// Lasting is the part of a Room that concerns its sleep and its end.
type Lasting interface {
	// Listing is what the rules have published for lists of rooms: a JSON object, or nil. It never changes in place.
	Listing() json.RawMessage
	// Alarm is how soon the rules want the room awake, or zero.
	Alarm() time.Duration
	// Slept is how long the room has slept in all. Wake tells the rules if the caller knows of more.
	Slept() time.Duration
	Wake(slept time.Duration)
	// Shut ends the room from outside, unless it has ended. It then goes on as after the game's own end.
	Shut(Reason)
}

// Message is for a room's rules, from its game's backend.
type Message struct {
	Name string `json:"name"`
	// Key tells a repeat from a new message.
	Key  string          `json:"key"`
	Body json.RawMessage `json:"body"`
}

// Inbox is the part of a Room that takes messages from the backend.
type Inbox interface {
	// Post queues a message for the next tick, unless its key is known.
	Post(Message) *proto.Error
	// Applied reports whether a tick has had the message with this key.
	Applied(key string) bool
}
