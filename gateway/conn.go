package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/roomtide/roomtide/internal/bus"
	"github.com/roomtide/roomtide/internal/core"
	"github.com/roomtide/roomtide/internal/service"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// What one client may send. A message counts once more for every bytesPerMessage.
const (
	messageRate     = 200
	messageBurst    = 600
	bytesPerMessage = 256
)

// conn is one client. Its own goroutine reads; whoever holds its room's lock writes.
type conn struct {
	gateway *gateway
	id      uint64
	ws      *websocket.Conn
	socket  *socket
	budget  *rate.Limiter

	// Safe for any goroutine.
	closing  atomic.Bool
	welcomed atomic.Bool
	closed   chan struct{} // once the socket is closed after a goodbye

	// Constant once the conn has joined.
	identity core.Profile

	// placing is held to reach the conn's room from the conn, and to change it. It
	// is taken before a room's lock. These change only while the conn is in no room.
	placing     sync.Mutex
	room        *room
	stream      *stream
	role        proto.Role
	profile     core.Profile // a player's, as its seat has it
	generation  uint64
	resuming    bool
	quick       bool   // any room would do
	resumeToken string // until it has been sent

	// Guarded by the room's lock.
	entered    time.Duration // when the wait for the first welcome began
	synced     bool          // has the snapshot that the next delta builds on
	corked     bool
	state      wire.RoomState
	event      uint32        // a spectator's last event
	timeline   string        // of that event
	leaving    time.Duration // when the player asked to leave
	flow       flow
	recent     recentInputs
	relocation relocation
}

func (c *conn) serve(joined bool) {
	if joined {
		err := c.read()
		if c.left() {
			<-c.closed // the room still has to hear of it, even if the client has gone
		} else if errors.Is(err, websocket.ErrMessageTooBig) {
			c.abort(proto.CodeBadRequest)
		}
		c.placing.Lock()
		c.exit()
		c.placing.Unlock()
	}
	c.abort(codeLost)
	<-c.closed
}

// read handles messages until the socket ends.
func (c *conn) read() error {
	buffer := make([]byte, 0, 64)
	for {
		kind, message, err := c.ws.Reader(context.Background())
		for buffer = buffer[:0]; err == nil; {
			if len(buffer) == cap(buffer) {
				buffer = append(buffer, 0)[:len(buffer)]
			}
			var n int
			n, err = message.Read(buffer[len(buffer):cap(buffer)])
			buffer = buffer[:len(buffer)+n]
		}
		if message == nil || err != io.EOF { //nolint:errorlint // a wrapped EOF is the socket's, not the message's
			return err
		}
		if c.closing.Load() || !c.spend(len(buffer)) {
			continue
		}
		var refusal *proto.Error
		c.inPlace(func() { refusal = c.handle(kind, buffer, service.Now()) })
		if refusal != nil {
			c.close(refusal)
		}
	}
}

// spend charges a message to the client, and closes the socket if it has sent too much.
func (c *conn) spend(bytes int) bool {
	if c.budget.AllowN(time.Now(), 1+bytes/bytesPerMessage) {
		return true
	}
	c.close(wire.Errorf(proto.CodeRateLimited, "more than %d messages a second", messageRate))
	return false
}

func (c *conn) handle(kind websocket.MessageType, data []byte, now time.Duration) *proto.Error {
	if kind == websocket.MessageText {
		return c.handleText(data, now)
	}
	if len(data) == 0 {
		return wire.Errorf(proto.CodeBadRequest, "an empty message")
	}
	switch data[0] {
	case wire.UpPong:
		if len(data) != 2 {
			return wire.Errorf(proto.CodeBadRequest, "a pong is two bytes")
		}
		c.pong(data[1], now)
		c.unbar()
	case wire.UpResync:
		if c.synced {
			c.synced = false
			c.stream.needKeyframe(keyframeForClient, now)
		}
	case wire.UpInput, wire.UpCommand, wire.UpEventAck:
		if c.role == proto.RoleSpectator || c.leaving != 0 || c.relocation.stale {
			break
		}
		if data[0] == wire.UpInput {
			c.recent.add(data, now)
		}
		c.stream.send(bus.Client, 0, data)
	default:
		return wire.Errorf(proto.CodeBadRequest, "unknown message type %#02x", data[0])
	}
	return nil
}

var errLeft = wire.Errorf(proto.CodeLeft, "left the room")

func (c *conn) handleText(data []byte, now time.Duration) *proto.Error {
	var message wire.ClientMessage
	switch err := json.Unmarshal(data, &message); {
	case err == nil && (message.Become == proto.RolePlayer || message.Become == proto.RoleSpectator):
		c.become(message.Become)
	case err != nil || message.Leave == nil:
		return wire.Errorf(proto.CodeBadRequest, `after the join, a text message is {"leave":{}}, {"become":"player"} or {"become":"spectator"}`)
	case c.relocation.steppingOut:
		c.relocation.steppingOut = false
	case c.role == proto.RoleSpectator:
		return errLeft
	case c.leaving == 0:
		c.leaving = now
		c.stream.call(now)
	}
	return nil
}

func (c *conn) left() (left bool) {
	c.inPlace(func() { left, c.relocation.steppingOut = c.leaving != 0, false })
	return left
}

// write queues a message, to go out when the room is unlocked. It never waits.
func (c *conn) write(kind websocket.MessageType, message []byte) {
	if c.closing.Load() {
		return
	}
	if !c.corked {
		c.corked = true
		c.socket.cork()
		c.room.corked = append(c.room.corked, c)
	}
	// A failure ends the reader too, or else the pings that it stops end the socket.
	_ = c.ws.Write(context.Background(), kind, message)
	c.room.written += len(message)
}

func (c *conn) writeJSON(message wire.ServerMessage) {
	if data, err := json.Marshal(message); err == nil {
		c.write(websocket.MessageText, data)
	}
}

func (c *conn) tell(state wire.RoomState) {
	if c.state != state {
		c.state = state
		c.writeJSON(wire.ServerMessage{Status: &wire.Status{State: state}})
	}
}

// close tells the client why and closes the socket. It does not wait, so it is
// safe under any lock. Only the first close or abort counts.
func (c *conn) close(reason *proto.Error) {
	if c.startClosing(reason.Code) {
		go func() { // serve waits for it
			defer close(c.closed)
			c.sayGoodbye(reason)
		}()
	}
}

// abort closes a socket that has already failed.
func (c *conn) abort(code proto.Code) {
	if c.startClosing(code) {
		_ = c.ws.CloseNow()
		close(c.closed)
	}
}

func (c *conn) startClosing(code proto.Code) bool {
	if c.closing.Swap(true) {
		return false
	}
	if c.welcomed.Load() {
		c.gateway.metrics.closes.WithLabelValues(string(code)).Inc()
	} else if code != codeLost {
		c.gateway.metrics.refused(code)
	}
	c.gateway.Log.Debug("socket closed", "connection", c.id, "code", code)
	return true
}

// sayGoodbye may wait some seconds for the client's answer.
func (c *conn) sayGoodbye(reason *proto.Error) {
	if data, err := json.Marshal(wire.ServerMessage{Close: reason}); err == nil {
		_ = c.ws.Write(context.Background(), websocket.MessageText, data)
	}
	_ = c.ws.Close(websocket.StatusCode(wire.CloseCode(reason.Code)), string(reason.Code))
	_ = c.ws.CloseNow()
}
