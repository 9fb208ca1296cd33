package relay

import (
	"time"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// lastCommandsTime is how long giving up a seat waits for the room to take the player's next command.
// It outlasts a recovery and a client's resend.
const lastCommandsTime = 3 * time.Second

var errLeft = wire.Errorf(proto.CodeLeft, "left the room")

// commandsRead takes the room's acknowledgement, which may be what a leave has waited for.
func (v *Viewer) commandsRead(now time.Duration, number uint32) {
	waited := v.awaitsCommands()
	if v.commands.acknowledge(number) && waited {
		v.giveUpSeat(now, v.state)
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
