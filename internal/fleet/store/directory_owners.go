package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/ident"
)

// Claim is a room that a worker has just come to own.
type Claim struct {
	Spec
	Created time.Time
	// Payload is what the backend made the room with.
	Payload json.RawMessage
	// SleptMs is how long the room has slept in all. A Lasting one has been saved by a release that lets it sleep.
	SleptMs int64
	Lasting bool
	Fence   ident.Fence
	// Moved is true after a planned move: Redis has the room's last state.
	Moved bool
	// HasState means that a Cluster's directory knows of a checkpoint, so that a shard without one has lost it.
	HasState bool
	// Crashes counts the room's crashes since it last ran well, this one included. Suspects
	// is how many rooms had not yet run well on the worker that died last.
	Crashes, Suspects int

	// Release is the worker's. While the room is on Trial there, a failure is the release's fault.
	Release string
	Trial   bool
	// FailedTrial means that this release's workers keep dying under the room.
	FailedTrial bool
	// FailedEpoch, unless zero, is when a release failed the room. It may have spoilt the checkpoints up to that epoch.
	// On a Cluster this outlasts the next owner's first checkpoint, which is sound.
	FailedEpoch uint64
	// Hosts is equal for rooms that may move to the same releases.
	Hosts string
	// Life is for the owner to fill in. Its writes tell Redis.
	Life Life `store:"-"`
	// Stateless is for the owner to set, if it has found no state to restore.
	Stateless bool `store:"-"`
}

// Claimant is a worker that asks for a room.
type Claimant struct {
	Worker, Release string
	// Nonce tells a repeated request, which changes nothing, from a new one.
	Nonce uint32
	// LastEpoch is the last in which this worker ran the room, or zero.
	LastEpoch uint64
	// These overrule a SuspectError and ErrOutdated.
	TakeSuspect, TakeOutdated bool
}

// Claim starts a new epoch in a room that is assigned to the worker. It may return ErrLost, ErrOutdated or a SuspectError.
func (f Fleet) Claim(ctx context.Context, room string, c Claimant) (Claim, error) {
	if f.Sharded() { // a claim that cannot be completed would count as a crash
		if err := f.reachState(ctx, room); err != nil {
			return Claim{}, err
		}
	}
	reply, err := run[struct {
		Claim
		Keeps bool
	}](ctx, f.client, claimRoom, args{
		"room": room, "worker": c.Worker, "release": c.Release, "nonce": c.Nonce, "last_epoch": c.LastEpoch,
		"take_suspect": c.TakeSuspect, "take_outdated": c.TakeOutdated,
	})
	if err == nil && f.Sharded() {
		err = f.raiseFence(ctx, room, reply.Claim, reply.Keeps)
	}
	return reply.Claim, err
}

// Orphans counts a game's rooms that have no worker.
func (f Fleet) Orphans(ctx context.Context, game string) (int, error) {
	n, err := f.redis.ZCard(ctx, f.prefix+"orphans:"+game).Result()
	return int(n), f.failed("count orphans", err)
}
