package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/wire"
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
	// Stable says that the room has run well, and clears its crash count.
	Stable bool
	// Trial comes with a checkpoint while the room's release has yet to prove itself.
	Trial bool
	// SeatsOnly is for a room whose state cannot be saved. Redis takes its roster whatever the Seq.
	SeatsOnly bool
}

// Roster is the live truth about a room's seats.
type Roster struct {
	Seats []Seat
	// Departed gives, by session, the generation with which a player left.
	Departed map[string]uint64
	// Generation is the highest that the room remembers, of its seats and of all recent departures.
	Generation uint64
	// Passed are the players who came by a transfer and have lately left, perhaps before any roster with them was stored.
	Passed []Passage
	Locks  wire.Locks
	// Kept gives, by session, the team of each player who is away and whose seat the game keeps.
	Kept map[string]int
	// Listing is a JSON object, or nil.
	Listing json.RawMessage
	// Slept is how long the room has slept in all.
	Slept time.Duration
	// Calling keeps a room without Seats from counting as empty, while its last player's backend calls are open.
	Calling bool
}

// Passage is a seat that a transfer made, and that has been given up.
type Passage struct {
	Session    string `json:"session"`
	From       string `json:"from"`
	Generation uint64 `json:"generation"`
}

// Life is what Redis needs to know of engine.Life.
type Life struct {
	Keep               time.Duration
	Closes, KeepsSeats bool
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

// appendTo adds the arguments that read_write in lua/lib/write.lua reads.
func (w Write) appendTo(list []any) ([]any, error) {
	var details []byte
	var err error
	if len(w.Checkpoint) > 0 || w.Roster != nil {
		details, err = json.Marshal(w.details())
	}
	return append(list, w.Room, w.Claim.Fence.Epoch, w.Claim.Fence.Nonce, w.Seq, w.Stable, w.Journal, w.Checkpoint, details), err
}

func (w Write) details() args {
	details := args{
		"spec": w.Claim.args(), "created": w.Claim.Created.UnixMilli(), "release": w.Claim.Release, "trial": w.Trial, "seats_only": w.SeatsOnly,
	}
	if w.Roster != nil {
		players := make([]args, len(w.Roster.Seats))
		for i, s := range w.Roster.Seats {
			players[i] = args{"session": s.Profile.Session, "id": s.Player, "generation": s.Generation, "team": s.Profile.Team, "profile": asJSON{s.Profile}}
		}
		details["roster"] = args{
			"players": players, "departed": w.Roster.Departed, "passed": w.Roster.Passed, "locks": w.Roster.Locks, "calling": w.Roster.Calling,
			"generation": w.Roster.Generation, "kept": w.Roster.Kept, "listing": string(w.Roster.Listing), "slept": w.Roster.Slept.Milliseconds(),
			"life": args{"keep": w.Claim.Life.Keep.Milliseconds(), "closes": w.Claim.Life.Closes, "keeps_seats": w.Claim.Life.KeepsSeats},
		}
	}
	return details
}

// writer is the worker that writes. If Redis has forgotten it, a write registers it for a Lease.
type writer struct {
	Worker string
	Lease  time.Duration
}

// Save applies each write that its fence allows, and returns an outcome for each.
// A write with a checkpoint and a roster also restores a room that Redis has lost.
func (s RoomState) Save(ctx context.Context, worker string, lease time.Duration, writes []Write) ([]Outcome, error) {
	if s.Sharded() {
		return s.saveSharded(ctx, writer{worker, lease}, writes)
	}
	return s.saveTogether(ctx, writer{worker, lease}, writes)
}

func (s RoomState) saveTogether(ctx context.Context, by writer, writes []Write) (outcomes []Outcome, err error) {
	list := make([]any, 0, 8*len(writes))
	for _, w := range writes {
		list, err = w.appendTo(list)
		if err != nil {
			return nil, fmt.Errorf("encode the roster of room %s: %w", w.Room, err)
		}
	}
	a, number := args{"worker": by.Worker, "lease_ms": by.Lease.Milliseconds()}, s.rosters.sent.Add(1)
	if s.Sharded() {
		a["number"], a["stored"] = number, s.rosters.stored.Load()
	}
	reply, err := s.eval(ctx, save, a, list...)
	if err == nil {
		s.rosters.stored.Store(number)
	}
	replies, _ := reply.([]any)
	if err != nil || len(replies) != len(writes) {
		return nil, cmp.Or(err, fmt.Errorf("redis %s: %d outcomes for %d writes", save.name, len(replies), len(writes)))
	}
	outcomes = make([]Outcome, len(writes))
	for i, reply := range replies {
		if reply == int64(1) { // a piece of journal was appended
			continue
		}
		outcomes[i], err = readReply[Outcome](s.client, save, reply)
		if err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}

// Destination is where a handover may take a room.
type Destination struct {
	// Worker is the only one that will do, or empty for the best.
	Worker string
	// AnyTrack lets it be a canary.
	AnyTrack bool
	// MayWait means that with none free the room has no worker. Otherwise it goes back to the same one.
	MayWait bool
	// Unsure means that an earlier attempt got no answer, so that the room may have another owner already.
	Unsure bool
	// Sleep means no worker at all, unless someone has come for the room. It is then due after Alarm, if that is not zero.
	Sleep bool
	Alarm time.Duration
}

// Handover stores a stopped room's last write, and assigns the room to its next worker. It returns ErrLost if the room has
// another owner, as it has when the handover is repeated. If Redis may have forgotten that, an unsure one gets ErrOutdated.
func (s RoomState) Handover(ctx context.Context, worker string, lease time.Duration, last Write, to Destination) (ident.Owner, error) {
	if s.Sharded() { // the state must be there before the next owner is
		switch outcomes, err := s.Save(ctx, worker, lease, []Write{last}); {
		case err != nil:
			return ident.Owner{}, err
		case outcomes[0].Lost:
			return ident.Owner{}, ErrLost
		case outcomes[0].Behind:
			return ident.Owner{}, ErrBehind
		}
		last = last.withoutState()
	}
	list, err := last.appendTo(nil)
	if err != nil {
		return ident.Owner{}, fmt.Errorf("encode the roster of room %s: %w", last.Room, err)
	}
	return run[ident.Owner](ctx, s.client, handOver, args{
		"worker": worker, "lease_ms": lease.Milliseconds(), "to": to.Worker, "any_track": to.AnyTrack, "may_wait": to.MayWait, "unsure": to.Unsure,
		"sleep": to.Sleep, "alarm_ms": (to.Alarm + time.Millisecond - 1).Milliseconds(),
	}, list...)
}

// RollbackWait is how much longer than other rooms one waits that no release in the fleet can run.
const RollbackWait = time.Hour

// Return takes a room that is on trial from the worker's release for good, and assigns it to a worker of another or to
// none. An untouched room is as a planned move left it. It may return ErrLost or ErrNoOtherRelease.
func (s RoomState) Return(ctx context.Context, worker, room string, claim Claim, untouched bool) (ident.Owner, error) {
	return run[ident.Owner](ctx, s.client, returnRoom, args{
		"worker": worker, "room": room, "release": claim.Release, "fence": fenceArgs(claim.Fence),
		"untouched": untouched, "rollback_ms": RollbackWait.Milliseconds(),
	})
}

// Copy names one of a room's checkpoints, with the journal that follows it.
type Copy string

// The copies. The journals of Previous and Kept each lead up to the Latest checkpoint.
const (
	Latest   Copy = ""
	Previous Copy = ":previous"
	Kept     Copy = ":kept" // the last checkpoint before a trial
)

// Saved is a checkpoint, nil if there is none, and the journal since.
type Saved struct {
	Checkpoint []byte
	Journal    [][]byte
}

// Load reads a copy of a room. It returns ErrLost unless Redis still has the claim, which it may have lost with later writes.
func (s RoomState) Load(ctx context.Context, room string, claim Claim, which Copy) (Saved, error) {
	if s.Sharded() && s.resting.any() {
		if err := s.reachState(ctx, room); err != nil {
			return Saved{}, err
		}
	}
	saved, nonce, err := s.readState(ctx, room, which)
	if err == nil && nonce != uint64(claim.Fence.Nonce) {
		return Saved{}, ErrLost
	}
	return saved, err
}

// readState returns a copy, and the nonce of the fence that was beside it afterwards.
func (c *client) readState(ctx context.Context, room string, which Copy) (saved Saved, nonce uint64, err error) {
	key, suffix := c.stateOf(room).prefix+"room:"+room, string(which)
	pipe := c.redis.Pipeline()
	journal := pipe.LRange(ctx, key+":journal"+suffix, 0, -1)
	checkpoint := pipe.Get(ctx, key+":checkpoint"+suffix)
	token := pipe.HGet(ctx, key, "token")
	if _, err := pipe.Exec(ctx); err != nil && !errors.Is(err, redis.Nil) {
		return saved, 0, c.failed("load", err)
	}
	if nonce, err = token.Uint64(); err != nil && !errors.Is(err, redis.Nil) {
		return saved, 0, c.failed("load", err)
	}
	if checkpoint.Err() == nil {
		saved.Checkpoint = []byte(checkpoint.Val())
	}
	for _, chunk := range journal.Val() {
		saved.Journal = append(saved.Journal, []byte(chunk))
	}
	return saved, nonce, nil
}
