package roomd

import (
	"context"
	"errors"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// transferPatience is how long a transfer waits for a room that does not answer.
const transferPatience = 10 * time.Second

var (
	errLocked      = wire.Errorf(proto.CodeRoomLocked, "the room is locked")
	errHidden      = wire.Errorf(proto.CodeSpectatorsLocked, "the room is closed to spectators")
	errIdle        = wire.Errorf(proto.CodeIdle, "the player was idle for too long")
	errTransferred = wire.Errorf(bus.CodeTransferred, "the game sent the player to another room")
	errNoSeat      = wire.Errorf(proto.CodeUnavailable, "the room has no seat free just now")
)

// letIn seats a newcomer, or says why not. Redis hears of a lock a moment after the
// rules set it, so the lock is kept here too.
func (r *room) letIn(who wire.Profile, generation uint64, now time.Duration) (s *seat, refusal *proto.Error) {
	r.changed = true
	if r.core.Locks()&wire.PlayersLocked != 0 && !r.expected[who.Session] {
		refusal = errLocked
	} else if s, refusal = r.seat(store.Seat{Profile: who, Generation: generation}); refusal == nil || refusal.Retry {
		return s, refusal
	}
	r.noteDeparture(who.Session, departure{generation, refusal, now})
	return nil, refusal
}

// seat joins a player. It fails with errNoSeat if the room is full or has ended.
func (r *room) seat(held store.Seat) (*seat, *proto.Error) {
	player, err := r.core.Join(held.Profile)
	if reason, refused := errors.AsType[engine.Refusal](err); refused {
		r.game.metrics.refusals.Inc()
		return nil, wire.Errorf(proto.CodeRefused, "%s", string(reason))
	} else if err != nil {
		return nil, errNoSeat
	}
	s := &seat{player: player, Seat: held}
	r.seats[held.Profile.Session] = s
	delete(r.expected, held.Profile.Session)
	return s, nil
}

// offer takes in a player whom another room sends. Its gateway attaches later.
func (w *worker) offer(ctx context.Context, o bus.OfferRequest) (struct{}, *proto.Error) {
	w.host(o.Room) // the room may be new, and word of it still on its way
	refusal := errNotHere
	if err := w.inRoom(ctx, o.Room, func(r *room) { refusal = r.takeOffer(o, w.Clock.Now()) }); err != nil {
		return struct{}{}, err
	}
	return struct{}{}, refusal
}

func (r *room) takeOffer(o bus.OfferRequest, now time.Duration) *proto.Error {
	session := o.Profile.Session
	if s := r.seats[session]; s != nil && s.Generation >= o.Generation {
		return nil
	} else if s != nil {
		r.unseat(s, errTransferred, now) // it is back before this room heard that it had gone
	}
	if gone, ok := r.departed[session]; ok && o.Generation <= gone.generation {
		return gone.reason
	}
	_, refusal := r.letIn(o.Profile, o.Generation, now)
	return refusal
}

// mindDoors acts on the locks and transfers that the rules have asked for.
func (r *room) mindDoors(now time.Duration) {
	locks := r.core.Locks()
	if r.locks.Swap(uint32(locks)) != uint32(locks) {
		r.changed = true
		loop.Wake(r.worker.saveNow)
		for _, v := range r.viewers {
			if v.seat == nil && locks&wire.SpectatorsLocked != 0 {
				r.close(v, errHidden)
			}
		}
	}
	if len(r.core.Transfers()) == 0 {
		return
	}
	for _, s := range r.seats {
		select {
		case refusal := <-s.outcome:
			if s.outcome = nil; refusal == nil {
				r.unseat(s, errTransferred, now)
			} else {
				r.core.FailTransfer(s.player, refusal.Message)
			}
		default:
		}
		for _, t := range r.core.Transfers() {
			if t.Player == s.player && s.outcome == nil {
				s.outcome = r.send(s.Profile, t)
			}
		}
	}
}

// send asks matchmakers to carry a transfer out, until one tells how it went. If the
// room changes workers first, the next one finds the transfer in the core and asks again.
func (r *room) send(who wire.Profile, t engine.Transfer) <-chan *proto.Error {
	who.Arrival = wire.Arrival{From: r.id, Payload: t.Payload}
	request, outcome := bus.TransferRequest{Profile: who, To: t.To, Region: r.claim.Region}, make(chan *proto.Error, 1)
	r.sending.Go(func() {
		for began := r.worker.Clock.Now(); ; request.GiveUp = r.worker.Clock.Now()-began > transferPatience {
			ctx, cancel := context.WithTimeout(r.ctx, bus.RequestTimeout)
			answer, unknown := bus.Transfer.Request(ctx, r.worker.Bus, bus.Matchmakers, request)
			if cancel(); unknown == nil {
				outcome <- answer.Refusal
				return
			}
			if !r.worker.Clock.Sleep(r.ctx, 200*time.Millisecond) {
				return
			}
		}
	})
	return outcome
}
