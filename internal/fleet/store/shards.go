package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"

	"github.com/redis/go-redis/v9"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// On a Redis Cluster the directory has one slot, and each room's state another. What one script does
// elsewhere then takes two steps, always the directory's first. So a crash leaves the directory
// ahead of a room's state, as it is anyway by its reservations, and never behind it.

// ErrShard is part of an error from a room's own shard, which says nothing of the others.
var ErrShard = errors.New("a shard failed")

// Sharded reports whether Redis is a Cluster.
func (c *client) Sharded() bool { return c.cluster != nil }

// stateOf returns the client for the keys of a room's state.
func (c *client) stateOf(room string) *client {
	if !c.Sharded() {
		return c
	}
	state := *c
	state.prefix = slotPrefix(c.fleet, room)
	return &state
}

func slotPrefix(fleet, tag string) string { return fleet + ":{" + tag + "}:" }

// declaredKeys route a script to its slot. Neither exists, and Redis runs no command with two
// such keys while their slot is being moved. So a script never meets half of its keys.
func (c *client) declaredKeys() []string {
	if !c.Sharded() {
		return nil
	}
	return []string{c.prefix + "nothing", c.prefix + "probe"}
}

// touch makes a round trip to the client's slot.
func (c *client) touch(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, ioTimeout)
	defer cancel()
	return c.failed("ping", c.redis.Exists(ctx, c.prefix+"nothing").Err())
}

// raiseFence is a claim's second step.
func (f Fleet) raiseFence(ctx context.Context, room string, claim Claim, keeps bool) error {
	_, err := run[bool](ctx, f.stateOf(room), raiseFence, args{"room": room, "fence": fenceArgs(claim.Fence), "keeps": keeps})
	if !errors.Is(err, errDiscarded) {
		return err
	}
	// The directory has lost the room's end.
	if _, err := RoomState(f).End(ctx, room, claim, wire.Errorf(proto.CodeRoomEnded, "the room has ended"), 0); err != nil {
		return err
	}
	return ErrLost
}

// withoutState returns the directory's part of a write. It learns only whether there is a checkpoint.
func (w Write) withoutState() Write {
	w.Journal = nil
	w.Checkpoint = w.Checkpoint[:min(len(w.Checkpoint), 1)]
	return w
}

// saveSharded is Save in two steps, of which only a write with a roster takes the first. Its outcomes hold even with an error.
func (s RoomState) saveSharded(ctx context.Context, owner writer, writes []Write) ([]Outcome, error) {
	outcomes, failure := s.saveRosters(ctx, owner, writes)
	var calls []stateCall
	var indexes []int
	for i, w := range writes {
		if !outcomes[i].Lost && !outcomes[i].Behind && !w.SeatsOnly {
			a := args{"fence": fenceArgs(w.Claim.Fence), "seq": w.Seq, "trial": w.Trial, "confirmed": w.Roster != nil, "keep_ms": w.Claim.Life.Keep.Milliseconds()}
			calls, indexes = append(calls, stateCall{room: w.Room, args: a, more: []any{w.Journal, w.Checkpoint}}), append(indexes, i)
		}
	}
	replies, err := s.evalEach(ctx, writeState, calls)
	for j, i := range indexes {
		outcomes[i].Lost = replies[j] == "lost"
		outcomes[i].Behind = replies[j] == "behind" || replies[j] == ""
	}
	return outcomes, cmp.Or(failure, err)
}

// saveRosters returns an outcome for every write, which is zero for one that has no roster.
func (s RoomState) saveRosters(ctx context.Context, owner writer, writes []Write) ([]Outcome, error) {
	var rosters []Write
	var indexes []int
	for i, w := range writes {
		if w.Roster != nil {
			rosters, indexes = append(rosters, w.withoutState()), append(indexes, i)
		}
	}
	outcomes := make([]Outcome, len(writes))
	if len(rosters) == 0 {
		return outcomes, nil
	}
	answers, err := s.saveTogether(ctx, owner, rosters)
	for j, i := range indexes {
		if outcomes[i].Behind = true; err == nil {
			outcomes[i] = answers[j]
		}
	}
	return outcomes, err
}

// rosterWrites numbers the writes that a process's one worker sends to a Cluster's directory. A loss
// between two beats leaves no gap in theirs, so each script also checks for the last write that was stored.
type rosterWrites struct{ sent, stored atomic.Int64 }

// Beat tells a Cluster's directory that a worker still saves. It returns the number of the last beat
// that the directory has, which is lower if it has lost writes or given the worker up for dead.
func (f Fleet) Beat(ctx context.Context, worker string, number int) (last int, err error) {
	return run[int](ctx, f.client, beat, args{"worker": worker, "number": strconv.Itoa(number), "stored": f.rosters.stored.Load()})
}

// DiscardEnded removes the state of rooms that a Cluster's directory has ended. Any number of callers may do so at once.
func (s RoomState) DiscardEnded(ctx context.Context) error {
	for {
		rooms, err := s.redis.ZRange(ctx, s.prefix+"discarded", 0, MaxPage-1).Result()
		if len(rooms) == 0 {
			return s.failed("list ended rooms", err)
		}
		calls := make([]stateCall, len(rooms))
		for i, room := range rooms {
			calls[i] = stateCall{room: room, args: args{}}
		}
		replies, failure := s.evalEach(ctx, discardState, calls)
		var done []any
		for i, room := range rooms {
			if replies[i] != "" {
				done = append(done, room)
			}
		}
		if len(done) > 0 {
			err = s.failed("note discarded rooms", s.redis.ZRem(ctx, s.prefix+"discarded", done...).Err())
		}
		if len(done) < MaxPage || err != nil {
			return errors.Join(failure, err)
		}
	}
}

// directoryNode returns the server that holds the directory, for a command that names no key.
func (c *client) directoryNode(ctx context.Context) (redis.Cmdable, error) {
	if !c.Sharded() {
		return c.redis, nil
	}
	node, err := c.cluster.MasterForKey(ctx, c.prefix)
	if err != nil {
		return nil, fmt.Errorf("find the directory's shard: %w", err)
	}
	return node, nil
}
