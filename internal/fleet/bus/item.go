package bus

import (
	"encoding/binary"
	"errors"

	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// Kind says what an item means. A receiver skips kinds that it does not know,
// so a release may add one; it may never change one.
type Kind uint8

// kindRoom sets the room of the items that follow it in a batch.
const kindRoom Kind = 0

// From a worker to one gateway. The first four carry a client's message.
const (
	Delta     = Kind(wire.Delta)
	Keyframe  = Kind(wire.Keyframe)
	Event     = Kind(wire.Event)
	Notice    = Kind(wire.Notice)
	KeepAlive = Kind(16) // the stream is alive, and Number is its last snapshot
	Welcome   = Kind(17) // Data is a proto.Welcome; the stream starts again
	Closed    = Kind(18) // Data is a proto.Error; the stream is over
)

// To all gateways.
const (
	Moved   = Kind(32) // Data is the id of the worker that now runs the room
	Waiting = Kind(33) // the room is saved and has no worker
	Ended   = Kind(34) // Data is a proto.Error; also tells a worker that its room was ended
	Banned  = Kind(35) // Data is a session id; there is no room
	Changed = Kind(36) // Data is sessions, with commas, whose tickets or parties changed; there is no room
)

// To a worker.
const (
	Host      = Kind(64) // Redis may have assigned the room to this worker
	Attach    = Kind(65) // Data is an Attachment
	Detach    = Kind(66)
	Leave     = Kind(67) // Data is a Departure
	Client    = Kind(68) // Data is a client's message
	Resync    = Kind(69)
	RoundTrip = Kind(70) // Number is microseconds
	Deposed   = Kind(71) // the item's fence is above the receiver's
	Alive     = Kind(72) // the gateway still has viewers here; there is no room
	Audience  = Kind(73) // Number is how many spectators share the stream
)

// Attachment asks a worker to start a stream, or to start it again.
type Attachment struct {
	// Player is nil for the stream that a gateway's spectators share.
	Player *wire.Profile `json:"player,omitempty"`
	// Generation orders the connections to one seat: the highest wins.
	Generation uint64 `json:"generation,omitempty"`
	// Fresh means that Redis just granted the seat, so the player may be new to the room.
	Fresh bool `json:"fresh,omitempty"`
	// Timeline and Event are how far the spectators' events have been received.
	Timeline string `json:"timeline,omitempty"`
	Event    uint32 `json:"event,omitempty"`
}

// Departure gives up a seat, unless a connection newer than Generation holds it.
type Departure struct {
	Session    string       `json:"session"`
	Generation uint64       `json:"generation"`
	Reason     *proto.Error `json:"reason"`
}

// Room is a room's id with the owner that the sender believes in, which is zero for
// items that any owner may have.
type Room struct {
	ID string
	ident.Fence
}

// Item is one element of a batch. On the wire it is the kind as a byte; Stream,
// Number and the length of Data as uvarints; and Data.
type Item struct {
	Kind Kind
	// Stream is the gateway's number for a player's connection or for a room's spectators.
	Stream uint64
	Number uint64
	Data   []byte
}

func (item Item) appendHeader(dst []byte, size int) []byte {
	dst = append(dst, byte(item.Kind))
	dst = binary.AppendUvarint(dst, item.Stream)
	dst = binary.AppendUvarint(dst, item.Number)
	return binary.AppendUvarint(dst, uint64(size))
}

func (item Item) appendTo(dst []byte) []byte {
	return append(item.appendHeader(dst, len(item.Data)), item.Data...)
}

func (r Room) appendTo(dst []byte) []byte {
	header := Item{Kind: kindRoom, Stream: uint64(r.Nonce), Number: r.Epoch}
	return append(header.appendHeader(dst, len(r.ID)), r.ID...)
}

var errTruncated = errors.New("truncated item")

// Batch reads the items of one message. It and all that it returns are valid
// only during the handler's call.
type Batch struct {
	// From is the sender.
	From Peer
	// RoomID and Fence belong to the item that Next last returned.
	RoomID []byte
	Fence  ident.Fence

	rest []byte
	err  error
}

// Next returns the next item, or false at the end of the batch or of its readable part.
func (b *Batch) Next() (Item, bool) {
	for len(b.rest) > 0 {
		item := Item{Kind: Kind(b.rest[0])}
		rest := b.rest[1:]
		var fields [3]uint64
		for i := range fields {
			value, n := binary.Uvarint(rest)
			if n <= 0 {
				return b.fail()
			}
			fields[i], rest = value, rest[n:]
		}
		if fields[2] > uint64(len(rest)) {
			return b.fail()
		}
		item.Stream, item.Number, item.Data, b.rest = fields[0], fields[1], rest[:fields[2]], rest[fields[2]:]
		if item.Kind != kindRoom {
			return item, true
		}
		b.RoomID, b.Fence = item.Data, ident.Fence{Epoch: item.Number, Nonce: uint32(item.Stream)}
	}
	return Item{}, false
}

func (b *Batch) fail() (Item, bool) {
	b.rest, b.err = nil, errTruncated
	return Item{}, false
}
