package probe

import (
	"context"
	"encoding/json"
	"net"
	"net/http/httptrace"
	"testing"

	"github.com/coder/websocket"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// Socket is a client that does only what the test says, so it can misbehave.
type Socket struct {
	Conn *websocket.Conn
	// Raw is the connection beneath Conn.
	Raw net.Conn
	// Mute leaves pings unanswered. Writing to a closed socket would reset it, and lose what is unread.
	Mute bool

	// What has been read so far. Bytes and Largest are of deltas.
	Welcome                         *proto.Welcome
	Tick, Keyframes, Bytes, Largest int
	Reason                          *proto.Error
	// Err is why reading has stopped.
	Err error

	t       testing.TB
	ctx     context.Context
	schema  *codec.Schema
	decoder *codec.Decoder
}

// Open joins through the first gateway, and reads up to the first keyframe.
func (c *Clients) Open(join proto.Join) *Socket {
	c.t.Helper()
	s := c.Dial(c.fleet.URLs()[0], join)
	s.Until(func() bool { return s.Keyframes > 0 })
	return s
}

// Dial opens a socket and sends a join, as a new guest unless that has a token.
func (c *Clients) Dial(url string, join proto.Join) *Socket {
	c.t.Helper()
	if join.Token == "" {
		join.Token = c.Session()
	}
	s := &Socket{t: c.t, ctx: c.Patient()}
	var err error
	traced := httptrace.WithClientTrace(s.ctx, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) { s.Raw = got.Conn }})
	s.Conn, _, err = websocket.Dial(traced, url+"/v1/ws", &websocket.DialOptions{HTTPClient: c.HTTP, Subprotocols: []string{wire.Subprotocol}}) //nolint:bodyclose // Dial closes it
	must(c.t, err)
	c.t.Cleanup(func() { _ = s.Conn.CloseNow() })
	s.Conn.SetReadLimit(-1)
	message, err := json.Marshal(wire.ClientMessage{Join: &join})
	must(c.t, err)
	must(c.t, s.Conn.Write(s.ctx, websocket.MessageText, message))
	return s
}

// Send ignores errors: reading tells why the gateway has closed.
func (s *Socket) Send(message ...byte) { _ = s.Conn.Write(s.ctx, websocket.MessageBinary, message) }

// Input sends the recorder's input n under the given number.
func (s *Socket) Input(number uint32, n int) {
	record := s.schema.Input.NewRecord()
	s.schema.Input.Field("n").SetInt(record, int64(n))
	s.Send(s.schema.AppendInput(nil, codec.Input{Number: number, Seen: float64(s.Tick), Record: record})...)
}

// Read handles one message, and reports whether there was one.
func (s *Socket) Read() bool {
	s.t.Helper()
	kind, message, err := s.Conn.Read(s.ctx)
	switch {
	case err != nil:
		s.Err = err
	case kind == websocket.MessageText:
		var m wire.ServerMessage
		must(s.t, json.Unmarshal(message, &m))
		if m.Welcome != nil {
			s.Welcome = m.Welcome
			s.schema, err = codec.ParseSchema(m.Welcome.Schema)
			must(s.t, err)
			s.decoder = codec.NewDecoder(s.schema)
		}
		s.Reason = m.Close
	case message[0] == wire.DownPing && !s.Mute:
		s.Send(wire.UpPong, message[1])
	case message[0] == wire.DownKeyframe || message[0] >= wire.DownDelta:
		header, err := s.decoder.Decode(message)
		must(s.t, err)
		s.Tick = int(header.Tick)
		if header.Keyframe {
			s.Keyframes++
		} else {
			s.Bytes, s.Largest = s.Bytes+len(message), max(s.Largest, len(message))
		}
	}
	return s.Err == nil
}

// Until reads until done, before which the socket must not close.
func (s *Socket) Until(done func() bool) {
	s.t.Helper()
	for !done() {
		if !s.Read() {
			s.t.Fatalf("the socket closed: %v, %v", s.Reason, s.Err)
		}
	}
}

// Closes reads to the end, which must be a close with the given code.
func (s *Socket) Closes(code proto.Code) {
	s.t.Helper()
	for s.Read() {
	}
	if s.Reason == nil || s.Reason.Code != code {
		s.t.Fatalf("the socket ended with %v and %v, want %s", s.Reason, s.Err, code)
	}
}
