package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	tagBits          = 24
	maxTag           = 1<<tagBits - 1
	maxMessageHeader = 15 // type, number, tag, tick and fraction
	maxEventBytes    = 16 << 10
)

// ErrStale says that an input, command or event was coded for a layout that this
// schema lacks, as happens around a deploy. It is nobody's fault: the message's
// number is valid, and the rest is to be ignored.
var ErrStale = errors.New("the message was coded for another schema")

// Input is what a player did during one tick.
type Input struct {
	Number uint32
	// Seen is the tick that was on the player's screen, to 1/256 of a tick.
	Seen   float64
	Record Record
}

// AppendInput appends an UpInput message.
func (s *Schema) AppendInput(dst []byte, in Input) []byte {
	dst = appendTag(appendNumber(dst, wire.UpInput, in.Number), s.Input.Tag)
	seen := uint64(min(max(math.Floor(float64(finite(in.Seen)*256)+0.5), 0), 1<<40-1))
	dst = append(binary.AppendUvarint(dst, seen>>8), byte(seen))
	return s.Input.AppendRecord(dst, in.Record)
}

// DecodeInput reads an UpInput message into in, reusing the memory of its Record.
func (s *Schema) DecodeInput(message []byte, in *Input) error {
	r := reader{bytes: message}
	in.Number = r.number(wire.UpInput)
	if tag := r.get(tagBits); r.err == nil && tag != s.Input.Tag {
		return ErrStale
	}
	tick := r.uvarint()
	in.Seen = float64(tick) + float64(r.get(8))/256
	if r.err == nil {
		in.Record, r.err = s.Input.ReadRecord(r.bytes, in.Record)
	}
	return r.error("input")
}

// Command is a reliable message from a player.
type Command struct {
	Number uint32
	// Type is an index into the schema's Commands.
	Type   int
	Record Record
}

// AppendCommand appends an UpCommand message.
func (s *Schema) AppendCommand(dst []byte, c Command) []byte {
	l := &s.Commands[c.Type]
	return l.AppendRecord(appendTag(appendNumber(dst, wire.UpCommand, c.Number), l.Tag), c.Record)
}

// DecodeCommand reads an UpCommand message into cmd, reusing the memory of its Record.
func (s *Schema) DecodeCommand(message []byte, cmd *Command) error {
	r := reader{bytes: message}
	cmd.Number = r.number(wire.UpCommand)
	cmd.Type = r.layout(s.Commands)
	if r.err == nil {
		cmd.Record, r.err = s.Commands[cmd.Type].ReadRecord(r.bytes, cmd.Record)
	}
	return r.error("command")
}

// Event is a reliable message from a room.
type Event struct {
	Number uint32
	// Type is an index into the schema's Events.
	Type int
	// Tick is when it happened, so that a client can show it in step with the picture.
	Tick   proto.Tick
	Record Record
}

// AppendEventBody appends all of an event but its number, which differs from
// viewer to viewer. A body may be kept across a change of schema.
func (s *Schema) AppendEventBody(dst []byte, e Event) []byte {
	l := &s.Events[e.Type]
	return l.AppendRecord(binary.AppendUvarint(appendTag(dst, l.Tag), uint64(e.Tick)), e.Record)
}

// AppendEvent appends a DownEvent message with a body from AppendEventBody.
func AppendEvent(dst []byte, number uint32, body []byte) []byte {
	return append(appendNumber(dst, wire.DownEvent, number), body...)
}

// DecodeEvent reads a DownEvent message into e, reusing the memory of its Record.
func (s *Schema) DecodeEvent(message []byte, e *Event) error {
	r := reader{bytes: message}
	e.Number = r.number(wire.DownEvent)
	e.Type = r.layout(s.Events)
	e.Tick = proto.Tick(r.uvarint())
	if r.err == nil {
		e.Record, r.err = s.Events[e.Type].ReadRecord(r.bytes, e.Record)
	}
	return r.error("event")
}

// MessageNumber returns the number that follows the first byte of an input, a
// command, an event or an acknowledgement. It needs no schema.
func MessageNumber(message []byte) (uint32, error) {
	r := reader{bytes: message}
	r.get(8)
	number := r.uvarint()
	return number, r.error("message number")
}

func appendNumber(dst []byte, kind byte, number uint32) []byte {
	return binary.AppendUvarint(append(dst, kind), uint64(number))
}

func appendTag(dst []byte, tag uint32) []byte {
	return append(dst, byte(tag>>16), byte(tag>>8), byte(tag))
}

var errType = errors.New("the first byte names another type of message")

func (r *reader) error(what string) error {
	if r.err == nil {
		return nil
	}
	return fmt.Errorf("decode %s: %w", what, r.err)
}

// uvarint must start at a whole byte, as all of a message's header does.
func (r *reader) uvarint() uint32 {
	v, n := binary.Uvarint(r.bytes)
	switch {
	case n == 0:
		r.fail(errTruncated)
	case n < 0 || n > binary.MaxVarintLen32 || v > math.MaxUint32:
		r.fail(errRange)
	default:
		r.bytes = r.bytes[n:]
		return uint32(v)
	}
	return 0
}

func (r *reader) number(kind byte) uint32 {
	if r.get(8) != uint32(kind) {
		r.fail(errType)
	}
	return r.uvarint()
}

func (r *reader) layout(list []Layout) int {
	tag := r.get(tagBits)
	for i := range list {
		if list[i].Tag == tag {
			return i
		}
	}
	r.fail(ErrStale)
	return 0
}
