package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

var (
	seatScript       = newScript("directory/reserve_seat", "index", "seat", "hosts", "placement", "code", "admission")
	watchScript      = newScript("directory/admit_spectator", "code", "admission")
	spectatorsScript = newScript("directory/report_spectators")
)

// Ask names one room, by id or by code. A private room needs its code.
type Ask struct {
	Room, Code string
	// Guesser is who is charged for a wrong code.
	Guesser string
	// Resume never takes a new seat.
	Resume bool
	// Inside is for a viewer who is in the room already, and needs no code.
	Inside bool
}

func (a Ask) appendArgs(args []any) []any {
	return append(args, a.Room, a.Code, a.Guesser, a.Resume, a.Inside)
}

// Placement is the operator's rules for new seats and rooms.
type Placement struct {
	// ReserveFor is how long a seat waits for its player.
	ReserveFor time.Duration
	// SpareShare is the part of the fleet's slots that new rooms leave free.
	SpareShare float64
}

// SeatRequest asks for a seat in one room or, if Ask names none, in any room of Spec.
type SeatRequest struct {
	Profile wire.Profile
	Ask
	Spec Spec
	// Create asks for a new room of Spec.
	Create bool
	Placement
}

// Place is a viewer's place in a room, and what granting it changed.
type Place struct {
	admission.Place
	// Created is true if the room was made for this request.
	Created bool
	// LeftRoom is the room in which the session gave up a seat, if any, and LeftWorker its worker.
	LeftRoom, LeftWorker string
}

// Seat reserves a seat, or returns the one that the session already has there.
// A refusal is a *proto.Error.
func (s Directory) Seat(ctx context.Context, r SeatRequest) (Place, error) {
	profile, err := encodeProfile(r.Profile)
	if err != nil {
		return Place{}, err
	}
	return s.reserve(ctx, seatScript, append(r.appendArgs([]any{r.Profile.Session, profile}), r.Create), r.Spec, r.Placement)
}

// reserve runs a script that may make a room of the spec.
func (s Directory) reserve(ctx context.Context, script script, args []any, spec Spec, p Placement) (Place, error) {
	newRoom := ident.New()
	r, err := s.runWithCode(ctx, script, func(code string) []any {
		if spec.Access == proto.AccessPrivate {
			spec.Code = code
		}
		return append(spec.appendArgs(args), newRoom, p.ReserveFor.Milliseconds(), p.SpareShare)
	})
	if err != nil {
		return Place{}, err
	}
	place, err := placeOf(r)
	place.Created = place.Room == newRoom
	return place, err
}

func encodeProfile(p wire.Profile) ([]byte, error) {
	text, err := json.Marshal(p)
	if err != nil {
		return nil, fmt.Errorf("encode the profile: %w", err)
	}
	return text, nil
}

// profileOf reads a team and the profile that follows it.
func profileOf(r row, first int) (p wire.Profile, err error) {
	if text := r.text(first + 1); text != "" {
		err = json.Unmarshal([]byte(text), &p)
	}
	p.Team = r.int(first)
	return p, err
}

// SpectatorTTL is how long a spectator is counted after its gateway last reported it.
const SpectatorTTL = 8 * time.Second

// Spectator is one connection that watches a room.
type Spectator struct {
	Room, Session, Connection string
}

func (w Spectator) member() string { return w.Session + "/" + w.Connection }

// Watch admits a spectator to the room that is asked for or, if none is, to the
// game's fullest public one. A refusal is a *proto.Error.
func (s Directory) Watch(ctx context.Context, who Spectator, ask Ask, game string, limit int) (Place, error) {
	reply, err := s.run(ctx, watchScript, append(ask.appendArgs([]any{who.Session, who.member()}), game, limit, SpectatorTTL.Milliseconds())...)
	if err != nil {
		return Place{}, err
	}
	return placeOf(rowOf(reply))
}

var refusals = map[proto.Code]string{
	proto.CodeBanned:           "this session is banned",
	proto.CodeUnknownRoom:      "there is no such room",
	proto.CodeUnknownCode:      "no room or party has that code",
	proto.CodeRateLimited:      "too many wrong codes: wait a minute",
	proto.CodeRoomFull:         "every seat in the room is taken",
	proto.CodeRoomLocked:       "the room is locked",
	proto.CodeSpectatorsFull:   "the room takes no more spectators",
	proto.CodeSpectatorsLocked: "the room is closed to spectators",
	proto.CodeSeatLost:         "the seat is no longer held",
	proto.CodeFleetFull:        "no worker has a free slot for a new room",
	proto.CodeUnavailable:      "the room is between workers",
	proto.CodeNotLeader:        "only the party's leader can queue it",
	proto.CodeOverloaded:       "the queue is full",
}

// refusal reads a reply that starts with "ok", or with a code and perhaps its own message.
func (r row) refusal() error {
	switch code := proto.Code(r.text(0)); code {
	case "ok":
		return nil
	case "ended":
		return decodeReason(r.text(1))
	default:
		return wire.Errorf(code, "%s", cmp.Or(r.text(1), refusals[code]))
	}
}

func placeOf(r row) (Place, error) {
	if err := r.refusal(); err != nil {
		return Place{}, err
	}
	profile, err := profileOf(r, 8)
	return Place{
		Place:    admission.Place{Room: r.text(1), Game: r.text(2), Owner: ownerOf(r, 3), Generation: r.uint(6), Code: r.text(7), Profile: profile},
		LeftRoom: r.text(10), LeftWorker: r.text(11),
	}, err
}

func ownerOf(r row, first int) ident.Owner {
	return ident.Owner{Worker: r.text(first), Fence: ident.Fence{Epoch: r.uint(first + 1), Nonce: uint32(r.uint(first + 2))}}
}

// ReportSpectators renews spectators for SpectatorTTL if present, and removes them otherwise.
func (s Directory) ReportSpectators(ctx context.Context, spectators []Spectator, present bool) error {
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
func (s Directory) SeatOf(ctx context.Context, session string) (string, error) {
	room, err := s.redis.HGet(ctx, s.prefix+"session:"+session, "room").Result()
	if errors.Is(err, redis.Nil) {
		return "", nil
	}
	return room, s.failed("find seat", err)
}

// Ban refuses a session's joins for a while, or for good if d is zero.
func (s Directory) Ban(ctx context.Context, session, reason string, d time.Duration) error {
	return s.failed("ban", s.redis.Set(ctx, s.prefix+"ban:"+session, reason, d).Err())
}

// Unban lifts a ban, and reports whether there was one.
func (s Directory) Unban(ctx context.Context, session string) (bool, error) {
	n, err := s.redis.Del(ctx, s.prefix+"ban:"+session).Result()
	return n > 0, s.failed("unban", err)
}
