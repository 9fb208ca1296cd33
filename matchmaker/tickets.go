package matchmaker

import (
	"context"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/proto"
)

const (
	// lookEvery is how often a matchmaker looks for a queue that is due, and passEvery
	// the least time between two passes over one queue.
	lookEvery = 50 * time.Millisecond
	passEvery = 100 * time.Millisecond
	// playersPerCall bounds one script, so that a crowd of matches does not hold Redis up.
	playersPerCall = 100
)

func (m *matchmaker) enqueue(ctx context.Context, request bus.EnqueueRequest) (proto.Ticket, *proto.Error) {
	spec, err := m.catalog.spec(ctx, request.Game, request.Options, request.Region)
	if err != nil {
		return proto.Ticket{}, m.refusal(err)
	}
	ticket, changed, err := m.Store.Matchmaking.Enqueue(ctx, store.TicketRequest{
		Applicant: store.Applicant{Profile: request.Profile, Rating: request.Rating}, Spec: spec, Fresh: request.Fresh,
		DefaultRating: m.flags.DefaultRating, MaxQueue: m.flags.MaxQueue,
	})
	if err != nil {
		return ticket, m.refusal(err)
	}
	if m.outbox.Notify(changed); len(changed) > 0 {
		m.metrics.tickets.WithLabelValues(ticketQueued).Inc()
	}
	return ticket, nil
}

// matchQueues passes over the queues that are due. Matchmakers share them by claiming one at a time.
func (m *matchmaker) matchQueues(ctx context.Context) {
	for ctx.Err() == nil {
		began := m.Clock.Now()
		queue, expired, err := m.Store.Matchmaking.ClaimQueue(ctx, m.lease)
		m.metrics.tickets.WithLabelValues(ticketExpired).Add(float64(expired))
		if err != nil || queue == nil {
			return
		}
		read := m.Clock.Now() - began
		m.seat(ctx, queue.Spec, plan(queue, m.flags))
		m.metrics.passes.Observe((m.Clock.Now() - began).Seconds())
		// Reading a long queue takes at most a quarter of Redis's time. If the release fails, the claim lapses.
		_ = m.Store.Matchmaking.ReleaseQueue(context.WithoutCancel(ctx), queue, max(passEvery, 4*read))
	}
}

// seat stores a plan. Whatever it leaves is still in the queue for the next pass.
func (m *matchmaker) seat(ctx context.Context, spec store.Spec, groups []store.Group) {
	for batch := range slices.Chunk(groups, max(playersPerCall/spec.Seats, 1)) {
		seatings, changed, err := m.Store.Matchmaking.Match(ctx, spec, batch, m.placement())
		if err != nil {
			return
		}
		m.outbox.Notify(changed)
		full := false
		for i, seating := range seatings {
			if full = full || seating.FleetFull; seating.Room != "" {
				m.announceMatch(batch[i], seating)
			}
		}
		if full {
			return
		}
	}
}

func (m *matchmaker) announceMatch(group store.Group, seating store.Seating) {
	how := ticketBackfilled
	if group.Room == "" {
		how = ticketMatched
		m.host(seating.Room, seating.Owner)
	}
	for _, left := range seating.Left {
		m.unseat(left)
	}
	for _, t := range group.Tickets {
		m.metrics.tickets.WithLabelValues(how).Inc()
		m.metrics.waits.Observe(t.Waited.Seconds())
	}
}
