package roomd

import (
	"context"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// watchdogLooks is how often a room must be seen in one call to count as hung.
// Counting looks, not time, keeps a paused process from blaming its rooms.
const watchdogLooks = 10

// watchdog ends a room whose rules never return. Go cannot kill the goroutine,
// which may be spinning, so the worker then drains and exits.
func (w *worker) watchdog() func(context.Context) {
	type sighting struct {
		call  uint64
		looks int
	}
	var rooms []*room
	before, now := map[*room]sighting{}, map[*room]sighting{}
	return loop.Every(w.Clock, w.flags.Watchdog/watchdogLooks, func(context.Context) {
		rooms = w.appendRooms(rooms[:0])
		for _, r := range rooms {
			s := sighting{call: r.inRules.Load()}
			if s.call%2 == 0 {
				continue
			}
			if before[r].call == s.call {
				s.looks = before[r].looks + 1
			}
			if now[r] = s; s.looks == watchdogLooks {
				go r.abandon(w.flags.Watchdog) // waited for through r.done
			}
		}
		before, now = now, before
		clear(now)
		clear(rooms)
	})
}

func (r *room) abandon(after time.Duration) {
	defer r.release()
	r.log.Error("a tick has not returned", "game", r.game.name, "build", r.game.build, "after", after.String())
	r.stopPlaying()
	r.worker.startDrain(errHung)
	r.end(wire.Errorf(proto.CodeRoomFailed, "the game stopped responding in this room"))
}
