package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	// dialTimeout bounds making a session and opening a socket.
	dialTimeout = 5 * time.Second
	// joinTimeout is how long a socket may be silent before its welcome, and deadAfter from then on.
	joinTimeout = 15 * time.Second
	deadAfter   = 2750 * time.Millisecond
	maxMessage  = 8 << 20
)

var errSilent = errors.New("the gateway fell silent")

// link is one socket. Reads and writes take no context, which would cost a timer
// each: a single watchdog drops the socket instead, and that ends both.
type link struct {
	conn     *websocket.Conn
	opened   time.Time
	deadline atomic.Int64 // since opened
	silent   atomic.Bool
	closed   atomic.Bool
	watchdog *time.Timer
	acks     acks

	// The reader's own:
	patience time.Duration
	message  bytes.Buffer
}

func dial(ctx context.Context, gateway Gateway) (*link, error) {
	conn, resp, err := websocket.Dial(ctx, gateway.resolve("/v1/ws"), &websocket.DialOptions{ //nolint:bodyclose // Dial closes it
		HTTPClient: gateway.HTTPClient, Subprotocols: []string{wire.Subprotocol},
	})
	if err != nil {
		if resp != nil && resp.Body != nil && resp.StatusCode != http.StatusSwitchingProtocols {
			return nil, gateway.refusal(resp)
		}
		return nil, err
	}
	conn.SetReadLimit(maxMessage)
	l := &link{conn: conn, opened: time.Now()}
	l.acks.send = l.send
	l.watchdog = time.AfterFunc(time.Hour, l.watch)
	l.allowSilence(joinTimeout)
	return l, nil
}

func (l *link) allowSilence(d time.Duration) {
	l.patience = d
	l.heard()
	l.watchdog.Reset(d)
}

func (l *link) heard() { l.deadline.Store(int64(time.Since(l.opened) + l.patience)) }

func (l *link) watch() {
	if left := time.Duration(l.deadline.Load()) - time.Since(l.opened); left <= 0 {
		l.silent.Store(true)
		l.drop()
	} else if !l.closed.Load() {
		l.watchdog.Reset(left)
	}
}

// receive returns the next message, which is valid until the following call. Each
// piece counts as a sign of life, so a large keyframe may take its time on a slow link.
func (l *link) receive() (websocket.MessageType, []byte, error) {
	kind, r, err := l.conn.Reader(context.Background())
	l.message.Reset()
	for err == nil {
		l.message.Grow(bytes.MinRead)
		piece := l.message.AvailableBuffer()
		var n int
		n, err = r.Read(piece[:min(cap(piece), 16<<10)])
		l.message.Write(piece[:n])
		l.heard()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is the socket's, not the message's
			return kind, l.message.Bytes(), nil
		}
	}
	return 0, nil, l.explain(err)
}

func (l *link) explain(err error) error {
	var closed websocket.CloseError
	switch {
	case l.silent.Load():
		return errSilent
	case errors.As(err, &closed) && closed.Code == websocket.StatusNormalClosure:
		return wire.Errorf(proto.CodeLeft, "the gateway closed the socket")
	case errors.As(err, &closed) && !wire.Retryable(int(closed.Code)):
		return wire.Errorf(proto.CodeBadRequest, "the gateway closed the socket with code %d %s", closed.Code, closed.Reason)
	}
	return fmt.Errorf("the connection was lost: %w", err)
}

// send ignores errors, as sendText does: the reader meets them too, after it has
// read what the gateway said last.
func (l *link) send(message []byte) {
	_ = l.conn.Write(context.Background(), websocket.MessageBinary, message)
}

func (l *link) sendText(message []byte) {
	_ = l.conn.Write(context.Background(), websocket.MessageText, message)
}

func (l *link) leave() { l.sendText([]byte(`{"leave":{}}`)) }

func (l *link) drop() { _ = l.conn.CloseNow() }

func (l *link) close() {
	l.closed.Store(true)
	l.watchdog.Stop()
	l.drop()
	l.acks.forget()
}
