package store

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/wire"
)

var (
	saveScript     = newScript("roomstate/save", "index", "seat", "write")
	handoverScript = newScript("roomstate/hand_over", "index", "seat", "hosts", "write")
)

// Write is what an owner has to store for one room.
type Write struct {
	Room  string
	Claim Claim
	// Seq counts the writes of one epoch from 1. Redis ignores a write that it has
	// seen, and takes one that skips a number only if it holds a checkpoint and a roster.
	Seq uint64
	// Journal follows the last write's, and leads up to Checkpoint if there is one.
	Journal, Checkpoint []byte
	// Roster comes whenever seats change, and from time to time to repair them.
	Roster *Roster
	// Stable clears the room's strikes.
	Stable bool
}

// Roster is the live truth about a room's seats.
type Roster struct {
	Seats []Seat
	// Departed gives, by session, the generation with which a player left.
	Departed map[string]uint64
	Locks    wire.Locks
}

// Outcome is Redis's answer to a Write.
type Outcome struct {
	// Lost means that the writer is no longer the owner.
	Lost bool
	// Behind means that nothing was stored, and only a checkpoint with a roster will be.
	Behind bool
	// Elsewhere lists sessions on the roster that have since sat down in another room.
	Elsewhere []string
}

func (w Write) appendArgs(args []any) ([]any, error) {
	c := w.Claim
	args = append(args, w.Room, c.Fence.Epoch, c.Fence.Nonce, w.Seq, w.Stable, w.Journal, w.Checkpoint)
	if len(w.Checkpoint) > 0 {
		args = append(c.appendArgs(args), c.Created.UnixMilli())
	}
	if w.Roster == nil {
		return append(args, -1), nil
	}
	args = append(args, len(w.Roster.Seats), int(w.Roster.Locks))
	for _, seat := range w.Roster.Seats {
		profile, err := json.Marshal(seat.Profile)
		if err != nil {
			return nil, fmt.Errorf("encode a profile in room %s: %w", w.Room, err)
		}
		args = append(args, seat.Profile.Session, seat.Generation, seat.Profile.Team, profile)
	}
	args = append(args, len(w.Roster.Departed))
	for session, generation := range w.Roster.Departed {
		args = append(args, session, generation)
	}
	return args, nil
}

// Save applies each write that its fence allows, and returns an outcome for each.
// A write with a checkpoint and a roster also restores a room that Redis has lost.
func (s RoomState) Save(ctx context.Context, worker string, lease time.Duration, writes []Write) (outcomes []Outcome, err error) {
	args := append(make([]any, 0, 2+8*len(writes)), worker, lease.Milliseconds())
	for _, w := range writes {
		if args, err = w.appendArgs(args); err != nil {
			return nil, err
		}
	}
	reply, err := s.run(ctx, saveScript, args...)
	for _, item := range rowOf(reply) {
		r := rowOf(item)
		outcomes = append(outcomes, Outcome{Lost: r.text(0) == "lost", Behind: r.text(0) == "behind", Elsewhere: r.texts(1)})
	}
	return outcomes, err
}

// Handover stores a stopped room's last checkpoint and assigns the room to the
// newest other worker with a free slot, or to none. It returns ErrLost if the
// room has another owner, as it has when the call is repeated.
func (s RoomState) Handover(ctx context.Context, worker string, lease time.Duration, last Write) (ident.Owner, error) {
	args, err := last.appendArgs([]any{worker, lease.Milliseconds()})
	if err != nil {
		return ident.Owner{}, err
	}
	reply, err := s.run(ctx, handoverScript, args...)
	if err == nil && rowOf(reply).text(0) != "ok" {
		err = ErrLost
	}
	return ownerOf(rowOf(reply), 1), err
}
