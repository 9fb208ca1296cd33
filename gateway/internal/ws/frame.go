package ws

import (
	"encoding/binary"
	"math"

	"github.com/roomtide/roomtide/internal/wire"
)

// A frame is a byte that says what it is, the payload's length, a client's four-byte
// mask, and the payload (RFC 6455, section 5.2). Without compression, a frame that holds
// a whole message depends on nothing in its connection, so it needs no library.
const (
	wholeText, wholeBinary, closeFrame = 0x81, 0x82, 0x88 // the first byte
	masked, length16, length64         = 0x80, 126, 127   // the second byte
	maxHeader                          = 10

	// maxUnframed leaves a flood to its sender's own goroutine, where it holds up nobody else.
	maxUnframed = 32
)

// appendHeader appends what precedes a whole message from a server.
func appendHeader(dst []byte, size int, text bool) []byte {
	first := byte(wholeBinary)
	if text {
		first = wholeText
	}
	switch {
	case size < length16:
		return append(dst, first, byte(size))
	case size <= math.MaxUint16:
		return binary.BigEndian.AppendUint16(append(dst, first, length16), uint16(size))
	}
	return binary.BigEndian.AppendUint64(append(dst, first, length64), uint64(size))
}

// measure returns where the payload of data's first frame starts and ends. The end
// is zero unless that frame is a whole binary message, masked and within the limit.
func measure(data []byte) (start, end int) {
	if len(data) < 6 || data[0] != wholeBinary || data[1] < masked || data[1] > masked+length16 {
		return 0, 0
	}
	start, size := 6, int(data[1]-masked)
	if size == length16 {
		start, size = 8, int(binary.BigEndian.Uint16(data[2:]))
	}
	if size > wire.MaxClientMessage || start+size > len(data) {
		return 0, 0
	}
	return start, start + size
}

// unframe unmasks each message in data, in place, and hands it on. It touches nothing and
// reports false unless data is a few frames that measure accepts, as nearly all reads are.
func unframe(data []byte, handle func(message []byte)) bool {
	for rest, frames := data, 0; len(rest) > 0; frames++ {
		_, end := measure(rest)
		if end == 0 || frames == maxUnframed {
			return false
		}
		rest = rest[end:]
	}
	for len(data) > 0 {
		start, end := measure(data)
		mask, message := data[start-4:start], data[start:end]
		for i := range message {
			message[i] ^= mask[i%4]
		}
		handle(message)
		data = data[end:]
	}
	return true
}
