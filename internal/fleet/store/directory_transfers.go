package store

import (
	"context"

	"github.com/roomtide/roomtide/internal/fleet/admission"
)

func transferArgs(t admission.Transfer) args {
	return args{"from": t.Profile.From, "to": t.To.Room, "player": t.Player, "tick": t.Tick}
}

// StartTransfer reserves a seat in To.Room or, if that is empty, in any other room of the spec. It
// returns the same seat until FinishTransfer, which also tells what a refusal here means.
func (p Places) StartTransfer(ctx context.Context, t admission.Transfer, spec Spec, rules Placement) (Place, error) {
	return p.grant(ctx, startTransfer, t.Profile, spec, rules, transferArgs(t))
}

// FinishTransfer takes the next room's answer to the offer of a generation, or zero if there is no
// answer. It reports whether the player has arrived, now or earlier. Without an answer, it refuses with
// CodeUnavailable while the next room may have taken the player in.
func (p Places) FinishTransfer(ctx context.Context, t admission.Transfer, generation uint64, accepted bool) (arrived bool, err error) {
	return run[bool](ctx, p.client, finishTransfer, args{"session": t.Profile.Session, "request": transferArgs(t), "generation": generation, "accepted": accepted})
}

// FindTransferredSeat returns the seat to which a session was sent from a room, or zero if it was not.
// If the room of that seat has ended since the given generation was granted, it refuses with that room's reason.
func (p Places) FindTransferredSeat(ctx context.Context, session, from string, generation uint64) (Place, error) {
	reply, err := run[*placeReply](ctx, p.client, findTransferredSeat, args{"session": session, "from": from, "generation": generation})
	if reply == nil {
		return Place{}, err
	}
	return reply.place(), nil
}
