package gateway

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// relocation is what a conn keeps in order to change rooms or roles on one socket.
// Its room's lock guards it.
type relocation struct {
	busy        bool // a goroutine is looking for its next place
	steppingOut bool // its leave is in order to watch
	wasWatching bool // if the room refuses it a seat, it watches again
	// What the client sent before it read the new welcome is numbered for the old
	// seat, and is dropped. The pong to the ping that follows that welcome ends it.
	stale, barred bool
	barrier       byte
}

// relocate runs find, which may wait for the network, off the room's lock, which the caller holds.
func (c *conn) relocate(find func(room string)) {
	if m, room := &c.relocation, c.room.id; !m.busy && !c.closing.Load() {
		m.busy = true
		c.gateway.sockets.Go(func() { find(room) })
	}
}

// become answers a client's request for the other role.
func (c *conn) become(role proto.Role) {
	if role == c.role || c.leaving != 0 || !c.welcomed.Load() {
		return
	}
	c.relocate(func(room string) {
		place, refusal := c.admitInside(room, role)
		if refusal == nil && role == proto.RolePlayer {
			c.moveTo(place, role, true)
			return
		}
		c.inPlace(func() {
			if c.relocation.busy = false; refusal != nil {
				c.writeJSON(wire.ServerMessage{Refused: refusal})
			} else if c.leaving == 0 { // there is a place to watch from, so the seat can go
				c.relocation.steppingOut, c.leaving = true, c.gateway.Clock.Now()
				c.stream.call(c.leaving)
			}
		})
	})
}

// dismiss handles the end of a conn's stream, which need not be the end of its socket.
func (c *conn) dismiss(reason *proto.Error) {
	m, code := &c.relocation, reason.Code
	turnedAway := !c.welcomed.Load() && (code == proto.CodeRefused || code == proto.CodeRoomLocked)
	switch {
	case c.role == proto.RoleSpectator:
		c.close(reason)
	case code == bus.CodeTransferred, code == proto.CodeSeatLost, code == proto.CodeRoomEnded:
		// Word of a transfer may have been lost, or have died with the room's worker.
		generation := c.generation
		c.relocate(func(room string) { c.follow(room, generation, reason) })
	case turnedAway && m.wasWatching:
		if !m.busy {
			c.writeJSON(wire.ServerMessage{Refused: reason})
		}
		fallthrough
	case code == proto.CodeIdle, code == proto.CodeLeft && m.steppingOut:
		c.relocate(func(room string) {
			if place, refusal := c.admitInside(room, proto.RoleSpectator); refusal != nil {
				c.close(reason)
			} else {
				c.moveTo(place, proto.RoleSpectator, false)
			}
		})
	case turnedAway && c.quick && code == proto.CodeRoomLocked:
		c.close(wire.Errorf(proto.CodeUnavailable, "the room was locked just now; another will be found"))
	default:
		c.close(reason)
	}
}

// follow takes the conn to the seat that a game sent its player to, or else closes it.
func (c *conn) follow(from string, generation uint64, reason *proto.Error) {
	ctx, cancel := context.WithTimeout(context.Background(), bus.RequestTimeout)
	defer cancel()
	place, moved, _ := c.gateway.Store.Directory.FollowTransfer(ctx, c.identity.Session, from) // not moved, if it fails
	switch {
	case moved && place.Generation > generation:
		c.moveTo(place.Place, proto.RolePlayer, false)
	case reason.Code == bus.CodeTransferred: // a resume leads to the new seat
		c.close(wire.Errorf(proto.CodeUnavailable, "the player's next room cannot be looked up just now"))
	default:
		c.close(reason)
	}
}

func (c *conn) admitInside(room string, role proto.Role) (admission.Place, *proto.Error) {
	return c.admit(admission.Request{Join: proto.Join{Room: room}, Inside: true}, role)
}

func (c *conn) admit(request admission.Request, role proto.Role) (admission.Place, *proto.Error) {
	if request.Profile = c.identity; role == proto.RoleSpectator {
		request.Spectator = c.spectatorID()
	}
	return c.gateway.admit(request)
}

func (c *conn) spectatorID() string { return c.gateway.ID + "." + strconv.FormatUint(c.id, 10) }

// inPlace runs f under the lock of the conn's room, unless the conn has left for good.
func (c *conn) inPlace(f func()) {
	c.placing.Lock()
	defer c.placing.Unlock()
	if c.room != nil {
		c.room.mu.Lock()
		defer c.room.unlock()
		f()
	}
}

func (c *conn) moveTo(place admission.Place, role proto.Role, wasWatching bool) {
	c.placing.Lock()
	defer c.placing.Unlock()
	if c.room == nil {
		return
	}
	c.exit()
	// In no room, the conn is this goroutine's alone. A leave follows a player to the new seat.
	if c.relocation.steppingOut {
		c.leaving = 0
	} else if c.leaving != 0 && role == proto.RoleSpectator {
		c.close(errLeft)
	}
	c.relocation = relocation{wasWatching: wasWatching, stale: true}
	c.role, c.resuming, c.quick, c.synced, c.timeline, c.recent = role, false, false, false, "", recentInputs{}
	c.welcomed.Store(false)
	c.enter(place)
}

// bar follows a welcome.
func (c *conn) bar(now time.Duration) {
	if m := &c.relocation; m.stale && !m.barred {
		c.ping(now)
		m.barred, m.barrier = true, c.flow.last.id
	}
}

// unbar follows a pong.
func (c *conn) unbar() {
	if m := &c.relocation; m.barred && !slices.ContainsFunc(c.flow.pings, func(p ping) bool { return p.id == m.barrier }) {
		m.stale, m.barred = false, false
	}
}
