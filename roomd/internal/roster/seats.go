package roster

import (
	"errors"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// presence is whether a seated player has a connection.
type presence uint8

const (
	away      presence = iota // the grace period is running
	connected                 // the seat has a viewer
	restored                  // the room has just come here, and the rules still believe what the last owner told them
)

// transferState is how far a player is on the way to another room.
type transferState uint8

const (
	staying  transferState = iota
	asking                 // matchmakers have not answered yet
	answered               // the answer takes effect after the next tick
)

type seat struct {
	store.Seat
	player    proto.PlayerID
	presence  presence
	viewer    *viewer // while connected
	graceUsed time.Duration
	transfer  transferState
	refusal   *proto.Error // once answered: why the player stays, or nil if the player has arrived
}

func (s *seat) setPresence(core engine.Room, p presence) {
	if s.presence != p {
		s.presence = p
		core.SetConnected(s.player, p == connected)
	}
}

// departure is remembered so that a late attachment cannot bring its player back.
type departure struct {
	generation uint64
	reason     *proto.Error
	at         time.Duration
}

func (r *Roster) find(session string) *seat {
	for _, s := range r.seats {
		if s.Profile.Session == session {
			return s
		}
	}
	return nil
}

func (r *Roster) seatOf(player proto.PlayerID) *seat {
	for _, s := range r.seats {
		if s.player == player {
			return s
		}
	}
	return nil
}

func (r *Roster) attachPlayer(now time.Duration, from Route, a bus.Attachment) {
	var refusal *proto.Error
	s := r.find(a.Player.Session)
	if s == nil {
		s, refusal = r.admit(now, store.Seat{Profile: *a.Player, Generation: a.Generation}, a.Fresh)
	} else if a.Generation < s.Generation {
		refusal = errReplaced
	}
	if refusal == errNoSeat {
		// Redis has freed a seat that is still held here. Saving the roster
		// brings that to light, and the gateway asks again.
		return
	} else if refusal != nil {
		r.closeStream(from, refusal)
		return
	}
	if old := s.viewer; old != nil && old.route != from {
		r.closeStream(old.route, errReplaced)
		r.Viewers.remove(old)
	}
	r.changed = r.changed || a.Generation != s.Generation
	s.Generation = a.Generation
	s.graceUsed = 0
	r.Viewers.attachPlayer(now, from, s)
}

// admit seats a newcomer, or says why not. A fresh seat is one that Redis has just granted.
// Redis hears of a lock a moment after the rules set it, so the lock is enforced here too.
func (r *Roster) admit(now time.Duration, wanted store.Seat, fresh bool) (*seat, *proto.Error) {
	session := wanted.Profile.Session
	if gone, ok := r.departed[session]; ok && wanted.Generation <= gone.generation {
		return nil, gone.reason
	}
	if !fresh && !r.expected[session] {
		return nil, errSeatLost
	}
	r.changed = true
	if r.core.Locks()&wire.PlayersLocked != 0 && !r.expected[session] {
		r.noteDeparture(session, departure{wanted.Generation, errLocked, now})
		return nil, errLocked
	}
	return r.join(now, wanted)
}

// join asks the rules to seat a player. It fails with errNoSeat if the room is full or has ended.
func (r *Roster) join(now time.Duration, wanted store.Seat) (*seat, *proto.Error) {
	player, err := r.core.Join(wanted.Profile)
	if reason, refused := errors.AsType[engine.Refusal](err); refused {
		refusal := wire.Errorf(proto.CodeRefused, "%s", string(reason))
		r.emit(Effect{Kind: Refused})
		r.noteDeparture(wanted.Profile.Session, departure{wanted.Generation, refusal, now})
		return nil, refusal
	} else if err != nil {
		return nil, errNoSeat
	}
	s := &seat{player: player, Seat: wanted}
	r.seats = append(r.seats, s)
	delete(r.expected, wanted.Profile.Session)
	return s, nil
}

// leave gives up a seat. A player who asked for it is answered only once Redis
// knows, so that the seat is free by the time that the socket closes.
func (r *Roster) leave(now time.Duration, from Route, d bus.Departure) {
	switch s := r.find(d.Session); {
	case s == nil:
		r.noteDeparture(d.Session, departure{d.Generation, d.Reason, now})
	case s.Generation <= d.Generation:
		if s.viewer != nil && s.viewer.route == from {
			r.Viewers.remove(s.viewer)
		}
		s.Generation = d.Generation
		r.unseat(now, s, d.Reason)
	}
	if from.Stream != 0 {
		r.changed = true
		r.held = append(r.held, Effect{Kind: Close, To: from, Reason: d.Reason})
	}
}

// Kick removes a player, if seated, at an operator's request.
func (r *Roster) Kick(now time.Duration, session, reason string) {
	if s := r.find(session); s != nil {
		r.unseat(now, s, wire.Errorf(proto.CodeKicked, "%s", reason))
	}
}

func (r *Roster) unseat(now time.Duration, s *seat, reason *proto.Error) {
	if s.viewer != nil {
		r.closeStream(s.viewer.route, reason)
		r.Viewers.remove(s.viewer)
	}
	r.core.Leave(s.player)
	r.seats = without(r.seats, s)
	r.noteDeparture(s.Profile.Session, departure{s.Generation, reason, now})
	r.emit(Effect{Kind: Departed, Reason: reason})
}

// without returns a copy of list, so that a walk over list may remove as it goes.
func without[T comparable](list []T, gone T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(other T) bool { return other == gone })
}

func (r *Roster) noteDeparture(session string, d departure) {
	if d.generation < r.departed[session].generation {
		return
	}
	if r.newDepartures == nil {
		r.newDepartures = map[string]uint64{}
	}
	r.departed[session] = d
	r.newDepartures[session] = d.generation
	r.changed = true
}

// Offer seats a player whom another room sends, or says why not. A gateway attaches later.
func (r *Roster) Offer(now time.Duration, offered store.Seat) *proto.Error {
	if s := r.find(offered.Profile.Session); s != nil && s.Generation >= offered.Generation {
		return nil
	} else if s != nil {
		r.unseat(now, s, errTransferred) // the player is back before this room heard of the arrival elsewhere
	}
	_, refusal := r.admit(now, offered, true)
	return refusal
}

// TransferAnswered takes the outcome of a StartTransfer: why the player stays, or nil.
func (r *Roster) TransferAnswered(player proto.PlayerID, refusal *proto.Error) {
	if s := r.seatOf(player); s != nil {
		s.transfer = answered
		s.refusal = refusal
	}
}

// advanceTransfer finishes a transfer that has its answer, and starts one that the core lists.
// The core keeps its list through a move or a crash, so a new owner asks again.
func (r *Roster) advanceTransfer(now time.Duration, s *seat) {
	if s.transfer == answered {
		s.transfer = staying
		if s.refusal == nil {
			r.unseat(now, s, errTransferred)
			return
		}
		r.core.FailTransfer(s.player, s.refusal.Message)
	}
	for _, t := range r.core.Transfers() {
		if t.Player == s.player && s.transfer == staying {
			s.transfer = asking
			r.emit(Effect{Kind: StartTransfer, Player: engine.Player{ID: s.player, Profile: s.Profile}, Transfer: t})
		}
	}
}
