package store

import (
	"context"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// Claim is a room that a worker has just come to own.
type Claim struct {
	Spec
	Created time.Time
	Fence   ident.Fence
	// Moved is true after a planned move: the checkpoint is the room's last state.
	Moved bool
	// Crashes counts the room's crashes since it last ran well, this one included.
	Crashes int
}

// Claim starts a new epoch in a room that is assigned to the worker. Repeating it with the
// same nonce changes nothing. It returns ErrLost, or ErrSuspect unless takeSuspect is set.
func (f Fleet) Claim(ctx context.Context, room, worker string, nonce uint32, takeSuspect bool) (Claim, error) {
	return run[Claim](ctx, f.client, claimRoom, args{"room": room, "worker": worker, "nonce": nonce, "take_suspect": takeSuspect})
}

// Orphans counts a game's rooms that have no worker.
func (f Fleet) Orphans(ctx context.Context, game string) (int, error) {
	n, err := f.redis.ZCard(ctx, f.prefix+"orphans:"+game).Result()
	return int(n), f.failed("count orphans", err)
}

// SweepRules say what a sweep may do.
type SweepRules struct {
	// EnforceTimeouts lets it declare workers dead and end rooms. Without it, a sweep only places orphans.
	EnforceTimeouts bool
	// EmptyAfter is how long a room may be without players, and WaitForWorker without a worker.
	EmptyAfter, WaitForWorker time.Duration
}

// ChangeKind says what a sweep did.
type ChangeKind string

// The changes that a sweep makes.
const (
	WorkerDied    ChangeKind = "died"
	RoomPlaced    ChangeKind = "placed"
	RoomEmptied   ChangeKind = "emptied"
	RoomAbandoned ChangeKind = "abandoned"
)

// Change is one thing that a sweep did. Reason is set if it ended the room.
type Change struct {
	Kind   ChangeKind
	Room   string
	Owner  ident.Owner
	Reason *proto.Error
}

// Sweep removes dead workers, finds their rooms new ones, and ends rooms that are
// empty or abandoned. Any number of callers may sweep at once.
func (f Fleet) Sweep(ctx context.Context, rules SweepRules) ([]Change, error) {
	return run[[]Change](ctx, f.client, sweep, args{
		"enforce_timeouts": rules.EnforceTimeouts, "empty_ms": rules.EmptyAfter.Milliseconds(), "wait_ms": rules.WaitForWorker.Milliseconds(),
		"emptied":   asJSON{wire.Errorf(proto.CodeRoomEnded, "every player has left the room")},
		"abandoned": asJSON{wire.Errorf(proto.CodeRoomFailed, "no worker came to run the room")},
	})
}
