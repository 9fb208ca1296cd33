package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// On a Redis Cluster the directory has one slot, and each room's state another. What one script does
// elsewhere then takes two steps, always the directory's first. So the directory may be ahead of
// a room's state, as it is anyway by its reservations, and is never behind it.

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

// saveSharded is Save in two steps, of which only a write with a roster takes the first. A shard that is
// down holds up only its own rooms, so there is an error only if nothing was answered or time ran out.
func (s RoomState) saveSharded(ctx context.Context, owner writer, writes []Write) ([]Outcome, error) {
	outcomes, failure := s.saveRosters(ctx, owner, writes)
	var calls []stateCall
	var indexes []int
	for i, w := range writes {
		if !outcomes[i].Lost && !outcomes[i].Behind && !w.SeatsOnly {
			a := args{"fence": fenceArgs(w.Claim.Fence), "seq": w.Seq, "trial": w.Trial, "confirmed": w.Roster != nil}
			calls, indexes = append(calls, stateCall{w.Room, a, []any{w.Journal, w.Checkpoint}}), append(indexes, i)
		}
	}
	replies, err := s.evalEach(ctx, writeState, calls)
	for j, i := range indexes {
		outcomes[i].Lost = replies[j] == "lost"
		outcomes[i].Behind = replies[j] == "behind" || replies[j] == ""
	}
	if slices.Contains(replies, "stored") && !errors.Is(errors.Join(failure, err), context.DeadlineExceeded) {
		return outcomes, nil
	}
	return outcomes, errors.Join(failure, err)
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

// stateCall is one run of a script on a room's state.
type stateCall struct {
	room string
	args args
	more []any
}

// evalEach runs a script for several rooms, with one round trip to each shard. A call that failed has an empty reply.
func (c *client) evalEach(ctx context.Context, s script, calls []stateCall) (replies []string, failure error) {
	ctx, cancel := context.WithTimeout(ctx, ioTimeout)
	defer cancel()
	replies = make([]string, len(calls))
	commands := make([]*redis.Cmd, len(calls))
	for _, eval := range []func(context.Context, redis.Scripter, []string, ...any) *redis.Cmd{s.EvalSha, s.Eval} {
		pipe := c.redis.Pipeline()
		for i, call := range calls {
			if commands[i] == nil || redis.HasErrorPrefix(commands[i].Err(), "NOSCRIPT") {
				state := c.stateOf(call.room)
				call.args["room"] = call.room
				commands[i] = eval(ctx, pipe, state.declaredKeys(), append([]any{state.prefix, asJSON{call.args}}, call.more...)...)
			}
		}
		_, _ = pipe.Exec(ctx) // each command has its own error
	}
	for i, command := range commands {
		var err error
		if replies[i], err = command.Text(); err != nil && failure == nil {
			failure = c.failed(s.name, errors.Join(err, ctx.Err()))
		}
	}
	return replies, failure
}

// Beat tells a Cluster's directory that a worker still saves. It returns one more than the last
// time, unless the directory has since lost writes or given the worker up for dead.
func (f Fleet) Beat(ctx context.Context, worker string) (int, error) {
	return run[int](ctx, f.client, beat, args{"worker": worker})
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
