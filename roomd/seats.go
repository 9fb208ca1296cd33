package roomd

import (
	"maps"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	// rememberDeparture is how long an attachment may be on its way.
	rememberDeparture = 30 * time.Second
	// reattachTime is how long gateways have to find a room's new owner before the
	// rules hear that a player is away.
	reattachTime = 2 * time.Second
)

type presence uint8

const (
	absent presence = iota
	present
	unknown
)

type seat struct {
	player proto.PlayerID
	store.Seat
	viewer   *viewer
	presence presence            // as the rules know it
	away     time.Duration       // of the grace period, used up
	outcome  <-chan *proto.Error // of a transfer under way: nil once the player has moved
}

type departure struct {
	generation uint64
	reason     *proto.Error
	at         time.Duration
}

// roster is the live truth about who sits in a room, by session.
type roster struct {
	seats    map[string]*seat
	departed map[string]departure
	// expected are the reservations that the room had when it came to this worker.
	// The last owner may have welcomed them without living to tell Redis.
	expected map[string]bool
	changed  bool // since Redis was last told
}

func newRoster() roster {
	return roster{seats: map[string]*seat{}, departed: map[string]departure{}, expected: map[string]bool{}}
}

var (
	errReplaced  = wire.Errorf(proto.CodeReplaced, "the seat was taken by a newer connection of the same player")
	errSeatLost  = wire.Errorf(proto.CodeSeatLost, "the seat was given up after the grace period")
	errElsewhere = wire.Errorf(proto.CodeSeatLost, "the player joined another room")
)

func (r *room) attachPlayer(from route, a bus.Attachment, now time.Duration) {
	session := a.Player.Session
	s := r.seats[session]
	if s == nil {
		if gone, ok := r.departed[session]; ok && a.Generation <= gone.generation {
			r.refuse(from, gone.reason)
			return
		}
		if !a.Fresh && !r.expected[session] {
			r.refuse(from, errSeatLost)
			return
		}
		var refusal *proto.Error
		if s, refusal = r.letIn(*a.Player, a.Generation, now); refusal == errNoSeat {
			// Redis has freed a seat that is still held here. Saving the roster
			// brings that to light, and the gateway asks again.
			return
		} else if refusal != nil {
			r.refuse(from, refusal)
			return
		}
	}
	if a.Generation < s.Generation {
		r.refuse(from, errReplaced)
		return
	}
	if old := s.viewer; old != nil && old.route != from {
		r.refuse(old.route, errReplaced)
		r.forget(old)
	}
	r.changed = r.changed || a.Generation != s.Generation
	v := r.viewerAt(from, now)
	v.seat, s.viewer, s.Generation, s.away = s, v, a.Generation, 0
	r.setPresence(s, present)
	r.welcome(v, r.core.Attach(v.id, s.player))
}

func (r *room) setPresence(s *seat, p presence) {
	if s.presence != p {
		s.presence = p
		r.core.SetConnected(s.player, p == present)
	}
}

// leave gives up a seat. A player who asked for it is answered only once Redis
// knows, so that the seat is free by the time that the socket closes.
func (r *room) leave(from route, d bus.Departure, now time.Duration) {
	s := r.seats[d.Session]
	switch {
	case s == nil:
		r.noteDeparture(d.Session, departure{d.Generation, d.Reason, now})
	case s.Generation <= d.Generation:
		if s.viewer != nil && s.viewer.route == from {
			r.forget(s.viewer)
		}
		s.Generation = d.Generation
		r.unseat(s, d.Reason, now)
	}
	if from.stream != 0 {
		r.changed = true
		r.unsaved.addFarewell(farewell{from, d.Reason})
	}
}

func (r *room) unseat(s *seat, reason *proto.Error, now time.Duration) {
	if s.viewer != nil {
		r.refuse(s.viewer.route, reason)
		r.forget(s.viewer)
	}
	r.core.Leave(s.player)
	delete(r.seats, s.Profile.Session)
	r.noteDeparture(s.Profile.Session, departure{s.Generation, reason, now})
	r.game.metrics.departed(reason.Code)
}

func (r *room) noteDeparture(session string, d departure) {
	if d.generation >= r.departed[session].generation {
		r.departed[session] = d
		r.unsaved.addDeparture(session, d.generation)
		r.changed = true
	}
}

func (r *room) tidySeats(now, elapsed time.Duration) {
	for _, gone := range r.unsaved.takeElsewhere() {
		if s := r.seats[gone.Profile.Session]; s != nil && s.Generation == gone.Generation {
			r.unseat(s, errElsewhere, now)
		}
	}
	for _, s := range r.seats {
		if s.viewer != nil && s.outcome == nil && r.core.Idle(s.player) {
			r.unseat(s, errIdle, now)
			continue
		}
		// Gateways first have to find a room that has just come here.
		if s.viewer != nil || now-r.started < reattachTime && s.presence == unknown {
			continue
		}
		r.setPresence(s, absent)
		if !r.worker.leased.Load() {
			continue
		}
		if s.away += elapsed; s.away > r.worker.flags.Grace+elapsed {
			r.unseat(s, errSeatLost, now)
		}
	}
	for session, d := range r.departed {
		if now-d.at > rememberDeparture {
			delete(r.departed, session)
		}
	}
	if now-r.started > rememberDeparture {
		clear(r.expected)
	}
}

// matchSeats makes a restored room's players those whom Redis has seated.
func (r *room) matchSeats(held map[string]store.Seat, away map[string]time.Duration) {
	for _, p := range slices.Clone(r.core.Players()) {
		if in, ok := held[p.Session]; ok {
			// The rules may believe the player connected. They hear which is true
			// when a gateway attaches, or fails to.
			in.Generation = max(in.Generation, 1)
			r.seats[p.Session] = &seat{player: p.ID, Seat: in, presence: unknown, away: away[p.Session]}
		} else {
			r.core.Leave(p.ID)
		}
	}
	for _, session := range slices.Sorted(maps.Keys(held)) {
		switch in := held[session]; {
		case r.seats[session] != nil:
		case in.Generation == 0:
			r.expected[session] = true
		default:
			if _, refusal := r.seat(in); refusal != nil && !refusal.Retry {
				r.noteDeparture(session, departure{in.Generation, refusal, r.started})
			}
		}
	}
}

func (r *room) listSeats() []store.Seat {
	seats := make([]store.Seat, 0, len(r.seats))
	for _, s := range r.seats {
		seats = append(seats, s.Seat)
	}
	return seats
}
