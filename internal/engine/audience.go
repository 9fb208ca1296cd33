package engine

import (
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// Audience is the part of a Room that deals with spectators one by one.
type Audience interface {
	// Screens reports whether the rules must be asked about each spectator.
	Screens() bool
	// Screen asks them, and returns their refusal or nil. A room that has ended, or has been
	// asked too often since its last tick, gives no answer.
	Screen(wire.Profile) (refusal *proto.Error, answered bool)
	// Hear queues a spectator's UpCommand message for the next tick, and returns the id that its
	// sender has in that tick. If the rules kick the sender, the Report has that id.
	Hear(from wire.Profile, message []byte) (proto.PlayerID, *proto.Error)
}

// Following is the part of a Room that shows spectators the surroundings of one player.
type Following interface {
	// CanFollow reports whether the room offers that.
	CanFollow() bool
	// Follow is Watch for the stream that p's followers share. A refusal changes nothing.
	Follow(v ViewerID, p proto.PlayerID, lastEvent *uint32) (Cursors, *proto.Error)
	// Followed counts the players who have followers.
	Followed() int
}
