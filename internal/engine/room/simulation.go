package room

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"math/rand/v2"
	"slices"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// simulation is the rules with all that they can observe or decide. Whatever changes
// it is written to its journal, so a checkpoint and the journal since make it again.
type simulation struct {
	game    *Game
	rules   Rules
	options options      // from setup
	random  *rand.Rand   // reads source
	log     *slog.Logger // made on first use

	// A checkpoint holds these.
	setup           engine.Setup
	world           *state.World
	tick            proto.Tick
	source          rand.PCG
	players         players
	lastPlayer      proto.PlayerID
	interval        int // ticks between snapshots
	ended           bool
	result          json.RawMessage
	calls           calls
	locks           wire.Locks
	transfers       transfers
	spectatorEvents queue
	life            life
	inbox           inbox

	// These are set only while the rules run.
	unseated *player       // the player of a running Admit or Leave
	kicks    []engine.Kick // to be carried out when the rules return
	onLeave  func(engine.Player)

	replaying bool
	audience  audience

	// These are its output. AppendJournal takes the first, and Emit the others.
	journal     journal
	report      engine.Report
	snapshotDue bool

	// Scratch space.
	message []byte
	command codec.Command
}

func newSimulation(g *Game, setup engine.Setup) (*simulation, error) {
	setup.Seats = cmp.Or(setup.Seats, g.spec.Info.Seats)
	setup.Options = slices.Clone(setup.Options)
	setup.Payload = slices.Clone(setup.Payload)
	options, err := readOptions(g.spec.Info.Options, setup.Options)
	if err != nil {
		return nil, err
	}
	s := &simulation{game: g, options: options, setup: setup, interval: 1, snapshotDue: true}
	s.life.sim, s.inbox.sim, s.audience.sim = s, s, s
	s.source.Seed(setup.Seed, ^setup.Seed)
	s.random = rand.New(&s.source)
	s.rules = g.spec.New(Host{s})
	s.world = g.schema.Open(s.rules.World, max(minHistory, g.ticks(g.spec.MaxRewind))+1, s.queueEvent)
	s.rules.RowStep.Open(s.world, 1/float64(g.spec.Info.TickRate), g.spec.Rule, s.rules.Predict)
	return s, nil
}

// derive runs the game's Derive. It may draw random numbers, since they come from
// the room's seed and are the same after every restore.
func (s *simulation) derive() {
	if s.rules.Derive != nil {
		kept := s.source
		s.source.Seed(^s.setup.Seed, s.setup.Seed)
		s.rules.Derive()
		s.source = kept
		s.world.Reindex()
	}
}

// afterRules tidies the world, carries out kicks and follows an End with Close, once the rules have returned.
func (s *simulation) afterRules() {
	s.world.Normalize()
	for i := 0; i < len(s.kicks); i++ { // a Leave may kick too
		if p := s.players.get(s.kicks[i].Player); p != nil {
			s.report.Kicked = append(s.report.Kicked, s.kicks[i])
			s.unseat(p)
		} else if _, spoke := s.audience.sender(s.kicks[i].Player); spoke {
			s.report.Kicked = append(s.report.Kicked, s.kicks[i])
		}
	}
	s.kicks = s.kicks[:0]
	if s.ended && !s.life.closed {
		s.life.close(engine.Finished)
	}
}

// A tick is beginTick, then any number of apply, fill and deliver, and then endTick.
func (s *simulation) beginTick() {
	s.tick++
	s.world.Reindex()
	s.journal.entry(entryTick)
}

// apply runs the rules on a player's input.
func (s *simulation) apply(p *player, in codec.Input) {
	changed := !slices.Equal(p.inputs.held, in.Record)
	s.journal.input(s.game.schema.Wire, s.tick, p, in, changed)
	p.inputs.taken = in.Number
	p.inputs.fillers = 0
	if changed {
		p.active = s.tick
	}
	copy(p.inputs.held, in.Record)
	s.game.schema.Input.Load(s.rules.Input, in.Record)
	s.runInput(p.ID, in.Number, in.Seen)
}

// fill runs the rules on a filler, which stands in for an input that did not come.
func (s *simulation) fill(p *player) {
	s.journal.action(actionFiller, p.ID)
	p.inputs.credits = max(p.inputs.credits-1, 0)
	p.inputs.fillers = min(p.inputs.fillers+1, briefSilence+1)
	s.game.schema.Input.LoadHeld(s.rules.Input, p.inputs.held)
	s.runInput(p.ID, 0, float64(s.tick-1))
}

// takesInputs reports whether the rules have any use for an input.
func (s *simulation) takesInputs() bool { return s.rules.Apply != nil || s.rules.RowStep.HasRules() }

// runInput runs the rules on the input that has been loaded. A filler has the number zero.
func (s *simulation) runInput(p proto.PlayerID, number uint32, seen float64) {
	s.rules.RowStep.Run(p, number)
	if s.rules.Apply != nil {
		s.rules.Apply(p, seen, number == 0)
	}
	s.rules.RowStep.End()
	s.rules.ClearInput()
	s.world.RoundOwned(p)
}

// deliver shows the rules a player's next command.
func (s *simulation) deliver(p *player, message []byte) {
	s.journal.action(actionCommand, p.ID).Bytes(message)
	// Only a command for another release's schema fails here, and it is skipped.
	if s.game.schema.Wire.DecodeCommand(message, &s.command) == nil {
		s.world.Deliver(p.ID, s.command)
	}
	p.commands.dropThrough(p.commands.dropped + 1)
	p.commandAckDue = true
	p.active = s.tick
}

func (s *simulation) endTick() {
	s.journal.Uint(uint64(actionEnd))
	if s.rules.Step != nil {
		s.world.Reindex()
		s.rules.Step()
	}
	s.calls.forgetAnswered()
	s.afterRules()
	s.audience.senders = s.audience.senders[:0]
	if s.isSnapshotTick() {
		s.snapshotDue = true
		s.world.Remember(s.tick)
	}
}

func (s *simulation) isSnapshotTick() bool { return s.tick%proto.Tick(s.interval) == 0 }

// Setup returns what the room started from.
func (s *simulation) Setup() engine.Setup { return s.setup }

// Tick implements engine.Room.
func (s *simulation) Tick() proto.Tick { return s.tick }

// queueEvent keeps an event from the rules for its audience.
func (s *simulation) queueEvent(to state.Audience, e codec.Event) {
	e.Tick = s.tick
	s.message = s.game.schema.Wire.AppendEventBody(s.message[:0], e)
	if to.Spectators {
		s.spectatorEvents.push(s.tick, s.message)
	}
	if to.Players {
		for _, p := range s.players {
			p.queueEvent(s.tick, s.message, s)
		}
	} else if p := s.players.get(to.Player); p != nil {
		p.queueEvent(s.tick, s.message, s)
	}
}
