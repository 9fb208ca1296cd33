package room

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	maxTeams       = 64
	maxReasonBytes = 500
	defaultIdle    = 5 * time.Minute
)

// Join implements engine.Room.
func (s *simulation) Join(profile wire.Profile) (proto.PlayerID, error) {
	switch {
	case s.ended:
		return 0, errors.New("the room has ended")
	case len(s.players) >= s.setup.Seats:
		return 0, fmt.Errorf("all %d seats are taken", s.setup.Seats)
	}
	s.journal.arrival(profile)
	profile.Claims = slices.Clone(profile.Claims)
	profile.Payload = slices.Clone(profile.Payload)
	s.lastPlayer++
	who := engine.Player{ID: s.lastPlayer, Profile: profile}
	if s.rules.Admit != nil {
		s.unseated = &player{Player: who}
		err := s.rules.Admit(who.ID)
		who, s.unseated = s.unseated.Player, nil // it may have set the team
		if err != nil {
			s.afterRules()
			reason := err.Error()
			return 0, engine.Refusal(strings.ToValidUTF8(reason[:min(len(reason), maxReasonBytes)], ""))
		}
	}
	p := s.seat(who)
	if s.rules.Join != nil {
		s.rules.Join(who.ID)
	}
	p.Data = nil
	s.afterRules()
	return who.ID, nil
}

func (s *simulation) seat(who engine.Player) *player {
	p := &player{Player: who, active: s.tick, inputs: inputQueue{held: s.game.schema.Wire.Input.NewRecord()}}
	s.players = append(s.players, p)
	return p
}

// Leave implements engine.Room.
func (s *simulation) Leave(id proto.PlayerID) {
	if p := s.players.get(id); p != nil {
		s.journal.entry(entryLeave).Uint(uint64(id))
		s.unseat(p)
		s.afterRules()
	}
}

func (s *simulation) unseat(p *player) {
	p.left = true
	s.players = slices.DeleteFunc(s.players, func(other *player) bool { return other == p })
	if s.rules.Leave != nil && !s.ended {
		s.unseated = p
		s.rules.Leave(p.ID)
		s.unseated = nil
	}
	s.transfers.remove(p.ID)
	s.world.RemoveOwned(p.ID)
	s.world.Normalize()
	if s.onLeave != nil {
		s.onLeave(p.Player)
	}
}

// WatchLeaves implements engine.Room.
func (s *simulation) WatchLeaves(f func(engine.Player)) { s.onLeave = f }

// UnreportedKicks implements engine.Room.
func (s *simulation) UnreportedKicks() []engine.Kick { return s.report.Kicked }

// Players implements engine.Room.
func (s *simulation) Players() []engine.Player {
	seated := make([]engine.Player, len(s.players))
	for i, p := range s.players {
		seated[i] = p.Player
	}
	return seated
}

// PlayerOf implements engine.Room.
func (s *simulation) PlayerOf(session string) (engine.Player, bool) {
	if i := slices.IndexFunc(s.players, func(p *player) bool { return p.Session == session }); i >= 0 {
		return s.players[i].Player, true
	}
	return engine.Player{}, false
}

// SetConnected implements engine.Room.
func (s *simulation) SetConnected(id proto.PlayerID, connected bool) {
	if p := s.players.get(id); p != nil && p.connected != connected {
		if p.connected = connected; connected && s.game.Life().KeepSeats { // it has not been idle, but away
			p.active = s.tick
		}
		w := s.journal.entry(entryConnected)
		w.Uint(uint64(id))
		w.Bool(connected)
	}
}

// Teams returns the number of teams, or zero.
func (s *simulation) Teams() int {
	teams, ok := s.options[teamsOption].(int)
	if !ok {
		teams = s.game.spec.Info.Teams
	}
	if teams < 2 {
		return 0
	}
	return teams
}

// Locks implements engine.Room.
func (s *simulation) Locks() wire.Locks { return s.locks }

// SpectatorDelay implements engine.Room.
func (s *simulation) SpectatorDelay() time.Duration {
	return s.options.seconds(delayOption, s.game.spec.SpectatorDelay)
}

// Idle implements engine.Room.
func (s *simulation) Idle(id proto.PlayerID) bool {
	limit := s.options.seconds(idleOption, cmp.Or(s.game.spec.IdleAfter, defaultIdle))
	p := s.players.get(id)
	return p != nil && limit > 0 && int(s.tick-p.active) > s.game.ticks(limit)
}

// transfers is the players who are on their way to other rooms. Each has at most one.
type transfers []engine.Transfer

func (ts transfers) has(id proto.PlayerID) bool {
	return slices.ContainsFunc(ts, func(t engine.Transfer) bool { return t.Player == id })
}

func (ts *transfers) remove(id proto.PlayerID) {
	*ts = slices.DeleteFunc(*ts, func(t engine.Transfer) bool { return t.Player == id })
}

// Transfers implements engine.Room.
func (s *simulation) Transfers() []engine.Transfer { return s.transfers }

// FailTransfer implements engine.Room.
func (s *simulation) FailTransfer(id proto.PlayerID, reason string) {
	if !s.transfers.has(id) {
		return
	}
	s.transfers.remove(id)
	w := s.journal.entry(entryTransferFailed)
	w.Uint(uint64(id))
	w.String(reason)
	if s.rules.TransferFailed != nil && !s.ended {
		s.rules.TransferFailed(id, reason)
		if reason == engine.PlayerLeaves {
			s.transfers.remove(id)
		}
		s.afterRules()
	}
}
