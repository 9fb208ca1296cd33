package roster

import (
	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// Kind says what an Effect asks of the caller, and which of its fields are set.
type Kind uint8

// The kinds of effect.
const (
	Welcome       Kind = iota // start the stream To at Cursors, for Player or, if that is zero, for spectators
	Close                     // end the stream To, with Reason
	Screened                  // tell the gateway of To that Spectator may watch, or Reason why not
	Heard                     // tell it that the rules have had Spectator's command of that Number, or Reason why not
	KeepAlive                 // repeat Number, the last snapshot of the quiet stream To
	StartTransfer             // once Redis has the tick, carry out Transfer, and report back with TransferAnswered
	SaveNow                   // Redis should hear of the next Update without the usual wait
	Forked                    // viewers saw more than the room came with, so they may be welcomed only to a new timeline
	Departed                  // count a player who lost a seat for Reason
	Refused                   // count a player whom the rules turned away
)

// Effect is something that must happen outside the room.
type Effect struct {
	Kind     Kind
	To       Route
	Player   engine.Player
	Cursors  engine.Cursors
	Reason   *proto.Error
	Number   uint32
	Transfer engine.Transfer

	Following proto.PlayerID // whom a welcomed stream's spectators follow
	Spectator uint64         // the gateway's number for one
}

// The reasons that the roster gives for closing a stream or refusing a player.
var (
	errLocked      = wire.Errorf(proto.CodeRoomLocked, "the room is locked")
	errHidden      = wire.Errorf(proto.CodeSpectatorsLocked, "the room is closed to spectators")
	errFull        = wire.Errorf(proto.CodeRoomFull, "every seat in the room is taken")
	errNoSeat      = wire.Errorf(proto.CodeUnavailable, "the room has no seat free just now")
	errReplaced    = wire.Errorf(proto.CodeReplaced, "the seat was taken by a newer connection of the same player")
	errSeatLost    = wire.Errorf(proto.CodeSeatLost, "the seat was given up after the grace period")
	errElsewhere   = wire.Errorf(proto.CodeSeatLost, "the player joined another room")
	errOvertaken   = wire.Errorf(proto.CodeSeatLost, "the player has taken another seat in that room meanwhile")
	errKept        = wire.Errorf(proto.CodeRefused, "that room keeps a seat for the player already, who must join it instead")
	errIdle        = wire.Errorf(proto.CodeIdle, "the player was idle for too long")
	errOverflowed  = wire.Errorf(proto.CodeTimeout, "too many events went unacknowledged")
	errTransferred = wire.Errorf(bus.CodeTransferred, "the game sent the player to another room")
)

// output is what events have led to, until the caller takes it.
type output struct {
	effects  []Effect
	revision uint64
	unsaved
}

// unsaved is what has happened since the last Update.
type unsaved struct {
	changed       bool
	newDepartures map[string]uint64
	held          []Effect
}

// Changed reports whether Redis must hear of the roster again.
func (o *output) Changed() bool { return o.changed }

// Revision rises with every change.
func (o *output) Revision() uint64 { return o.revision }

func (o *output) change() {
	o.changed = true
	o.revision++
}

// TakeEffects returns the effects so far, in order. They are valid until the next event.
func (o *output) TakeEffects() []Effect {
	effects := o.effects
	o.effects = effects[:0]
	if n := len(effects); n > 0 && effects[n-1].Kind != KeepAlive { // only those recur, and a room's welcomes take kilobytes
		o.effects = nil
	}
	return effects
}

func (o *output) emit(e Effect) { o.effects = append(o.effects, e) }

func (o *output) closeStream(to Route, reason *proto.Error) {
	o.emit(Effect{Kind: Close, To: to, Reason: reason})
}
