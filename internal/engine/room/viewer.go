package room

import (
	"time"

	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/proto"
)

const (
	// resyncEvery is how often a viewer's requests for a keyframe are granted. One that
	// comes sooner waits.
	resyncEvery = 200 * time.Millisecond
	// eventWindow is the most events that are on their way to a viewer.
	eventWindow = 1024
	// Events are sent again after two round trips and firstResend without an
	// acknowledgement, and then less often, down to once in lastResend.
	firstResend = 300 * time.Millisecond
	lastResend  = 2 * time.Second
)

// eventCursor is where a viewer stands in its queue of events.
type eventCursor struct {
	acked, sent uint32
	// since is when the viewer last made progress or was sent everything again.
	since   time.Duration
	resends int
}

// viewer is one outgoing stream: a player's, or a gateway's for its spectators.
type viewer struct {
	connection
	player *player // nil for spectators
	events eventCursor

	wantsKeyframe bool
	nextKeyframe  proto.Tick // the first tick at which it may have one

	// A player's own snapshots. Spectators share theirs.
	stream state.Stream
	number uint32
}

// cutOff reports whether the viewer's player has left, or has lost events that the viewer needed.
func (v *viewer) cutOff() bool { return v.player != nil && v.player.connection != &v.connection }

func (v *viewer) keyframeDue(tick proto.Tick) bool { return v.wantsKeyframe && tick >= v.nextKeyframe }

func (v *viewer) grantKeyframe(sim *simulation) {
	v.wantsKeyframe = false
	v.nextKeyframe = sim.tick + proto.Tick(sim.game.ticks(resyncEvery))
}

// resendIfLate goes back to the first unacknowledged event, if the viewer has been silent for too long.
func (v *viewer) resendIfLate(now time.Duration) {
	c := &v.events
	switch {
	case c.sent == c.acked:
		c.since = now
	case now-c.since >= 2*v.roundTrip+min(firstResend<<min(c.resends, 8), lastResend):
		c.sent = c.acked
		c.since = now
		c.resends++
	}
}
