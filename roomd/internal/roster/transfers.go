package roster

import (
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/proto"
)

// transferState is how far a player is on the way to another room.
type transferState uint8

const (
	staying  transferState = iota
	asking                 // matchmakers have not answered yet
	answered               // the answer takes effect after the next tick
)

// Offer seats a player whom another room sends, or says why not. A gateway attaches later. Only
// errNoSeat may change when an offer is repeated, and a final offer does not get it.
func (r *Roster) Offer(now time.Duration, offered store.Seat, final bool) (refusal *proto.Error) {
	session := offered.Profile.Session
	s, gone := r.find(session), r.departed[session]
	seatedSince, leftSince := s != nil && s.Generation >= offered.Generation, gone.joined && gone.generation >= offered.Generation
	if from := offered.Profile.From; seatedSince && s.Profile.From == from || leftSince && gone.from == from {
		return nil
	} else if seatedSince || leftSince { // the player came here by another way, without this payload
		return errOvertaken
	}
	if s != nil && s.Profile.From == offered.Profile.From {
		s.Profile.From = "" // its own arrival is decided, and it must not pass for this one when its generation rises
	}
	if _, kept := r.kept(session); kept || s != nil && r.config.KeepSeats { // its rules would never hear of the payload
		r.noteDeparture(session, departure{generation: offered.Generation, reason: errKept, at: now})
		return errKept
	} else if s != nil { // the player is back before this room heard of the arrival elsewhere
		r.unseat(now, s, errElsewhere)
	}
	refusal = errNoSeat
	if r.find(session) == nil {
		_, refusal = r.admit(now, offered, true)
	}
	if refusal == errNoSeat && final {
		r.noteDeparture(session, departure{generation: offered.Generation, reason: errFull, at: now})
		return errFull
	}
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
		switch {
		case s.refusal == nil:
			s.Generation = max(s.Generation, s.heldBack) // so that the waiting join follows the player
			r.unseat(now, s, errTransferred)
		case s.leaving != nil:
			r.core.FailTransfer(s.player, engine.PlayerLeaves)
			r.unseat(now, s, s.leaving)
		default:
			r.core.FailTransfer(s.player, s.refusal.Message)
			r.change() // the rules may have kicked somebody
		}
	}
	if t, listed := r.transferOf(s.player); listed && s.transfer == staying {
		s.transfer = asking
		r.emit(Effect{Kind: StartTransfer, Player: engine.Player{ID: s.player, Profile: s.Profile}, Transfer: t})
	}
}

func (r *Roster) transferOf(player proto.PlayerID) (engine.Transfer, bool) {
	for _, t := range r.core.Transfers() {
		if t.Player == player {
			return t, true
		}
	}
	return engine.Transfer{}, false
}

func (r *Roster) transferring(player proto.PlayerID) bool {
	_, listed := r.transferOf(player)
	return listed
}
