package bus

import (
	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/ident"
)

// The admin API's requests to a matchmaker.
var (
	// Create makes a room for a game's backend, or finds the one with its key.
	Create = Method[admission.Creation, Created]{"create"}
	// Wake gives a room a worker if it sleeps, and answers with its owner.
	Wake = Method[RoomOrder, ident.Owner]{"wake"}
	// Restore puts a sleeping room's state back into Redis for a while, if only the archive has it.
	Restore = Method[RoomOrder, struct{}]{"restore"}
)

// Created answers Create. New is false if the key had a room already.
type Created struct {
	Room string `json:"room"`
	New  bool   `json:"created"`
}

// Post gives a room a message from its game's backend. Its worker answers once Redis has the tick that applied it.
var Post = Method[PostRequest, struct{}]{"post"}

// PostRequest is a message and its room.
type PostRequest struct {
	Room string `json:"room"`
	engine.Message
}
