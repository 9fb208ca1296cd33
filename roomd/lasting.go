package roomd

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// shortestSleep keeps a room awake for this long after a message, and before an alarm.
const shortestSleep = 5 * time.Second

var errAsleep = wire.Errorf(proto.CodeRoomEnded, "the room has gone to sleep")

// life is a playing room's messages from its backend, and its way to a sleep or an end. The holder of the room's lock owns it.
type life struct {
	*driver
	posted     []postedMessage // those that no tick has had yet
	awakeUntil time.Duration
	// sleepy is set for one tick, after a matchmaker has found the room unused.
	sleepy bool
	// closing is what viewers are to be told, once the rules have been shut from outside.
	closing *proto.Error
}

type postedMessage struct {
	key   string
	saved chan struct{}
}

// order takes an item of the kind bus.Sleep or bus.Close.
func (l *life) order(now time.Duration, item bus.Item) error {
	if item.Kind == bus.Sleep {
		l.sleepy = l.maySleep(now)
		return nil
	}
	var order store.Closing
	err := json.Unmarshal(item.Data, &order)
	if err == nil && order.Reason != nil {
		l.shut(engine.Reason(order.Why), order.Reason)
	}
	return err
}

// shut ends the room. If its rules must hear of that, it goes on as after the game's own end.
func (l *life) shut(why engine.Reason, reason *proto.Error) {
	if !l.game.Life().Closes {
		l.room.end(reason)
	} else if l.closing == nil {
		l.closing = reason
		l.core.Shut(why)
	}
}

// maySleep is false during a trial, since the archive would replace the state that a rollback needs.
func (l *life) maySleep(now time.Duration) bool {
	if l.cutter.Trial && !l.cutter.Failing() {
		return false
	}
	waiting, running := l.core.OpenCalls()
	alarm := l.core.Alarm()
	return l.roster.Len()+waiting+running+len(l.held)+len(l.posted) == 0 && now >= l.awakeUntil && (alarm == 0 || alarm > shortestSleep)
}

// afterTick acknowledges messages, and stops a room that was idle both before the tick and after it.
// So no answer to a call is left that the rules have not had.
func (l *life) afterTick(now time.Duration, ended bool) {
	l.posted = slices.DeleteFunc(l.posted, func(m postedMessage) bool {
		applied := l.core.Applied(m.key)
		if applied {
			l.onceSaved(func() { close(m.saved) })
		}
		return applied
	})
	if l.sleepy && !ended && l.maySleep(now) && l.room.phase() == playing {
		l.room.bound = store.Destination{Sleep: true}
		l.room.enter(lastTick)
	}
	l.sleepy = false
}

// post queues a message. Unless it is refused, saved is closed once Redis has the tick that applied it.
func (l *life) post(now time.Duration, m engine.Message, saved chan struct{}) *proto.Error {
	if l.cutter.Failing() {
		return wire.Errorf(proto.CodeUnavailable, "the room's state cannot be saved, so it takes no message")
	}
	if refusal := l.core.Post(m); refusal != nil {
		return refusal
	}
	if l.awakeUntil = now + shortestSleep; l.core.Applied(m.Key) {
		l.onceSaved(func() { close(saved) })
	} else {
		l.posted = append(l.posted, postedMessage{m.Key, saved})
	}
	return nil
}

// causedFailure reports whether the tick that stopped the room had a message, which then has not taken effect.
func (l *life) causedFailure(key string) bool {
	return l.core.Applied(key) && slices.ContainsFunc(l.posted, func(m postedMessage) bool { return m.key == key })
}

// post leaves a message's outcome open if its room stops, unless a repeat would only make the room fail again.
func (w *worker) post(ctx context.Context, p bus.PostRequest) (struct{}, *proto.Error) {
	r := w.host(p.Room) // the request may have overtaken the Host of a room that has just woken
	refusal := r.doAndSave(ctx, func(saved chan struct{}) *proto.Error {
		refusal := r.driver.life.post(w.Clock.Now(), p.Message, saved)
		if refusal != nil {
			r.game.metrics.messages.WithLabelValues(messageRefused).Inc()
		} else {
			r.game.metrics.messages.WithLabelValues(messageTaken).Inc()
		}
		return refusal
	})
	select {
	case <-r.done:
		if refusal == errNotHere && r.exit == engine.Failed && r.driver != nil && r.driver.life.causedFailure(p.Key) {
			refusal = r.endReason
		}
	default:
	}
	return struct{}{}, refusal
}
