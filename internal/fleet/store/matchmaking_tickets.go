package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// Applicant is a session that queues or joins a party.
type Applicant struct {
	wire.Profile
	// Rating is what its token claims: nothing, a number, or an object of numbers by game.
	Rating json.RawMessage `json:"rating,omitempty"`
}

// Changed lists the sessions whose ticket or party a script has changed.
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
// returns their ticket instead.
func (m Matchmaking) Enqueue(ctx context.Context, r TicketRequest) (proto.Ticket, Changed, error) {
	r.Spec.Access = proto.AccessMatch
	return m.runTicket(ctx, enqueue, args{
		"session": r.Session, "profile": asJSON{r.Profile}, "rating": string(r.Rating), "new_ticket": ident.New(), "fresh": r.Fresh,
		"game": r.Spec.Game, "pool": r.Spec.pool(), "spec": asJSON{r.Spec}, "team_size": r.Spec.TeamSize(),
		"teams": r.Spec.Teams, "min_players": r.Spec.MinPlayers, "default_rating": r.DefaultRating, "max_queue": r.MaxQueue,
	})
}

// Ticket describes a ticket to one of its players, and renews it if it is waiting.
func (m Matchmaking) Ticket(ctx context.Context, session, id string) (proto.Ticket, error) {
	ticket, _, err := m.runTicket(ctx, updateTicket, args{"session": session, "ticket": id, "cancel": false})
	return ticket, err
}

// Cancel takes a waiting ticket out of its queue. The state that it returns says
// whether a match came first.
func (m Matchmaking) Cancel(ctx context.Context, session, id string) (proto.Ticket, Changed, error) {
	return m.runTicket(ctx, updateTicket, args{"session": session, "ticket": id, "cancel": true})
}

func (m Matchmaking) runTicket(ctx context.Context, s script, a args) (proto.Ticket, Changed, error) {
	reply, err := run[struct {
		Ticket  proto.Ticket
		Changed Changed
	}](ctx, m.client, s, a)
	return reply.Ticket, reply.Changed, err
}

// SetRating stores a session's rating in a game for a while. It wins over a token's claim.
func (m Matchmaking) SetRating(ctx context.Context, session, game string, rating int, ttl time.Duration) error {
	key, pipe := m.prefix+"ratings:"+session, m.redis.TxPipeline()
	pipe.HSet(ctx, key, game, rating)
	pipe.Expire(ctx, key, ttl)
	_, err := pipe.Exec(ctx)
	return m.failed("set rating", err)
}
