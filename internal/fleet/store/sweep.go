package store

import (
	"context"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

var sweepScript = newScript("directory/sweep", "index", "removal", "hosts")

// forgetGameAfter is how long a game stays listed after its last worker has gone.
const forgetGameAfter = 10 * time.Minute

// SweepRules say what a sweep may do.
type SweepRules struct {
	// Judge allows decisions that rest on time having passed: declaring a worker
	// dead and ending rooms. Without it a sweep only places orphans.
	Judge bool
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

var sweepReasons = map[ChangeKind]*proto.Error{
	RoomEmptied:   wire.Errorf(proto.CodeRoomEnded, "every player has left the room"),
	RoomAbandoned: wire.Errorf(proto.CodeRoomFailed, "no worker came to run the room"),
}

// Sweep removes dead workers, finds their rooms new ones, and ends rooms that are
// empty or abandoned. Any number of callers may sweep at once.
func (s Directory) Sweep(ctx context.Context, rules SweepRules) ([]Change, error) {
	reply, err := s.run(ctx, sweepScript, rules.Judge, rules.EmptyAfter.Milliseconds(), rules.WaitForWorker.Milliseconds(),
		forgetGameAfter.Milliseconds(), encodeReason(sweepReasons[RoomEmptied]), encodeReason(sweepReasons[RoomAbandoned]),
		tombstoneTTL.Milliseconds())
	var changes []Change
	for _, item := range rowOf(reply) {
		r := rowOf(item)
		kind := ChangeKind(r.text(0))
		changes = append(changes, Change{Kind: kind, Room: r.text(1), Owner: ownerOf(r, 2), Reason: sweepReasons[kind]})
	}
	return changes, err
}
