package roster

import (
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/store"
)

// rejoin seats the players whose joins a new timeline has undone. A refused one is told on attaching.
// The timeline may also have undone the end of a transfer, whose player then takes up a place until
// the outcome is known again. Those who find the room full wait for that. It reports whether any wait has ended.
func (r *Roster) rejoin(now time.Duration) bool {
	waiting := len(r.undone)
	r.undone = slices.DeleteFunc(r.undone, func(s store.Seat) bool {
		_, refusal := r.join(now, s)
		return refusal != errNoSeat || len(r.core.Transfers()) == 0
	})
	return len(r.undone) < waiting
}

func (r *Roster) awaitsRejoin(session string) bool {
	return slices.ContainsFunc(r.undone, func(s store.Seat) bool { return s.Profile.Session == session })
}
