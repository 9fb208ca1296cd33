package room

import (
	"errors"

	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

const (
	maxCommandsPerTick = 64
	// These bound a player's waiting commands, in a game that takes one a tick and in one that
	// takes more. One that finds no room is not acknowledged, so its sender keeps it and tries again.
	maxCommands      = 64
	maxBurstCommands = 256
	// A player's commands after the first of a tick come out of an allowance, which refills at
	// burstRefill a second. Clients send more as soon as theirs are acknowledged, so without
	// it a long backlog would run them into the gateway's limit on messages.
	burstAllowance = 128
	burstRefill    = 32
)

// Unread implements engine.Room.
func (pc *pacer) Unread(id proto.PlayerID) bool {
	p := pc.sim.players.get(id)
	return p != nil && p.commands.len() > 0 && !pc.sim.ended
}

func (pc *pacer) receiveCommand(p *player, message []byte) error {
	if err := pc.sim.game.schema.Wire.DecodeCommand(message, &pc.command); err != nil && !errors.Is(err, codec.ErrStale) {
		return err
	}
	limit := maxCommands
	if pc.sim.game.spec.CommandsPerTick > 1 {
		limit = maxBurstCommands
	}
	switch n := pc.command.Number; {
	case n <= p.commands.dropped:
		p.commandAckDue = true // the last acknowledgement was lost
	case n == p.commands.last()+1 && p.commands.len() < limit:
		p.commands.push(pc.sim.tick, message)
	}
	return nil
}

// deliverCommands delivers a player's commands of this tick. They are all of one kind, so
// the rules see them in the order that they were sent, whichever kind they read first.
func (pc *pacer) deliverCommands(p *player) {
	spec := &pc.sim.game.spec
	p.burstSpent = max(p.burstSpent-burstRefill/float64(spec.Info.TickRate), 0)
	n := min(p.commands.len(), spec.CommandsPerTick, 1+int(burstAllowance-p.burstSpent))
	if n > 1 {
		n = pc.countAlike(&p.commands, n)
		p.burstSpent += float64(n - 1)
	}
	for range n {
		pc.sim.deliver(p, p.commands.at(p.commands.dropped+1))
	}
}

// countAlike counts the commands at the head of a queue that are of one kind, up to most.
func (pc *pacer) countAlike(q *queue, most int) int {
	first, n := pc.kindOf(q.at(q.dropped+1)), 1
	for n < most && pc.kindOf(q.at(q.dropped+1+uint32(n))) == first {
		n++
	}
	return n
}

// kindOf returns -1 for a command of another release's schema.
func (pc *pacer) kindOf(message []byte) int {
	if pc.sim.game.schema.Wire.DecodeCommand(message, &pc.command) != nil {
		return -1
	}
	return pc.command.Type
}
