package relay

import (
	"encoding/binary"
	"encoding/json"
	"time"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// lastCommandsTime is how long giving up a seat waits for the room to take the player's next command.
// It outlasts a recovery and a client's resend.
const lastCommandsTime = 3 * time.Second

var errLeft = wire.Errorf(proto.CodeLeft, "left the room")

// commands is the numbers of the last command that a player has sent, and of the last that the rules have read.
type commands struct{ sent, read uint32 }

func (c commands) underWay() bool { return c.read < c.sent }

// noteCommand counts a command, whether or not the room gets this copy of it. While the gate is shut,
// only one that follows on is taken to be for the new seat. The client will send that again.
func (v *Viewer) noteCommand(number uint32) {
	if v.state == active && (v.gate == open || number == v.commands.sent+1) {
		v.commands.sent = max(v.commands.sent, number)
	}
}

func commandNumber(message []byte) uint32 {
	number, _ := binary.Uvarint(message[1:]) // the room refuses one that is damaged
	return uint32(number)
}

// commandsRead takes the room's acknowledgement, which may be what a leave has waited for.
func (v *Viewer) commandsRead(now time.Duration, number uint32) {
	waited := v.awaitsCommands() && number > v.commands.read
	v.commands.read = max(v.commands.read, number)
	if waited {
		v.giveUpSeat(now, v.state)
	}
}

// commandsWelcomed does the same for a welcome, which stands in for acknowledgements that were lost.
func (v *Viewer) commandsWelcomed(now time.Duration, welcome []byte) {
	var w struct{ Command uint32 }
	switch c := &v.commands; {
	case c.sent == 0 || json.Unmarshal(welcome, &w) != nil:
	case w.Command < c.read: // a new timeline, in which the client numbers its commands afresh
		*c = commands{sent: w.Command + max(c.sent, c.read) - c.read, read: w.Command}
	default:
		v.commandsRead(now, w.Command)
	}
}

// stopAwaitingCommands lets the room hear of a leave, because the client can send nothing again.
// The room still reads the commands that it has.
func (v *Viewer) stopAwaitingCommands() { v.commandsRead(v.leftAt, v.commands.sent) }

// awaitsCommands reports whether the player is giving up the seat, and the room may not hear of that yet.
func (v *Viewer) awaitsCommands() bool { return v.state.givingUpSeat() && v.commands.underWay() }

// asksToLeave reports whether the room is to hear of it.
func (v *Viewer) asksToLeave() bool { return v.state.givingUpSeat() && !v.commands.underWay() }

func (v *Viewer) leave(now time.Duration) {
	switch {
	case v.role == proto.RoleSpectator:
		v.Close(errLeft)
	case v.state == steppingOut:
		v.state = leaving
	case v.state == active:
		v.giveUpSeat(now, leaving)
	case !v.state.givingUpSeat():
		v.giveUpSeat(now, withdrawing)
	}
}

func (v *Viewer) giveUpSeat(now time.Duration, next state) {
	v.state = next
	v.leftAt = now
	if v.asksToLeave() {
		v.stream.request(now)
	}
}
