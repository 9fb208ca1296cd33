package store

import (
	"context"

	"github.com/roomtide/roomtide/internal/wire"
)

// A transfer reserves a seat in the next room, offers the player to that room's game, and
// is then finished. The session sits in the first room until then, so a refusal at any
// step leaves the player there. Redis alone decides whether the player has moved.

// StartTransfer reserves a seat for a player who sits in who.From. The seat is in room to or,
// if that is empty, in any other room of the spec. It returns the same seat until FinishTransfer.
// After a refusal, FinishTransfer tells whether an earlier attempt succeeded.
func (p Places) StartTransfer(ctx context.Context, who wire.Profile, to string, spec Spec, rules Placement) (Place, error) {
	return p.grant(ctx, startTransfer, who, spec, rules, args{"from": who.From, "to": to})
}

// FinishTransfer moves the session into its reserved seat if it was accepted there, and
// otherwise frees that seat. It reports whether the session has moved, now or earlier.
func (p Places) FinishTransfer(ctx context.Context, session, from string, accepted bool) (moved bool, err error) {
	return run[bool](ctx, p.client, finishTransfer, args{"session": session, "from": from, "accepted": accepted})
}

// FollowTransfer returns the seat to which a session was sent from a room, and false if it was not.
func (p Places) FollowTransfer(ctx context.Context, session, from string) (Place, bool, error) {
	reply, err := run[*placeReply](ctx, p.client, findTransferredSeat, args{"session": session, "from": from})
	if reply == nil {
		return Place{}, false, err
	}
	return reply.place(), true, nil
}
