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

type seat struct {
	store.Seat
	player    proto.PlayerID
	presence  presence
	viewer    *viewer // while connected
	graceUsed time.Duration
	// hostGraceUsed is not saved, so it starts again when the room moves.
	hostGraceUsed time.Duration
	transfer      transferState
	refusal       *proto.Error  // once answered: why the player stays, or nil if the player has arrived
	leaving       *proto.Error  // why the seat ends once its transfer has failed
	lastWords     *leaveRequest // waits for the rules to read the player's commands
	heldBack      uint64        // the generation of a join that waits for the transfer's outcome
}

type leaveRequest struct {
	from Route
	bus.Departure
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
	joined     bool   // the rules had seated the player
	from       string // the room that had sent the player, if one did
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
	switch {
	case s == nil:
		// A payload comes with an offer, and once. An attachment may repeat that of a seat which the player has left.
		expected := r.expected[a.Player.Session]
		if expected.From != a.Player.From { // Redis has granted another seat since
			expected = wire.Arrival{}
		}
		a.Player.From, a.Player.Payload, a.Player.Data = expected.From, expected.Payload, a.Data
		s, refusal = r.admit(now, store.Seat{Profile: *a.Player, Generation: a.Generation}, a.Fresh)
	case a.Generation < s.Generation:
		refusal = errReplaced
	case s.lastWords != nil:
		return // the gateway asks again, and the player then gets a new seat
	case a.Fresh && a.Generation > s.Generation && r.transferring(s.player):
		s.heldBack = max(s.heldBack, a.Generation) // the player may have arrived, left and come back
		return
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
	if a.Generation != s.Generation {
		r.change()
	}
	s.Generation = a.Generation
	s.graceUsed, s.hostGraceUsed = 0, 0
	s.leaving = nil
	r.Viewers.attachPlayer(now, from, s)
}

// admit seats a newcomer, or says why not. A fresh seat is one that Redis has just granted.
// Redis hears of a lock a moment after the rules set it, so the lock is enforced here too.
func (r *Roster) admit(now time.Duration, wanted store.Seat, fresh bool) (*seat, *proto.Error) {
	session := wanted.Profile.Session
	if r.awaitsRejoin(session) {
		return nil, errNoSeat
	}
	_, expected := r.expected[session]
	if gone, ok := r.departed[session]; ok && (wanted.Generation <= gone.generation || !fresh && !expected && gone.reason.Code == bus.CodeTransferred) {
		return nil, gone.reason
	}
	if _, kept := r.kept(session); kept {
		expected = true
	}
	if !fresh && !expected {
		return nil, errSeatLost
	}
	r.change()
	if r.core.Locks()&wire.PlayersLocked != 0 && !expected {
		r.noteDeparture(session, departure{generation: wanted.Generation, reason: errLocked, at: now})
		return nil, errLocked
	}
	return r.join(now, wanted)
}

// join asks the rules to seat a player, unless they have kept it. It fails with errNoSeat if the room is full or has ended.
func (r *Roster) join(now time.Duration, wanted store.Seat) (*seat, *proto.Error) {
	session := wanted.Profile.Session
	player, kept := r.kept(session)
	if !kept {
		id, err := r.core.Join(wanted.Profile)
		if reason, refused := errors.AsType[engine.Refusal](err); refused {
			refusal := wire.Errorf(proto.CodeRefused, "%s", string(reason))
			r.emit(Effect{Kind: Refused})
			r.noteDeparture(session, departure{generation: wanted.Generation, reason: refusal, at: now})
			return nil, refusal
		} else if err != nil {
			return nil, errNoSeat
		}
		if player, kept = r.kept(session); !kept { // the rules kicked it as it joined, and will report that
			player = engine.Player{ID: id, Profile: wanted.Profile}
		}
	}
	wanted.Profile.Team, wanted.Profile.Data = player.Team, nil
	s := &seat{player: player.ID, Seat: wanted}
	r.seats, r.occupied = append(r.seats, s), true
	delete(r.expected, session)
	return s, nil
}

// leave gives up a seat, and answers the stream that asked, if one did.
func (r *Roster) leave(now time.Duration, from Route, d bus.Departure) {
	switch s := r.find(d.Session); {
	case r.awaitsRejoin(d.Session):
		return // the rules must get its payload first. A gateway asks again, and Redis tells of a seat elsewhere.
	case s == nil:
		r.noteDeparture(d.Session, departure{generation: d.Generation, reason: d.Reason, at: now})
	case s.Generation <= d.Generation:
		s.Generation = d.Generation
		if s.lastWords = nil; from.Stream != 0 && r.core.Unread(s.player) {
			s.lastWords = &leaveRequest{from, d}
			return
		}
		if r.transferring(s.player) {
			s.leaving = d.Reason
			return // the gateway asks again, or follows the player and asks there
		}
		if s.viewer != nil && s.viewer.route == from {
			s.viewer.askedToLeave = true
			r.unseat(now, s, d.Reason)
			return
		}
		r.unseat(now, s, d.Reason)
	}
	if from.Stream != 0 {
		r.answerLeave(from, d.Reason)
	}
}

// Kick removes a player, if seated, at an operator's request. It refuses during a
// transfer, when the player may already sit in the next room.
func (r *Roster) Kick(now time.Duration, session, reason string) *proto.Error {
	if s := r.find(session); r.awaitsRejoin(session) || s != nil && r.transferring(s.player) {
		return wire.Errorf(proto.CodeUnavailable, "the player is between rooms: try again")
	} else if s != nil {
		r.unseat(now, s, wire.Errorf(proto.CodeKicked, "%s", reason))
	}
	return nil
}

// unseatKicked ends the seats of those whom the rules have kicked.
func (r *Roster) unseatKicked(now time.Duration, kicks []engine.Kick) {
	for _, kick := range kicks {
		if s := r.seatOf(kick.Player); s != nil {
			r.unseat(now, s, kickedFor(kick))
		}
		r.change() // it may have been of a kept seat
	}
}

func kickedFor(kick engine.Kick) *proto.Error {
	return wire.Errorf(proto.CodeKicked, "%s", kick.Reason)
}

// unseat ends a seat. One with a transfer under way lasts until the outcome is known, because
// the rules take a Leave during a transfer to mean that the player's belongings have arrived.
func (r *Roster) unseat(now time.Duration, s *seat, reason *proto.Error) {
	if reason != errTransferred && r.transferring(s.player) {
		s.leaving = reason
		return
	}
	wait := LastEventsTime
	if r.config.keeps(reason) {
		s.setPresence(r.core, away)
		wait = 0 // its events wait for its return
	} else {
		r.core.Leave(s.player)
	}
	if s.viewer != nil {
		r.endStream(now, wait, s.viewer, reason)
	}
	r.seats, r.callsSince = without(r.seats, s), now
	r.noteDeparture(s.Profile.Session, departure{generation: s.Generation, reason: reason, at: now, joined: true, from: s.Profile.From})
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
	if known := r.departed[session]; !d.joined && d.generation == known.generation {
		d.joined, d.from = known.joined, known.from
	}
	r.departed[session] = d
	r.newDepartures[session] = d.generation
	r.change()
}
