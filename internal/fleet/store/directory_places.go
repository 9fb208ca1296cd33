package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// Placement is the operator's rules for new seats, spectators and rooms.
type Placement struct {
	// ReserveFor is how long a seat waits for its player.
	ReserveFor time.Duration
	// SpareShare is the part of the fleet's slots that new rooms leave free.
	SpareShare float64
	// MaxSpectators caps a room's spectators, unless its game's cap is lower.
	MaxSpectators int
	// NoClientRooms leaves the making of rooms to the backend and to games' transfers.
	NoClientRooms bool
	// MaxSleeping is how many of a game's rooms may sleep before clients can make no more.
	MaxSleeping int
	// WaitForWorker is how long a sleeping room that must end waits for one, so that its rules may hear of that.
	WaitForWorker time.Duration
	// Archive says that the caller has one, whose rooms Redis may not know yet.
	Archive bool
	// Sweeper and Stamp are the caller's, as in SweepRules. They show whether Redis has lost writes.
	Sweeper string
	Stamp   int64
}

// with adds to a script's arguments those that are the operator's and the caller's.
func (p Placement) with(a args) args {
	maps.Copy(a, args{
		"reserve_ms": p.ReserveFor.Milliseconds(), "spare_share": p.SpareShare, "max_spectators": p.MaxSpectators,
		"rooms_per_session": roomsPerSession,
		"client_rooms":      !p.NoClientRooms, "max_sleeping": p.MaxSleeping, "archive": p.Archive, "sweeper": p.Sweeper, "stamp": p.Stamp,
	})
	return a
}

// roomsPerSession is how many rooms one session may make or wake in a minute.
const roomsPerSession = 60

// Place is a viewer's place in a room, and what granting it changed.
type Place struct {
	admission.Place
	// Created is true if the room was made for this request.
	Created bool
	// Left is the seat that the session gave up for this one, if any.
	Left *LeftSeat
	// Changed are the members of the party that the session has led there.
	Changed Changed
}

// LeftSeat is a seat that Redis has freed, and whose worker has yet to hear of it.
type LeftSeat struct {
	Session, Room, Worker string
	Generation            uint64
	// Ended is set if the room had been made for that seat and never used, and so has gone with it.
	Ended *proto.Error
}

// Admit gives a viewer a place in the room that the request names. If it names none, a
// player gets a seat in a room of the spec, and a spectator watches the fullest public
// room of the spec's game. A player who has a seat there already gets that one.
// Seats are held for the members of a leader's party. It may return an AsleepError.
func (p Places) Admit(ctx context.Context, r admission.Request, spec Spec, rules Placement) (Place, error) {
	s := reserveSeat
	if r.Spectator != "" {
		s = admitSpectator
	}
	spec.Access = r.Create
	if r.Rematch != "" {
		spec = spec.Keyed("\x00rematch " + r.Rematch)
	} else if r.Key != "" && r.Room == "" && r.Code == "" {
		spec = spec.Direct(r.Key)
	}
	return p.grant(ctx, s, r.Profile, spec, rules, args{
		"room": r.Room, "code": r.Code, "guesser": r.Guesser, "resume": r.Resume, "inside": r.Inside, "create": r.Create != "",
		"avoid": r.Avoid, "only_new": len(r.Avoid) >= admission.MaxAvoided,
		"may_wait": r.MayWait, "reservation": r.Reservation, "address": r.Address, "rooms_per_address": r.RoomsPerAddress,
		"replaces": r.Replaces, "spectator": Spectator{Session: r.Profile.Session, Connection: r.Spectator}.member(),
	})
}

// grant runs a script that gives out a place, perhaps in a new room of the spec.
func (p Places) grant(ctx context.Context, s script, who wire.Profile, spec Spec, rules Placement, request args) (Place, error) {
	for {
		if spec.Access == proto.AccessPrivate {
			spec.Code = ident.NewCode()
		}
		reply, err := run[placeReply](ctx, p.client, s, rules.with(args{
			"request": request, "session": who.Session, "profile": asJSON{who}, "spec": spec.args(), "new_room": ident.New(),
			"spectator_ms": SpectatorTTL.Milliseconds(),
			"unused":       asJSON{wire.Errorf(proto.CodeRoomEnded, "the room's maker went elsewhere before anyone came")},
		}))
		if !errors.Is(err, errCodeTaken) {
			return reply.place(), err
		}
	}
}

