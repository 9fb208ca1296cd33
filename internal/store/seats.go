package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/roomtide/roomtide/internal/core"
	"github.com/roomtide/roomtide/internal/ident"
	"github.com/roomtide/roomtide/proto"
)

var (
	seatScript       = newScript("seat", "room", "fleet", "admit")
	watchScript      = newScript("watch", "admit")
	spectatorsScript = newScript("spectators")
)

// Spec is what a room is made from. It never changes.
type Spec struct {
	Game    string
	Seats   int
	Options json.RawMessage
}

// pool names the rooms among which a quick join chooses.
func (s Spec) pool() string {
	sum := sha256.Sum256(s.Options)
	return s.Game + ":" + hex.EncodeToString(sum[:8])
}

// SeatRequest asks for a seat in Room or, if that is empty, in any room of Spec.
type SeatRequest struct {
	Profile core.Profile
	Room    string
	Resume  bool
	Spec    Spec
	// ReserveFor is how long the seat waits for its player.
	ReserveFor time.Duration
	// SpareShare is the part of the fleet's slots that new rooms leave free.
	SpareShare float64
}

// Place is a viewer's place in a room.
type Place struct {
	Room, Game string
	Owner      ident.Owner
	// Generation rises with every grant of one seat.
	Generation uint64
	// Created is true if the room was made for this request.
	Created bool
	// LeftRoom is the room in which the session gave up a seat, if any, and LeftWorker its worker.
	LeftRoom, LeftWorker string
}

// Seat reserves a seat, or returns the one that the session already has there.
// A refusal is a *proto.Error.
func (s *Store) Seat(ctx context.Context, r SeatRequest) (Place, error) {
	profile, err := json.Marshal(r.Profile)
	if err != nil {
		return Place{}, fmt.Errorf("encode the profile: %w", err)
	}
	newRoom := ident.New()
	reply, err := s.run(ctx, seatScript, r.Profile.Session, profile, r.Room, r.Resume,
		r.Spec.Game, r.Spec.pool(), []byte(r.Spec.Options), r.Spec.Seats,
		newRoom, r.ReserveFor.Milliseconds(), r.SpareShare)
	if err != nil {
		return Place{}, err
	}
	place, err := placeOf(rowOf(reply))
	place.Created = place.Room == newRoom
	return place, err
}

// SpectatorTTL is how long a spectator is counted after its gateway last reported it.
const SpectatorTTL = 8 * time.Second

// Spectator is one connection that watches a room.
type Spectator struct {
	Room, Session, Connection string
}

func (w Spectator) member() string { return w.Session + "/" + w.Connection }

// Watch admits a spectator to who.Room or, if that is empty, to the game's
// fullest room. A refusal is a *proto.Error.
func (s *Store) Watch(ctx context.Context, who Spectator, game string, resume bool, limit int) (Place, error) {
	reply, err := s.run(ctx, watchScript, who.Session, who.member(), who.Room, resume, game, limit, SpectatorTTL.Milliseconds())
	if err != nil {
		return Place{}, err
	}
	return placeOf(rowOf(reply))
}

var refusals = map[proto.Code]string{
	proto.CodeBanned:         "this session is banned",
	proto.CodeUnknownRoom:    "there is no such room",
	proto.CodeRoomFull:       "every seat in the room is taken",
	proto.CodeSpectatorsFull: "the room takes no more spectators",
	proto.CodeSeatLost:       "the seat is no longer held",
	proto.CodeFleetFull:      "no worker has a free slot for a new room",
	proto.CodeUnavailable:    "the room is between workers",
}

func placeOf(r row) (Place, error) {
	switch status := r.text(0); status {
	case "ok":
		return Place{
			Room: r.text(1), Game: r.text(2), Owner: ownerOf(r, 3), Generation: r.uint(6),
			LeftRoom: r.text(7), LeftWorker: r.text(8),
		}, nil
	case "ended":
		return Place{}, decodeReason(r.text(1))
	default:
		return Place{}, proto.Errorf(proto.Code(status), "%s", refusals[proto.Code(status)])
	}
}

func ownerOf(r row, first int) ident.Owner {
	return ident.Owner{Worker: r.text(first), Fence: ident.Fence{Epoch: r.uint(first + 1), Token: uint32(r.uint(first + 2))}}
}

// ReportSpectators renews spectators for SpectatorTTL if present, and removes them otherwise.
func (s *Store) ReportSpectators(ctx context.Context, spectators []Spectator, present bool) error {
	const perCall = 250
	for len(spectators) > 0 {
		args := []any{SpectatorTTL.Milliseconds()}
		n := min(len(spectators), perCall)
		for _, who := range spectators[:n] {
			args = append(args, who.Room, who.member(), present)
		}
		if _, err := s.run(ctx, spectatorsScript, args...); err != nil {
			return err
		}
		spectators = spectators[n:]
	}
	return nil
}

// SeatOf returns the room in which a session holds a seat, or "".
func (s *Store) SeatOf(ctx context.Context, session string) (string, error) {
	room, err := s.redis.HGet(ctx, s.prefix+"session:"+session, "room").Result()
	if errors.Is(err, redis.Nil) {
		return "", nil
	}
	return room, s.failed("find seat", err)
}

// Ban refuses a session's joins for a while, or for good if d is zero.
func (s *Store) Ban(ctx context.Context, session, reason string, d time.Duration) error {
	return s.failed("ban", s.redis.Set(ctx, s.prefix+"ban:"+session, reason, d).Err())
}

// Unban lifts a ban, and reports whether there was one.
func (s *Store) Unban(ctx context.Context, session string) (bool, error) {
	n, err := s.redis.Del(ctx, s.prefix+"ban:"+session).Result()
	return n > 0, s.failed("unban", err)
}
