package client

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// fake is a gateway that the test scripts. It speaks over in-memory pipes, so it
// works on the stepped clock of testing/synctest.
type fake struct {
	t       testing.TB
	schema  *codec.Schema
	conns   chan net.Conn
	sockets chan *socket
	closed  chan struct{}
	once    sync.Once
}

// socket is the gateway's end of a connection on which a join has arrived.
type socket struct {
	*fake
	conn     *websocket.Conn
	host     string
	at       time.Time
	join     proto.Join
	received chan []byte
	encoder  *codec.Encoder
	view     *codec.View
	frame    *codec.Frame
}

func newFake(t testing.TB) *fake {
	n := []codec.Field{{Name: "n", Kind: codec.KindInt, Max: 1 << 20}}
	f := &fake{t: t, conns: make(chan net.Conn), sockets: make(chan *socket, 64), closed: make(chan struct{}), schema: &codec.Schema{
		Tables:   []codec.Table{{Cap: 4, Layout: codec.Layout{Name: "dots", Fields: []codec.Field{{Name: "x", Kind: codec.KindLinear, Max: 4096, Step: 0.5}}}}},
		Input:    codec.Layout{Fields: n},
		Commands: []codec.Layout{{Name: "say", Fields: n}, {Name: "buy", Fields: n, Request: true}},
		Events: []codec.Layout{{Name: "said", Fields: n}, {Name: "buy", Request: true, Fields: []codec.Field{
			{Name: "request", Kind: codec.KindID}, {Name: "refused", Kind: codec.KindBool}, {Name: "reason", Kind: codec.KindString, Cap: 256},
			{Name: "answer", Kind: codec.KindStruct, Fields: []codec.Field{{Name: "ids", Kind: codec.KindSlice, Cap: 2, Elem: &codec.Field{Kind: codec.KindInt64}}}},
		}}},
	}}
	must(t, f.schema.Compile())
	server := &http.Server{Handler: f}
	go func() { _ = server.Serve(f) }()
	t.Cleanup(func() { server.Close() })
	return f
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fake) Addr() net.Addr { return &net.TCPAddr{} }
func (f *fake) Close() error   { f.once.Do(func() { close(f.closed) }); return nil }

func (f *fake) Accept() (net.Conn, error) {
	select {
	case conn := <-f.conns:
		return conn, nil
	case <-f.closed:
		return nil, net.ErrClosed
	}
}

func (f *fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Host == "stranger":
		http.NotFound(w, r)
	case r.URL.Path == "/v1/sessions":
		_ = json.NewEncoder(w).Encode(proto.Session{Token: "token"})
	default:
		conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{wire.Subprotocol}})
		if err != nil {
			return
		}
		defer func() { _ = conn.CloseNow() }()
		s := &socket{fake: f, conn: conn, host: r.Host, at: time.Now(), received: make(chan []byte, 4096)}
		defer close(s.received)
		for {
			_, message, err := conn.Read(context.Background())
			var m wire.ClientMessage
			switch {
			case err != nil:
				return
			case json.Unmarshal(message, &m) == nil && m.Join != nil:
				s.join = *m.Join
				f.sockets <- s
			default:
				s.received <- message
			}
		}
	}
}

// config completes c so that it reaches the fake under any host name.
func (f *fake) config(c Config) Config {
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		f.conns <- far
		return near, nil
	}}
	f.t.Cleanup(transport.CloseIdleConnections)
	c.HTTPClient, c.Game = &http.Client{Transport: transport}, "dots"
	if c.URLs == nil {
		c.URLs = []string{"http://a"}
	}
	return c
}

// join runs a client up to its first welcome.
func (f *fake) join(c Config) (*Room, *socket) {
	welcomed := make(chan *socket)
	go func() { welcomed <- (<-f.sockets).welcome(proto.Welcome{}) }()
	room, err := Join(context.Background(), f.config(c))
	must(f.t, err)
	f.t.Cleanup(room.Close)
	return room, <-welcomed
}

func (s *socket) text(m wire.ServerMessage) {
	message, _ := json.Marshal(m)
	_ = s.conn.Write(context.Background(), websocket.MessageText, message)
}

func (s *socket) send(message ...byte) {
	_ = s.conn.Write(context.Background(), websocket.MessageBinary, message)
}

func (s *socket) welcome(w proto.Welcome) *socket {
	w.Room, w.Game, w.Player = "r", "dots", 1
	w.Schema, _ = json.Marshal(s.schema)
	s.encoder, s.frame = codec.NewEncoder(s.schema), s.schema.NewFrame()
	s.view = s.encoder.NewView(1)
	s.text(wire.ServerMessage{Welcome: &w})
	return s
}

func (s *socket) refuse(code proto.Code) {
	s.text(wire.ServerMessage{Close: wire.Errorf(code, "no")})
	_ = s.conn.Close(websocket.StatusCode(wire.CloseCode(code)), "")
}

// snapshot returns the next snapshot, in which one dot stands at x = tick.
func (s *socket) snapshot() []byte {
	s.frame.Tick++
	s.frame.Tables[0].Reset()
	s.schema.Tables[0].Fields[0].SetFloat(s.frame.Tables[0].Add(proto.Row{ID: 1, Owner: 1}), float64(s.frame.Tick))
	must(s.t, s.encoder.Advance(s.frame, 1))
	s.view.ShowAll(0)
	s.view.Wake()
	message, _ := s.view.Append(nil)
	return message
}

// event sends an event whose field holds its number.
func (s *socket) event(number uint32) {
	record := s.schema.Events[0].NewRecord()
	s.schema.Events[0].Fields[0].SetInt(record, int64(number))
	s.send(codec.AppendEvent(nil, number, s.schema.AppendEventBody(nil, codec.Event{Record: record}))...)
}