// Made is the room that the backend asked for. It has an Owner unless it sleeps.
type Made struct {
	Room    string
	Created bool
	Owner   ident.Owner
}

// Create makes a room of a Direct spec for the game's backend, unless its key has one. It may be repeated.
func (p Places) Create(ctx context.Context, r admission.Creation, spec Spec, rules Placement) (Made, error) {
	players := make([]args, len(r.Players))
	for i, who := range r.Players {
		players[i] = args{"session": who.Session, "team": who.Team, "profile": asJSON{wire.Profile{Session: who.Session}}}
	}
	return run[Made](ctx, p.client, createRoom, rules.with(args{
		"spec": spec.args(), "new_room": r.Room, "payload": string(r.Payload), "hold_ms": r.Hold.Milliseconds(), "players": players,
	}))
}

// placeReply has the team apart from the profile, as a stored seat does.
type placeReply struct {
	Place
	Team int
}

func (r placeReply) place() Place {
	r.Profile.Team = r.Team
	return r.Place
}

// Seat is a player's right to play in a room.
type Seat struct {
	Profile wire.Profile
	// Generation is the newest that the room's worker has seen, and zero for a reservation.
	Generation uint64
	// Issued is the newest that was granted. It is set only in a seat that was read from Redis.
	Issued uint64
	// Rejoined is set in the same way, to the newest that a join and not a resume was granted for a seat which was taken.
	Rejoined uint64
	// Player is set only in a worker's roster.
	Player proto.PlayerID
}

// Seats reads a room's seats, by session.
func (p Places) Seats(ctx context.Context, room string) (map[string]Seat, error) {
	replies, err := run[[]struct {
		Seat
		Team int
	}](ctx, p.client, listSeats, args{"room": room})
	seats := make(map[string]Seat, len(replies))
	for _, r := range replies {
		r.Profile.Team = r.Team
		seats[r.Profile.Session] = r.Seat
	}
	return seats, err
}

// SeatOf returns the room in which a session sits, or "".
func (p Places) SeatOf(ctx context.Context, session string) (string, error) {
	room, err := p.redis.HGet(ctx, p.prefix+"session:"+session, "room").Result()
	if errors.Is(err, redis.Nil) {
		return "", nil
	}
	return room, p.failed("find seat", err)
}

// CodeOf returns a private room's code, and "" for any other.
func (p Places) CodeOf(ctx context.Context, room string) (string, error) {
	code, err := p.redis.HGet(ctx, p.prefix+"room:"+room, "code").Result()
	if errors.Is(err, redis.Nil) {
		return "", nil
	}
	return code, p.failed("find code", err)
}

// SpectatorTTL is how long a spectator is counted after its gateway last reported it.
const SpectatorTTL = 8 * time.Second

// Spectator is one connection that watches a room.
type Spectator struct {
	Room, Session, Connection string
}

func (s Spectator) member() string { return s.Session + "/" + s.Connection }

// ReportSpectators renews spectators for SpectatorTTL if present, and removes them otherwise.
// It returns the sessions among the present ones that are banned.
func (p Places) ReportSpectators(ctx context.Context, spectators []Spectator, present bool) (banned []string, err error) {
	const perScript = 250
	for some := range slices.Chunk(spectators, perScript) {
		list := make([]args, len(some))
		for i, s := range some {
			list[i] = args{"room": s.Room, "session": s.Session, "member": s.member()}
		}
		found, err := run[[]string](ctx, p.client, reportSpectators, args{"spectators": list, "present": present, "spectator_ms": SpectatorTTL.Milliseconds()})
		if err != nil {
			return banned, err
		}
		banned = append(banned, found...)
	}
	return banned, nil
}
