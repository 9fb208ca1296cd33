package room

import (
	"cmp"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/proto"
)

// What a player may leave unacknowledged. Past either limit it loses all its events.
const (
	maxEvents     = 4096
	maxEventBytes = 1 << 20
)

// player is a seat, with the queues that lead to it and from it.
type player struct {
	engine.Player
	connected bool       // as the rules see it
	left      bool       // only its viewer still holds it
	active    proto.Tick // of its last command, or input that differed from the one before

	inputs        inputQueue
	commands      queue // waiting messages, numbered as their sender numbered them
	commandAckDue bool
	burstSpent    float64 // of burstAllowance; the pacer's own, and not saved
	events        queue   // unacknowledged

	// connection is nil while the player has no viewer. Replication sets it, and the
	// simulation clears it to cut that viewer off.
	connection *connection
}

// connection is the little that the simulation and the pacer know of a viewer.
type connection struct {
	id        engine.ViewerID
	roundTrip time.Duration
	measured  bool
}

func (p *player) eventsFull() bool {
	return p.events.len() >= maxEvents || p.events.bytes() >= maxEventBytes
}

func (p *player) queueEvent(tick proto.Tick, body []byte, sim *simulation) {
	// A replay hears no acknowledgements. The events that the player lacked are among the newest that fit.
	for sim.replaying && p.eventsFull() {
		p.events.dropThrough(p.events.dropped + 1)
	}
	if report := &sim.report; p.eventsFull() {
		p.events.dropThrough(p.events.last())
		if p.connection != nil {
			report.Overflowed = append(report.Overflowed, p.connection.id)
			p.connection = nil
		}
	}
	p.events.push(tick, body)
}

// players is the seated players, by id.
type players []*player

func (ps players) get(id proto.PlayerID) *player {
	if i, ok := slices.BinarySearchFunc(ps, id, func(p *player, id proto.PlayerID) int { return cmp.Compare(p.ID, id) }); ok {
		return ps[i]
	}
	return nil
}
