package store

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// TicketTTL is how long a ticket waits after one of its players last asked after it.
const TicketTTL = 30 * time.Second

var (
	enqueueScript = newScript("matchmaking/enqueue", "seat", "ticket", "party")
	pollScript    = newScript("matchmaking/renew_ticket", "ticket")
)

// Applicant is a session that queues or joins a party.
type Applicant struct {
	wire.Profile
	// Rating is what its token claims: nothing, a number, or an object of numbers by game.
	Rating json.RawMessage `json:"rating,omitempty"`
}

// Changed lists the sessions whose ticket or party a call has changed.
type Changed []string

// TicketRequest queues an applicant, with its party if it has one.
type TicketRequest struct {
	Applicant
	Spec  Spec
	Fresh bool
	// DefaultRating is for players who have none. MaxQueue is the most tickets in one queue.
	DefaultRating, MaxQueue int
}

// Enqueue makes a ticket, which replaces any other of its players. If the same
// players wait in that queue, or have yet to take the seats that it gave them, it
// returns their ticket instead. A refusal is a *proto.Error.
func (s Matchmaking) Enqueue(ctx context.Context, r TicketRequest) (proto.Ticket, Changed, error) {
	r.Spec.Access = proto.AccessMatch
	profile, err := encodeProfile(r.Profile)
	if err != nil {
		return proto.Ticket{}, nil, err
	}
	spec, err := json.Marshal(r.Spec)
	if err != nil {
		return proto.Ticket{}, nil, fmt.Errorf("encode the queue's spec: %w", err)
	}
	return s.runTicket(ctx, enqueueScript, r.Session, profile, []byte(r.Rating), ident.New(), r.Spec.Game, r.Spec.pool(), spec,
		r.Fresh, r.Spec.TeamSize(), r.DefaultRating, TicketTTL.Milliseconds(), r.MaxQueue)
}

// Ticket describes a ticket to one of its players, and renews it if it is waiting.
func (s Matchmaking) Ticket(ctx context.Context, session, id string) (proto.Ticket, error) {
	ticket, _, err := s.runTicket(ctx, pollScript, session, id, false, TicketTTL.Milliseconds())
	return ticket, err
}

// Cancel takes a waiting ticket out of its queue. The state that it returns says
// whether a match came first.
func (s Matchmaking) Cancel(ctx context.Context, session, id string) (proto.Ticket, Changed, error) {
	return s.runTicket(ctx, pollScript, session, id, true, 0)
}

func (s Matchmaking) runTicket(ctx context.Context, script script, args ...any) (proto.Ticket, Changed, error) {
	reply, err := s.run(ctx, script, args...)
	r := rowOf(reply)
	if err == nil {
		err = r.refusal()
	}
	return ticketOf(r.row(1)), r.row(2).texts(0), err
}

func ticketOf(r row) proto.Ticket {
	return proto.Ticket{
		ID: r.text(0), State: proto.TicketState(r.text(1)), Game: r.text(2), Players: r.int(3),
		WaitedMs: int64(r.uint(4)), Queued: r.int(5), Room: r.text(6), Team: r.int(7),
	}
}

// SetRating stores a session's rating in a game for a while. It wins over a token's claim.
func (s Matchmaking) SetRating(ctx context.Context, session, game string, rating int, ttl time.Duration) error {
	key, pipe := s.prefix+"ratings:"+session, s.redis.TxPipeline()
	pipe.HSet(ctx, key, game, rating)
	pipe.Expire(ctx, key, ttl)
	_, err := pipe.Exec(ctx)
	return s.failed("set rating", err)
}
