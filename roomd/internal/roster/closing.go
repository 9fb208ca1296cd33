package roster

import (
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/proto"
)

// LastEventsTime is how long the end of a stream waits for its client to acknowledge the events before it.
const LastEventsTime = time.Second

// closing is the end of a stream whose seat is gone, and whose last events are still on their way.
type closing struct {
	reason *proto.Error
	until  time.Duration
}

// endStream takes a viewer from its seat, and closes it once it has all its events or the wait is over.
func (r *Roster) endStream(now, wait time.Duration, v *viewer, reason *proto.Error) {
	v.seat.viewer = nil
	v.seat = nil
	v.closing = &closing{reason, now + wait}
	r.closeIfDone(now, v)
}

// CloseDelivered closes the streams that waited for their last events, and have them or have waited long enough.
func (r *Roster) CloseDelivered(now time.Duration) {
	for _, v := range r.Viewers.all {
		if v.closing != nil {
			r.closeIfDone(now, v)
		}
	}
}

// StopWaiting closes them at once, because the room is about to leave this worker.
// No tick will come to report a kick, so those streams close too.
func (r *Roster) StopWaiting(now time.Duration) {
	r.unseatKicked(now, r.core.UnreportedKicks())
	r.CloseDelivered(now + LastEventsTime)
}

func (r *Roster) closeIfDone(now time.Duration, v *viewer) {
	if r.core.Undelivered(v.id) && now < v.closing.until {
		return
	}
	r.Viewers.remove(v)
	if v.askedToLeave {
		r.answerLeave(v.route, v.closing.reason)
	} else {
		r.closeStream(v.route, v.closing.reason)
	}
}

// answerLeave closes a stream once Redis knows, so that the seat is free by the time that the socket closes.
func (r *Roster) answerLeave(to Route, reason *proto.Error) {
	r.change()
	r.held = append(r.held, Effect{Kind: Close, To: to, Reason: reason})
}

// Delivered reports whether every viewer has acknowledged all its events.
func (r *Roster) Delivered() bool {
	return !slices.ContainsFunc(r.Viewers.all, func(v *viewer) bool { return r.core.Undelivered(v.id) })
}

// AwaitsGateways reports whether the room has just come here, and some player's gateway may yet attach.
func (r *Roster) AwaitsGateways() bool {
	return slices.ContainsFunc(r.seats, func(s *seat) bool { return s.presence == restored })
}

// Staying returns the seats that have no transfer under way.
func (r *Roster) Staying() (seats []store.Seat) {
	for _, s := range r.seats {
		if !r.transferring(s.player) {
			seats = append(seats, s.Seat)
		}
	}
	return seats
}
