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

// passCommand notes a command, and reports whether the room should have it.
// A player who is giving up the seat may only repeat those from before.
func (v *Viewer) passCommand(message []byte) bool {
	number, _ := binary.Uvarint(message[1:]) // the room refuses one that is damaged
	if v.state == active {
		v.commands.sent = max(v.commands.sent, uint32(number))
	}
	return !v.state.givingUpSeat() || uint32(number) <= v.commands.sent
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
	if v.commands.underWay() && json.Unmarshal(welcome, &w) == nil {
		v.commandsRead(now, w.Command)
	}
}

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
