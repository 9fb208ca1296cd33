package room

import (
	"errors"
	"slices"
	"strings"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// maxScreenedPerTick keeps a rush of spectators from holding up a tick. Gateways ask again for the rest.
const maxScreenedPerTick = 64

var errClosedCommand = wire.Errorf(proto.CodeRefused, "the game has not opened that command to spectators")

// audience implements engine.Audience. No checkpoint holds any of it: a spectator's
// command enters the journal with its tick, and its sender is known only during that tick.
type audience struct {
	sim *simulation

	// These choose what a live room takes.
	waiting  []spectatorCommand
	spent    float64 // of wire.AudienceCommandBurst
	screened int     // since the last tick

	senders []engine.Player // of the commands of the tick that is starting or running
}

type spectatorCommand struct {
	from    wire.Profile
	message []byte
}

// Screens implements engine.Audience.
func (a *audience) Screens() bool { return a.sim.rules.AdmitSpectator != nil }

// Screen implements engine.Audience.
func (a *audience) Screen(who wire.Profile) (refusal *proto.Error, answered bool) {
	if a.sim.ended || a.screened == maxScreenedPerTick {
		return nil, false
	}
	a.screened++
	return a.screen(who), true
}

// screen is journaled, because the rules may change their state in it.
func (a *audience) screen(who wire.Profile) *proto.Error {
	s := a.sim
	if !a.Screens() || s.ended {
		return nil
	}
	writeProfile(s.journal.entry(entrySpectator), who)
	who.Claims = slices.Clone(who.Claims)
	err := s.rules.AdmitSpectator(who)
	s.afterRules()
	if err == nil {
		return nil
	}
	reason := err.Error()
	return wire.Errorf(proto.CodeRefused, "%s", strings.ToValidUTF8(reason[:min(len(reason), maxReasonBytes)], ""))
}

// Hear implements engine.Audience.
func (a *audience) Hear(from wire.Profile, message []byte) (proto.PlayerID, *proto.Error) {
	switch refusal := a.decode(message); {
	case refusal != nil:
		return 0, refusal
	case a.sim.ended:
		return 0, wire.Errorf(proto.CodeRoomEnded, "the room has ended")
	case a.spent+1 > wire.AudienceCommandBurst:
		return 0, wire.ErrAudienceLimit
	}
	a.spent++
	from.Claims = slices.Clone(from.Claims)
	a.waiting = append(a.waiting, spectatorCommand{from, slices.Clone(message)})
	return a.senderID(len(a.waiting) - 1), nil
}

// decode leaves a command that spectators may send in the simulation's scratch space.
func (a *audience) decode(message []byte) *proto.Error {
	schema, command := a.sim.game.schema.Wire, &a.sim.command
	switch err := schema.DecodeCommand(message, command); {
	case errors.Is(err, codec.ErrStale):
		return wire.Errorf(proto.CodeUnavailable, "the command is of another build of the game")
	case err != nil:
		return wire.Errorf(proto.CodeBadRequest, "%v", err)
	case !schema.Commands[command.Type].Spectators:
		return errClosedCommand
	}
	return nil
}

// senderID names the sender of one of the next tick's commands. The tick is part of it,
// so that an id which the rules have kept names nobody, and not a later sender.
func (a *audience) senderID(index int) proto.PlayerID {
	return 1<<31 | (proto.PlayerID(a.sim.tick+1)*wire.AudienceCommandBurst + proto.PlayerID(index))
}

// deliverCommandsOfSpectators comes just before a live tick.
func (a *audience) deliverCommandsOfSpectators() {
	for _, c := range a.waiting {
		a.deliverCommand(c)
	}
	clear(a.waiting)
	a.waiting = a.waiting[:0]
	a.spent = max(a.spent-wire.AudienceCommandRate/float64(a.sim.game.spec.Info.TickRate), 0)
	a.screened = 0
}

func (a *audience) deliverCommand(c spectatorCommand) {
	w := a.sim.journal.entry(entrySpectatorCommand)
	writeProfile(w, c.from)
	w.Bytes(c.message)
	who := wire.Profile{Session: c.from.Session, Name: c.from.Name, Claims: c.from.Claims} // as the journal has it
	id := a.senderID(len(a.senders))
	a.senders = append(a.senders, engine.Player{ID: id, Profile: who})
	if a.decode(c.message) == nil { // it fails only in another release's replay
		a.sim.world.Deliver(id, a.sim.command)
	}
}

// sender returns the spectator who has an id in this tick.
func (a *audience) sender(id proto.PlayerID) (wire.Profile, bool) {
	for _, s := range a.senders {
		if s.ID == id {
			return s.Profile, true
		}
	}
	return wire.Profile{}, false
}
