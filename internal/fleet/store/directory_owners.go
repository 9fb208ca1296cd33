package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

var claimScript = newScript("directory/claim_room")

var (
	// ErrLost means that the room has ended or belongs to a higher owner.
	ErrLost = errors.New("the room is not this worker's")
	// ErrSuspect means that the room's last worker died just after recovering it.
	ErrSuspect = errors.New("the room may be what kills its workers")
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

// Claim starts a new epoch in a room that is assigned to the worker. Repeating
// it with the same token changes nothing.
func (s Directory) Claim(ctx context.Context, room, worker string, token uint32, takeSuspect bool) (Claim, error) {
	reply, err := s.run(ctx, claimScript, room, worker, token, takeSuspect)
	r := rowOf(reply)
	switch {
	case err != nil:
		return Claim{}, err
	case r.text(0) == "lost":
		return Claim{}, ErrLost
	case r.text(0) == "suspect":
		return Claim{}, ErrSuspect
	}
	return Claim{
		Spec: Spec{
			Game: r.text(1), Seats: r.int(2), Options: []byte(r.text(3)), Access: proto.Access(r.text(8)), Code: r.text(9),
			Alias: r.text(10), Region: r.text(11), Teams: r.int(12), MaxSpectators: r.int(13), Rating: r.signed(14),
		},
		Created: r.time(4), Fence: ident.Fence{Epoch: r.uint(5), Nonce: token},
		Moved: r.flag(6), Crashes: r.int(7),
	}, nil
}

// Saved is a checkpoint, nil if there is none, and the journal since.
type Saved struct {
	Checkpoint []byte
	Journal    [][]byte
}

// Load reads a room's latest checkpoint and journal, or the pair before them.
func (s RoomState) Load(ctx context.Context, room string, previous bool) (Saved, error) {
	key, suffix := s.prefix+"room:"+room, ""
	if previous {
		suffix = ":previous"
	}
	pipe := s.redis.Pipeline()
	journal := pipe.LRange(ctx, key+":journal"+suffix, 0, -1)
	checkpoint := pipe.Get(ctx, key+":checkpoint"+suffix)
	if _, err := pipe.Exec(ctx); err != nil && !errors.Is(err, redis.Nil) {
		return Saved{}, s.failed("load", err)
	}
	var saved Saved
	if checkpoint.Err() == nil {
		saved.Checkpoint = []byte(checkpoint.Val())
	}
	for _, chunk := range journal.Val() {
		saved.Journal = append(saved.Journal, []byte(chunk))
	}
	return saved, nil
}

// Seat is a player's hold on a room.
type Seat struct {
	Profile wire.Profile
	// Generation is the newest that the room's worker has seen, and zero for a reservation.
	Generation uint64
}

// Seats reads a room's seats, by session.
func (s Directory) Seats(ctx context.Context, room string) (map[string]Seat, error) {
	stored, err := s.redis.HGetAll(ctx, s.prefix+"room:"+room+":seats").Result()
	if err != nil {
		return nil, s.failed("read seats", err)
	}
	seats := make(map[string]Seat, len(stored))
	for session, text := range stored {
		if seats[session], err = parseSeat(text); err != nil {
			return nil, fmt.Errorf("seat of session %s: %w", session, err)
		}
	}
	return seats, nil
}

// parseSeat reads the layout that lua/seated.lua describes.
func parseSeat(text string) (seat Seat, err error) {
	parts := strings.SplitN(text, ":", 5)
	if len(parts) != 5 {
		return seat, errors.New("malformed record")
	}
	if seat.Generation, err = strconv.ParseUint(parts[1], 10, 64); err != nil {
		return seat, err
	}
	seat.Profile, err = profileOf(row{parts[3], parts[4]}, 0)
	return seat, err
}
