package store

import (
	"context"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// A transfer holds a seat in the next room, offers the player to that room's game,
// and settles. The session sits in the first room until then, so a refusal at any
// step leaves the player there. Redis alone decides whether the player has moved.
var (
	holdScript   = newScript("directory/start_transfer", "index", "seat", "hosts", "placement", "code", "admission")
	settleScript = newScript("directory/finish_transfer", "index", "seat", "code", "admission")
	followScript = newScript("directory/find_transferred_seat", "seat", "code", "admission")
)

// StartTransfer reserves a seat for a player who sits in profile.From: in room or, if that is
// empty, in any other of the spec. It returns the same seat until FinishTransfer. A refusal
// is a *proto.Error, and FinishTransfer then tells whether an earlier attempt succeeded.
func (s Directory) StartTransfer(ctx context.Context, profile wire.Profile, room string, spec Spec, p Placement) (Place, error) {
	text, err := encodeProfile(profile)
	if err != nil {
		return Place{}, err
	}
	return s.reserve(ctx, holdScript, []any{profile.Session, text, profile.From, room}, spec, p)
}

// FinishTransfer moves the session into its held seat if it was accepted there, and else
// releases that seat. It reports whether the session has moved on, now or earlier.
func (s Directory) FinishTransfer(ctx context.Context, session, from string, accepted bool) (moved bool, err error) {
	reply, err := s.run(ctx, settleScript, session, from, accepted)
	return reply == int64(1), err
}

// FollowTransfer returns the seat to which a session was sent from a room, and false if it was not.
func (s Directory) FollowTransfer(ctx context.Context, session, from string) (Place, bool, error) {
	reply, err := s.run(ctx, followScript, session, from)
	if err != nil || rowOf(reply).text(0) == string(proto.CodeSeatLost) {
		return Place{}, false, err
	}
	place, err := placeOf(rowOf(reply))
	return place, err == nil, err
}
