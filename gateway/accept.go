package gateway

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// joinTimeout is how long a client has to send its join, and a worker to answer it.
const joinTimeout = 5 * time.Second

// upgrade accepts even the sockets that it then refuses, because a browser can
// read the reason for a close and not for a failed handshake.
func (g *gateway) upgrade(w http.ResponseWriter, r *http.Request) {
	if !originAllowed(r, g.flags.Origins) {
		g.metrics.refused(proto.CodeUnauthorized)
		refuseOrigin(w, r)
		return
	}
	c := &conn{
		gateway: g, id: g.lastID.Add(1), address: g.addresses.of(r),
		budget: *rate.NewLimiter(messageRate, messageBurst), closed: make(chan struct{}),
	}
	hijack := &hijacker{ResponseWriter: w, socket: &c.socket}
	ws, err := websocket.Accept(hijack, r, &websocket.AcceptOptions{
		Subprotocols:       []string{wire.Subprotocol},
		InsecureSkipVerify: true, // checked above
		OnPingReceived:     func(context.Context, []byte) bool { return c.spend(0, g.Clock.Now()) },
		OnPongReceived:     func(context.Context, []byte) { c.spend(0, g.Clock.Now()) },
	})
	if err != nil {
		return // Accept has answered
	}
	c.ws = ws
	if refusal := g.register(c); refusal != nil {
		g.metrics.refused(refusal.Code)
		// A refused client gets little time, so that refusals cannot pile up.
		_ = hijack.conn.SetDeadline(time.Now().Add(time.Second))
		c.sayGoodbye(refusal)
		return
	}
	// The join needs a deep stack, which returning frees along with the HTTP server's buffers.
	if c.join() {
		go c.serve() // waited for through g.sockets
	} else {
		c.finish()
	}
}

func (g *gateway) register(c *conn) *proto.Error {
	if c.ws.Subprotocol() != wire.Subprotocol {
		return wire.Errorf(proto.CodeBadRequest, "offer the WebSocket subprotocol %s", wire.Subprotocol)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.draining {
		return errDraining
	}
	if len(g.conns) >= g.flags.MaxConnections {
		return wire.Errorf(proto.CodeOverloaded, "this gateway has its %d connections", g.flags.MaxConnections)
	}
	if refusal := g.addresses.open(c.address); refusal != nil {
		return refusal
	}
	g.conns[c] = struct{}{}
	g.poller.setLoad(len(g.conns))
	g.sockets.Add(1)
	g.metrics.connections.Inc()
	return nil
}

func (g *gateway) unregister(c *conn) {
	g.mu.Lock()
	delete(g.conns, c)
	g.poller.setLoad(len(g.conns))
	g.mu.Unlock()
	g.addresses.release(c.address)
	g.metrics.connections.Dec()
	g.sockets.Done()
}

// join reads the first message and finds the client its place. It reports false
// if the socket is closing instead.
func (c *conn) join() bool {
	c.ws.SetReadLimit(wire.MaxJoinMessage)
	late := time.AfterFunc(joinTimeout, func() { c.close(wire.Errorf(proto.CodeTimeout, "no join within %v", joinTimeout)) })
	kind, data, err := c.ws.Read(context.Background())
	late.Stop()
	if err != nil {
		return false
	}
	c.ws.SetReadLimit(wire.MaxClientMessage)

	request, refusal := parseJoin(kind, data)
	if refusal == nil {
		refusal = c.takePlace(request)
	}
	if refusal != nil {
		c.close(refusal)
	}
	return refusal == nil
}

func parseJoin(kind websocket.MessageType, data []byte) (*proto.Join, *proto.Error) {
	var message wire.ClientMessage
	if kind != websocket.MessageText || json.Unmarshal(data, &message) != nil || message.Join == nil {
		return nil, wire.Errorf(proto.CodeBadRequest, `the first message must be text, like {"join":{"token":"…","game":"…"}}`)
	}
	switch message.Join.Role {
	case "":
		message.Join.Role = proto.RolePlayer
	case proto.RolePlayer, proto.RoleSpectator:
	default:
		return nil, wire.Errorf(proto.CodeBadRequest, "role must be player or spectator")
	}
	return message.Join, nil
}

func (c *conn) takePlace(join *proto.Join) *proto.Error {
	g := c.gateway
	who, refusal := g.identify(context.Background(), join.Token, join.Resume)
	if refusal != nil {
		return refusal
	}
	code, guesser, refusal := g.readCode(join.Code, c.address, who.Session)
	if refusal != nil {
		return refusal
	}
	c.identity = who.Profile
	place, refusal := c.admit(admission.Request{
		Guesser: guesser, Join: proto.Join{Game: join.Game, Room: join.Room, Code: code, Options: join.Options, Region: g.region(join.Region), Resume: join.Resume},
	}, join.Role)
	if refusal != nil {
		return refusal
	}
	c.placing.Lock()
	defer c.placing.Unlock()
	c.role, c.resuming, c.quick, c.resumeToken = join.Role, join.Resume, join.Room == "" && code == "", g.tokens.ResumeToken(who)
	c.enter(place)
	return nil
}
