package scenarios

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

// socket is a client that does only what the test says, so it can misbehave.
type socket struct {
	t       *testing.T
	ctx     context.Context
	conn    *websocket.Conn
	raw     net.Conn // beneath conn
	welcome *proto.Welcome
	schema  *codec.Schema
	decoder *codec.Decoder
	// mute leaves pings unanswered. Writing to a closed socket would reset it, and lose what is unread.
	mute bool

	tick           int
	keyframes      int
	bytes, largest int // of deltas
	reason         *proto.Error
	err            error // why reading has stopped
}

// open joins through the first gateway, and reads up to the first keyframe.
func (f *fleet) open(join proto.Join) *socket {
	f.t.Helper()
	s := f.dial(f.URLs()[0], join)
	s.until(func() bool { return s.keyframes > 0 })
	return s
}

func (f *fleet) dial(url string, join proto.Join) *socket {
	f.t.Helper()
	if join.Token == "" {
		join.Token = f.session()
	}
	s := &socket{t: f.t, ctx: f.patient()}
	var err error
	traced := httptrace.WithClientTrace(s.ctx, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) { s.raw = got.Conn }})
	s.conn, _, err = websocket.Dial(traced, url+"/v1/ws", &websocket.DialOptions{Subprotocols: []string{wire.Subprotocol}}) //nolint:bodyclose // Dial closes it
	must(f.t, err)
	f.t.Cleanup(func() { _ = s.conn.CloseNow() })
	s.conn.SetReadLimit(-1)
	message, err := json.Marshal(wire.ClientMessage{Join: &join})
	must(f.t, err)
	must(f.t, s.conn.Write(s.ctx, websocket.MessageText, message))
	return s
}

// send ignores errors: reading tells why the gateway has closed.
func (s *socket) send(message ...byte) { _ = s.conn.Write(s.ctx, websocket.MessageBinary, message) }

// input sends the recorder's input n under the given number.
func (s *socket) input(number uint32, n int) {
	record := s.schema.Input.NewRecord()
	s.schema.Input.Field("n").SetInt(record, int64(n))
	s.send(s.schema.AppendInput(nil, codec.Input{Number: number, Seen: float64(s.tick), Record: record})...)
}

// read handles one message, and reports whether there was one.
func (s *socket) read() bool {
	s.t.Helper()
	kind, message, err := s.conn.Read(s.ctx)
	switch {
	case err != nil:
		s.err = err
	case kind == websocket.MessageText:
		var m wire.ServerMessage
		must(s.t, json.Unmarshal(message, &m))
		if m.Welcome != nil {
			s.welcome = m.Welcome
			s.schema, err = codec.ParseSchema(m.Welcome.Schema)
			must(s.t, err)
			s.decoder = codec.NewDecoder(s.schema)
		}
		s.reason = m.Close
	case message[0] == wire.DownPing && !s.mute:
		s.send(wire.UpPong, message[1])
	case message[0] == wire.DownKeyframe || message[0] >= wire.DownDelta:
		header, err := s.decoder.Decode(message)
		must(s.t, err)
		s.tick = int(header.Tick)
		if header.Keyframe {
			s.keyframes++
		} else {
			s.bytes, s.largest = s.bytes+len(message), max(s.largest, len(message))
		}
	}
	return s.err == nil
}

// until reads until done, before which the socket must not close.
func (s *socket) until(done func() bool) {
	s.t.Helper()
	for !done() {
		if !s.read() {
			s.t.Fatalf("the socket closed: %v, %v", s.reason, s.err)
		}
	}
}

// closes reads to the end, which must be a close with the given code.
func (s *socket) closes(code proto.Code) {
	s.t.Helper()
	for s.read() {
	}
	if s.reason == nil || s.reason.Code != code {
		s.t.Fatalf("the socket ended with %v and %v, want %s", s.reason, s.err, code)
	}
}
