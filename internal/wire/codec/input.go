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
	maxTag           = 1<<24 - 1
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
	c := cursor{rest: message}
	in.Number = c.number(wire.UpInput)
	if tag := c.tag(); c.err == nil && tag != s.Input.Tag {
		return ErrStale
	}
	tick := c.uvarint()
	in.Seen = float64(tick) + float64(c.byte())/256
	if c.err == nil {
		in.Record, c.err = s.Input.ReadRecord(c.rest, in.Record)
	}
	return c.error("input")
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
	c := cursor{rest: message}
	cmd.Number = c.number(wire.UpCommand)
	cmd.Type = c.layout(s.Commands)
	if c.err == nil {
		cmd.Record, c.err = s.Commands[cmd.Type].ReadRecord(c.rest, cmd.Record)
	}
	return c.error("command")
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
	c := cursor{rest: message}
	e.Number = c.number(wire.DownEvent)
	e.Type = c.layout(s.Events)
	e.Tick = proto.Tick(c.uvarint())
	if c.err == nil {
		e.Record, c.err = s.Events[e.Type].ReadRecord(c.rest, e.Record)
	}
	return c.error("event")
}

// MessageNumber returns the number that follows the first byte of an input, a
// command, an event or an acknowledgement. It needs no schema.
func MessageNumber(message []byte) (uint32, error) {
	c := cursor{rest: message}
	c.byte()
	number := c.uvarint()
	return number, c.error("message number")
}

func appendNumber(dst []byte, kind byte, number uint32) []byte {
	return binary.AppendUvarint(append(dst, kind), uint64(number))
}

func appendTag(dst []byte, tag uint32) []byte {
	return append(dst, byte(tag>>16), byte(tag>>8), byte(tag))
}

// cursor reads the whole bytes that start a message. After an error it reads zeros.
type cursor struct {
	rest []byte
	err  error
}

var errType = errors.New("the first byte names another type of message")

func (c *cursor) fail(err error) {
	if c.err == nil {
		*c = cursor{err: err}
	}
}

func (c *cursor) error(what string) error {
	if c.err == nil {
		return nil
	}
	return fmt.Errorf("decode %s: %w", what, c.err)
}

func (c *cursor) byte() byte {
	if len(c.rest) == 0 {
		c.fail(errTruncated)
		return 0
	}
	b := c.rest[0]
	c.rest = c.rest[1:]
	return b
}

func (c *cursor) uvarint() uint32 {
	v, n := binary.Uvarint(c.rest)
	switch {
	case n == 0:
		c.fail(errTruncated)
	case n < 0 || n > binary.MaxVarintLen32 || v > math.MaxUint32:
		c.fail(errRange)
	default:
		c.rest = c.rest[n:]
		return uint32(v)
	}
	return 0
}

func (c *cursor) number(kind byte) uint32 {
	if c.byte() != kind {
		c.fail(errType)
	}
	return c.uvarint()
}

func (c *cursor) tag() uint32 { return uint32(c.byte())<<16 | uint32(c.byte())<<8 | uint32(c.byte()) }

func (c *cursor) layout(list []Layout) int {
	tag := c.tag()
	for i := range list {
		if list[i].Tag == tag {
			return i
		}
	}
	c.fail(ErrStale)
	return 0
}
