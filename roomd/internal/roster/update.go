package roster

import (
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/store"
)

const (
	// lastCallsFor is how long open backend calls keep a room from counting as empty. The rules may never stop making them.
	lastCallsFor = 30 * time.Second
	// storedWithin is when Redis has a change, unless the room is Unsaved.
	storedWithin = 2 * time.Second
)

// Update is the roster as Redis should have it.
type Update struct {
	store.Roster
	// Held are effects that wait until the write of this update has succeeded or failed.
	Held []Effect
}

// TakeUpdate returns what Redis must hear of, and counts it as told.
func (r *Roster) TakeUpdate() *Update {
	r.listing = r.core.Listing()
	seats := r.noteUnreportedKicks()
	u := &Update{Roster: store.Roster{Departed: r.newDepartures, Locks: r.locks, Kept: keptTeams(r.core.Players(), r.seats), Listing: r.listing, Slept: r.core.Slept()}, Held: r.held}
	for _, s := range seats {
		u.Seats = append(u.Seats, store.Seat{Profile: s.Profile, Generation: s.Generation, Player: s.player})
		u.Generation = max(u.Generation, s.Generation)
	}
	for _, s := range r.undone {
		u.Seats = append(u.Seats, s)
		u.Generation = max(u.Generation, s.Generation)
	}
	for session, d := range r.departed {
		u.Generation = max(u.Generation, d.generation)
		if d.joined && d.from != "" && d.at >= r.storedUntil {
			u.Passed = append(u.Passed, store.Passage{Session: session, From: d.from, Generation: d.generation})
		}
	}
	u.Calling = r.occupied && len(r.seats) == 0 && r.calling()
	r.occupied = len(r.seats) > 0 || u.Calling
	r.unsaved = unsaved{}
	return u
}

// noteUnreportedKicks returns the seats whose players the core still has. The rules may kick between ticks, and only
// the next tick reports that. A seat that Redis kept meanwhile would have a new owner join its player again.
func (r *Roster) noteUnreportedKicks() (seats []*seat) {
	kicks := r.core.UnreportedKicks()
	for _, s := range r.seats {
		if i := slices.IndexFunc(kicks, func(k engine.Kick) bool { return k.Player == s.player }); i < 0 {
			seats = append(seats, s)
		} else {
			r.noteDeparture(s.Profile.Session, departure{generation: s.Generation, reason: kickedFor(kicks[i]), at: r.tidied, joined: true, from: s.Profile.From})
		}
	}
	return seats
}

// calling reports whether the room has backend calls that could be lost if it ended now.
func (r *Roster) calling() bool {
	waiting, running := r.core.OpenCalls()
	return waiting+running > 0 && r.tidied-r.callsSince < lastCallsFor
}
