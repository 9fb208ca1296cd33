package room

import (
	"errors"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
)

// maxCommands bounds a player's waiting commands. One that finds no room is not
// acknowledged, so its sender keeps it and tries again.
const maxCommands = 64

type commandQueue struct {
	waiting queue // whole messages, numbered as their sender numbered them
	ackDue  bool
}

func (r *Room) receiveCommand(p *player, message []byte) error {
	if err := r.game.schema.Wire.DecodeCommand(message, &r.command); err != nil && !errors.Is(err, codec.ErrStale) {
		return err
	}
	q := &p.commands
	switch n := r.command.Number; {
	case n <= q.waiting.dropped:
		q.ackDue = true // the last acknowledgement was lost
	case n == q.waiting.last()+1 && q.waiting.len() < maxCommands:
		q.waiting.push(r.tick, message)
	}
	return nil
}

// deliverCommand takes one command a tick, so that the rules see each player's in
// order whatever their kinds.
func (r *Room) deliverCommand(p *player) {
	if q := &p.commands.waiting; q.len() > 0 {
		_, message := q.at(q.dropped + 1)
		r.deliver(p, message)
	}
}

func (r *Room) deliver(p *player, message []byte) {
	r.journal.action(actionCommand, p.ID).Bytes(message)
	// Only a command for another release's schema fails here, and it is skipped.
	if r.game.schema.Wire.DecodeCommand(message, &r.command) == nil {
		r.world.Deliver(p.ID, r.command)
	}
	p.commands.waiting.dropThrough(p.commands.waiting.dropped + 1)
	p.commands.ackDue, p.active = true, r.tick
}

func (r *Room) ackCommands(v *viewer, out engine.Sink) {
	if q := &v.player.commands; q.ackDue {
		q.ackDue = false
		r.message = wire.AppendAck(r.message[:0], wire.DownCommandAck, q.waiting.dropped)
		out.Frame(v.id, wire.Notice, q.waiting.dropped, r.message)
	}
}
