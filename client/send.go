package client

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

const (
	// inputLife is how long an input is worth sending again; keptInputs covers it at 128 Hz.
	inputLife  = 250 * time.Millisecond
	keptInputs = 32
	// maxCommands may wait for their acknowledgement, and the oldest commandWindow of
	// them are on the wire. Large ones and resends keep to narrowWindow, and so stay far
	// below the gateway's rate limit, which counts a large message as several.
	maxCommands   = 1024
	commandWindow = 64
	narrowWindow  = 16
	largeCommand  = 250 // bytes
	resendAfter   = 500 * time.Millisecond
)

// Input sends one tick's input, which fill writes into zeroed fields. Call it
// once per tick. An input that cannot be delivered within 250 ms is lost, and a
// spectator's is ignored. fill must not call the Room's methods.
func (r *Room) Input(fill func(Fields)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	o := &r.outbox
	if r.watching() || r.leaving {
		return
	}
	o.record = append(o.record[:0], o.zero...)
	fill(bind(&o.schema.Input, o.record))
	o.lastInput++
	kept := &o.inputs[o.lastInput%keptInputs]
	kept.number, kept.at = o.lastInput, time.Now()
	kept.message = o.schema.AppendInput(kept.message[:0], codec.Input{Number: o.lastInput, Seen: float64(o.seen), Record: o.record})
	if r.link != nil {
		r.link.send(kept.message)
	}
}

// Send queues a command, which fill writes into zeroed fields. Commands reach the
// game once and in order, also across reconnections. Send fails when 1,024 are
// waiting. fill may be nil, and must not call the Room's methods.
//
// A spectator can send only the commands that the game opens to spectators, and only while
// connected. Those reach the game at most once, and Config.OnUndelivered hears of any that may not have.
func (r *Room) Send(command string, fill func(Fields)) error { return r.queue(command, fill, nil) }

// queue is Send, for a request if asked is not nil.
func (r *Room) queue(command string, fill func(Fields), asked *request) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	o := &r.outbox
	kind := commandKind(o.schema, command)
	switch {
	case r.status.State == Closed || r.leaving:
		return ErrClosed
	case r.watching():
		if asked != nil {
			return errors.New("a spectator cannot send requests")
		}
		return r.speak(command, fill)
	case r.becoming != nil:
		return errors.New("a player who is stepping out cannot send commands")
	case kind < 0:
		return fmt.Errorf("%s has no command %q", r.welcome.Game, command)
	case asked != nil && !o.schema.Commands[kind].Request:
		return fmt.Errorf("the command %q of %s has no answer: use Send", command, r.welcome.Game)
	case len(o.commands) >= maxCommands:
		return fmt.Errorf("%d commands are waiting for the room", maxCommands)
	}
	layout := &o.schema.Commands[kind]
	record := layout.NewRecord()
	if fill != nil {
		fill(bind(layout, record))
	}
	o.commands = append(o.commands, commandBody(o.schema, kind, record))
	if asked != nil {
		asked.number = o.acknowledged + uint32(len(o.commands))
		r.requests = append(r.requests, asked)
	}
	o.sendCommands(r.link)
	return nil
}

func commandKind(schema *codec.Schema, name string) int {
	return slices.IndexFunc(schema.Commands, func(l codec.Layout) bool { return l.Name == name })
}

// commandBody is a command without its type byte and its number, which a welcome may change.
func commandBody(schema *codec.Schema, kind int, record codec.Record) []byte {
	const header = 2
	return schema.AppendCommand(nil, codec.Command{Type: kind, Record: record})[header:]
}

// outbox is what a player has sent and the room has not yet acknowledged.
type outbox struct {
	schema       *codec.Schema
	zero, record codec.Record
	seen         proto.Tick
	leaveSent    bool

	lastInput, applied uint32
	inputs             [keptInputs]keptInput

	acknowledged uint32    // commands[0] has the next number
	commands     [][]byte  // bodies
	inFlight     int       // how many of them have been sent
	waitingSince time.Time // for an acknowledgement of those
	overdue      bool      // that wait has run out since the last one
}

type keptInput struct {
	number  uint32
	at      time.Time
	message []byte
}

func (o *outbox) restart(w *proto.Welcome, schema *codec.Schema, sameSeat bool) {
	if !sameSeat {
		*o = outbox{}
	}
	if o.schema != schema {
		o.recode(schema)
	}
	o.schema, o.zero = schema, schema.Input.NewRecord()
	o.lastInput, o.applied = max(o.lastInput, w.Input), w.Input
	o.acknowledgeCommands(w.Command)
	o.acknowledged = w.Command
}

// recode follows a deploy that changes the commands' types. One that the game no longer has stays as it is, and the room skips it.
func (o *outbox) recode(schema *codec.Schema) {
	for i, body := range o.commands {
		var old codec.Command
		if o.schema.DecodeCommand(append([]byte{wire.UpCommand, 0}, body...), &old) != nil {
			continue
		}
		layout := &o.schema.Commands[old.Type]
		if kind := commandKind(schema, layout.Name); kind >= 0 {
			record := schema.Commands[kind].NewRecord()
			codec.Bind(&schema.Commands[kind], record).Take(codec.Bind(layout, old.Record))
			o.commands[i] = commandBody(schema, kind, record)
		}
	}
}

func (o *outbox) resendInputs(l *link) {
	for i := range uint32(keptInputs) {
		if kept := &o.inputs[(o.lastInput+1+i)%keptInputs]; kept.number > o.applied && time.Since(kept.at) < inputLife {
			l.send(kept.message)
		}
	}
}

func (o *outbox) acknowledgeCommands(number uint32) {
	if number <= o.acknowledged {
		return
	}
	n := min(int(number-o.acknowledged), len(o.commands))
	o.commands, o.inFlight = slices.Delete(o.commands, 0, n), max(o.inFlight-n, 0)
	o.acknowledged, o.waitingSince = number, time.Now()
	o.overdue = false
}

// sendCommands sends those in the window that have not been sent, if l is not nil.
func (o *outbox) sendCommands(l *link) {
	for ; l != nil && o.inFlight < len(o.commands) && o.inFlight < o.window(o.commands[o.inFlight]); o.inFlight++ {
		if o.inFlight == 0 {
			o.waitingSince = time.Now()
		}
		number := uint64(o.acknowledged) + uint64(o.inFlight) + 1
		l.send(append(binary.AppendUvarint([]byte{wire.UpCommand}, number), o.commands[o.inFlight]...))
	}
}

// window returns how many commands may be on the wire, with next among them.
func (o *outbox) window(next []byte) int {
	if o.overdue || len(next) >= largeCommand {
		return narrowWindow
	}
	return commandWindow
}

func (o *outbox) resendCommands(l *link) {
	o.inFlight = 0
	o.sendCommands(l)
}

// resendIfDue stands in for a timer: it is called for every snapshot and ping.
func (o *outbox) resendIfDue(l *link) {
	if o.inFlight > 0 && time.Since(o.waitingSince) > resendAfter {
		o.overdue = true
		o.resendCommands(l)
	}
}
