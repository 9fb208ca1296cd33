package gateway

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/coder/websocket"

	"github.com/roomtide/roomtide/internal/wire"
)

// framer is a WebSocket connection that ends in memory, and that frames and
// unframes messages for all clients. Without compression a whole frame depends on
// nothing in its connection, and one connection stays in the processor's cache
// where thousands do not. Each client's own connection still has the handshake,
// control frames, fragments and everything malformed.
//
// It is not safe for concurrent use.
type framer struct {
	ws   *websocket.Conn
	pipe pipe

	kind    websocket.MessageType // of the frame in pipe.out
	size    int                   // of its message
	message []byte                // the last one read
}

const (
	// keptFrame is the largest frame whose memory a framer uses again.
	keptFrame = 1 << 20
	// maxUnframed leaves a flood to its sender's own goroutine, where it holds up nobody else.
	maxUnframed = 32
)

func newFramer() (*framer, error) {
	f := new(framer)
	var err error
	if f.ws, err = websocket.Accept(&f.pipe, handshake(), nil); err != nil {
		return nil, fmt.Errorf("create a framer: %w", err)
	}
	return f, nil
}

func handshake() *http.Request {
	return &http.Request{Method: http.MethodGet, ProtoMajor: 1, ProtoMinor: 1, Header: http.Header{
		"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="},
	}}
}

// frame returns a message's frame, which is valid until the next call. Spectators
// are sent the same message in turn, and it is framed once.
func (f *framer) frame(kind websocket.MessageType, message []byte) []byte {
	out := &f.pipe.out
	if kind != f.kind || len(message) != f.size || !bytes.HasSuffix(*out, message) {
		if *out = (*out)[:0]; cap(*out) > keptFrame {
			*out = nil
		}
		f.kind, f.size = kind, len(message)
		_ = f.ws.Write(context.Background(), kind, message) // the pipe cannot fail
	}
	return *out
}

// unframe hands on each message in data, which is valid during that call. It hands
// on none and reports false unless data is a few whole binary frames, masked and
// within the limit, as nearly all that clients send is.
func (f *framer) unframe(data []byte, handle func(message []byte)) bool {
	const finalBinary, masked, longer = 0x82, 0x80, 126
	messages := 0
	for rest := data; len(rest) > 0; messages++ {
		if messages == maxUnframed || len(rest) < 6 || rest[0] != finalBinary || rest[1] < masked || rest[1] > masked+longer {
			return false
		}
		header, size := 6, int(rest[1]-masked)
		if size == longer {
			header, size = 8, int(binary.BigEndian.Uint16(rest[2:]))
		}
		if size > wire.MaxClientMessage || header+size > len(rest) {
			return false
		}
		rest = rest[header+size:]
	}
	f.pipe.in.Reset(data)
	for range messages {
		_, f.message, _ = readMessage(f.ws, f.message) // checked above
		handle(f.message)
	}
	return true
}

// readMessage reads one message into the memory of buffer.
func readMessage(ws *websocket.Conn, buffer []byte) (websocket.MessageType, []byte, error) {
	kind, message, err := ws.Reader(context.Background())
	for buffer = buffer[:0]; err == nil; {
		if len(buffer) == cap(buffer) {
			buffer = append(buffer, 0)[:len(buffer)]
		}
		var n int
		n, err = message.Read(buffer[len(buffer):cap(buffer)])
		buffer = buffer[:len(buffer)+n]
	}
	if message != nil && err == io.EOF { //nolint:errorlint // a wrapped EOF is the socket's, not the message's
		err = nil
	}
	return kind, buffer, err
}

// pipe is a framer's connection, and the response to its handshake.
type pipe struct {
	in  bytes.Reader
	out []byte
}

func (p *pipe) Read(b []byte) (int, error) { return p.in.Read(b) }
func (p *pipe) Close() error               { return nil }
func (p *pipe) Header() http.Header        { return http.Header{} }
func (p *pipe) WriteHeader(int)            {}

func (p *pipe) Write(b []byte) (int, error) {
	p.out = append(p.out, b...)
	return len(b), nil
}

func (p *pipe) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return stripped{ReadWriteCloser: p}, bufio.NewReadWriter(bufio.NewReader(p), bufio.NewWriter(p)), nil
}
