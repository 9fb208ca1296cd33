package gateway

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/coder/websocket"

	"github.com/roomtide/roomtide/internal/wire"
)

func testFramer(t testing.TB) *framer {
	f, err := newFramer()
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// clientFrame is a masked frame whose first byte is given.
func clientFrame(first byte, message []byte) []byte {
	frame := []byte{first, 0x80 | byte(min(len(message), 126))}
	if len(message) >= 126 {
		frame = binary.BigEndian.AppendUint16(frame, uint16(len(message)))
	}
	mask := []byte{1, 2, 3, 4}
	frame = append(frame, mask...)
	for i, b := range message {
		frame = append(frame, b^mask[i%4])
	}
	return frame
}

func TestAFrameIsReusedOnlyForTheSameMessage(t *testing.T) {
	f, message := testFramer(t), []byte("abc")
	for _, step := range []struct {
		kind          websocket.MessageType
		message, want string
	}{
		{websocket.MessageBinary, "abc", "\x82\x03abc"},
		{websocket.MessageBinary, "abc", "\x82\x03abc"},
		{websocket.MessageBinary, "abd", "\x82\x03abd"},
		{websocket.MessageText, "abd", "\x81\x03abd"},
		{websocket.MessageText, "bd", "\x81\x02bd"},
		{websocket.MessageText, "\x02bd", "\x81\x03\x02bd"},
	} {
		message = append(message[:0], step.message...) // callers reuse their memory
		if got := f.frame(step.kind, message); string(got) != step.want {
			t.Errorf("%q was framed as %q", message, got)
		}
	}
}

func TestAFloodIsLeftToItsSendersGoroutine(t *testing.T) {
	if testFramer(t).unframe(bytes.Repeat(clientFrame(0x82, []byte("ab")), 2000), func([]byte) { t.Fatal("a message was handed on") }) {
		t.Fatal("the flood was taken")
	}
}

// What the poller accepts must be what a client's own connection would have read.
func FuzzUnframe(f *testing.F) {
	input := clientFrame(0x82, []byte("input"))
	for _, seed := range [][]byte{
		input, slices.Concat(input, clientFrame(0x82, nil), clientFrame(0x82, make([]byte, wire.MaxClientMessage))),
		input[:len(input)-1], slices.Concat(input, input[:1]), clientFrame(0x82, make([]byte, wire.MaxClientMessage+1)),
		clientFrame(0x81, []byte("text")), clientFrame(0x02, []byte("part")), clientFrame(0x89, nil), clientFrame(0xc2, []byte("deflated")),
		[]byte("\x82\x05plain"), []byte("\x82\xfe\x00\x01\x00\x00\x00\x00a"), []byte("\x82\xff\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00a"),
	} {
		f.Add(seed)
	}
	shared := testFramer(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		var got [][]byte
		if !shared.unframe(data, func(message []byte) { got = append(got, slices.Clone(message)) }) {
			if got != nil || bytes.Equal(data, input) {
				t.Fatalf("%x was refused after %d messages", data, len(got))
			}
			return
		}
		own := testFramer(t)
		own.ws.SetReadLimit(wire.MaxClientMessage)
		own.pipe.in.Reset(slices.Concat(data, input))
		for i, message := range append(got, []byte("input")) {
			if kind, want, err := own.ws.Read(context.Background()); err != nil || kind != websocket.MessageBinary || !bytes.Equal(message, want) {
				t.Fatalf("message %d of %x is %x, and should be %x: %v", i, data, message, want, err)
			}
		}
	})
}
