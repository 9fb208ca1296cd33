package gateway

import (
	"encoding/json"
	"errors"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// What one client may send. A message counts once more for every bytesPerMessage.
const (
	messageRate     = 200
	messageBurst    = 600
	bytesPerMessage = 256
)

// conn is one client. A goroutine of its own reads it, or else the poller; whoever
// holds its room's lock writes.
//
// At thousands of clients, most of a message's cost is memory that has left the
// cache. So what each input and snapshot touches comes first, and by value.
type conn struct {
	gateway *gateway
	closing atomic.Bool // safe for any goroutine
	budget  rate.Limiter

	// placing is held to reach the conn's room from the conn, and to change it. It
	// is taken before a room's lock. These change only while the conn is in no room.
	placing sync.Mutex
	room    *room
	stream  *stream
	flusher *flusher
	role    proto.Role

	// Guarded by the room's lock.
	synced     bool          // has the snapshot that the next delta builds on
	leaving    time.Duration // when the player asked to leave
	relocation relocation
	recent     recentInputs
	own        stream // a player's
	flow       flow

	socket socket

	// Also guarded by the room's lock.
	entered  time.Duration // when the wait for the first welcome began
	state    wire.RoomState
	event    uint32 // a spectator's last event
	timeline string // of that event

	// These also change only while the conn is in no room.
	profile     wire.Profile // a player's, as its seat has it
	generation  uint64
	resuming    bool
	quick       bool   // any room would do
	resumeToken string // until it has been sent

	// Constant once the conn has joined.
	id       uint64
	address  netip.Addr
	ws       *websocket.Conn
	identity wire.Profile

	// Safe for any goroutine.
	welcomed atomic.Bool
	closed   chan struct{} // once the socket is closed after a goodbye
}

// receiver is a client for which the poller stands in as the reader.
type receiver interface {
	// receive handles a binary message without waiting.
	receive(message []byte, now time.Duration)
	// serve goes back to reading the socket.
	serve()
}

// serve handles messages until the poller takes over, or the socket ends.
func (c *conn) serve() {
	var kind websocket.MessageType
	var message []byte
	var err error
	for err == nil {
		if c.socket.park(c.gateway.poller, c) {
			return
		}
		if kind, message, err = readMessage(c.ws, message); err == nil {
			c.take(kind, message, c.gateway.Clock.Now())
		}
	}
	if c.left() {
		<-c.closed // the room still has to hear of it, even if the client has gone
	} else if errors.Is(err, websocket.ErrMessageTooBig) {
		c.abort(proto.CodeBadRequest)
	}
	c.placing.Lock()
	c.exit()
	c.placing.Unlock()
	c.finish()
}

func (c *conn) finish() {
	c.abort(codeLost)
	<-c.closed
	c.gateway.unregister(c)
}

func (c *conn) receive(message []byte, now time.Duration) {
	c.take(websocket.MessageBinary, message, now)
}

func (c *conn) take(kind websocket.MessageType, message []byte, now time.Duration) {
	if c.closing.Load() || !c.spend(len(message), now) {
		return
	}
	var refusal *proto.Error
	c.inPlace(func() { refusal = c.handle(kind, message, now) })
	if refusal != nil {
		c.close(refusal)
	}
}

// spend charges a message to the client, and closes the socket if it has sent too much.
func (c *conn) spend(bytes int, now time.Duration) bool {
	if c.budget.AllowN(time.Unix(0, int64(now)), 1+bytes/bytesPerMessage) {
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
	var first bool
	if first, c.flow.backlog = c.queue(kind, message); first {
		c.room.unflushed = append(c.room.unflushed, c)
	}
	c.room.written += len(message)
}

func (c *conn) queue(kind websocket.MessageType, message []byte) (first bool, backlog int) {
	g := c.gateway
	g.framing.Lock()
	defer g.framing.Unlock()
	return c.socket.queue(g.framer.frame(kind, message))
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
		go func() { // finish waits for it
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

// goodbyeTimeout outlasts the library's wait for a close frame, which does not cover
// a client that stops in the middle of another frame.
const goodbyeTimeout = 6 * time.Second

// sayGoodbye may wait some seconds for the client's answer.
func (c *conn) sayGoodbye(reason *proto.Error) {
	defer time.AfterFunc(goodbyeTimeout, func() { _ = c.socket.Close() }).Stop()
	if data, err := json.Marshal(wire.ServerMessage{Close: reason}); err == nil {
		c.queue(websocket.MessageText, data) // the close frame takes it along
	}
	_ = c.ws.Close(websocket.StatusCode(wire.CloseCode(reason.Code)), string(reason.Code))
	_ = c.ws.CloseNow()
}
