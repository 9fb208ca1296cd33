package roomd

import (
	"context"

	"github.com/roomtide/roomtide/internal/fleet/loop"
)

// While a room plays, the scheduler's goroutines run its ticks and its own goroutine runs its
// requests. Whichever holds the room's lock may use its core and its driver.

// lock is a channel, because the simulation's clock stands still while anything waits for a mutex.
type lock chan struct{}

func (l lock) acquire() { l <- struct{}{} }
func (l lock) release() { <-l }

// request is work for a room between two ticks. ran is told whether the room was still playing.
type request struct {
	run func()
	ran chan bool
}

// play puts the room on the schedule, and runs requests for as long as it plays.
func (r *room) play() {
	r.game.metrics.rooms.Inc()
	r.lock.release()
	r.group.add(r)
	if r.tickAtOnce {
		r.worker.scheduler.Submit(&r.task)
	}
	for r.isPlaying() {
		select {
		case <-r.ctx.Done():
		case request := <-r.requests:
			request.ran <- r.between(request.run)
		case <-r.news:
			r.between(func() { r.driver.commit() })
		}
	}
	r.stopTicking()
	r.awaitLastTurn()
	r.gauges.set(&r.game.metrics, 0, 0, false)
	r.gauges.setFollowed(&r.game.metrics, 0)
}

// awaitLastTurn leaves the room to its own goroutine. A turn that comes later does nothing.
func (r *room) awaitLastTurn() {
	r.lock.acquire()
	r.lock.release()
}

// between runs f between two ticks, and reports false if the room has stopped instead.
func (r *room) between(f func()) bool {
	r.lock.acquire()
	defer r.lock.release()
	if !r.isPlaying() {
		return false
	}
	r.nextTurn.Store(0)
	r.guard(f)
	if r.endReason == nil {
		r.guard(r.driver.sendEffects)
	}
	return true
}

// turn runs the ticks that are due.
func (r *room) turn() {
	r.lock.acquire()
	defer r.lock.release()
	if !r.isPlaying() {
		return
	}
	r.guard(r.driver.tick)
	if r.phase() == lastTick {
		r.worker.outbox.FlushAll()
		r.guard(r.stopForMove)
	}
	if !r.isPlaying() {
		loop.Wake(r.news)
	}
}

// stopTicking takes the room off the schedule. It may be called twice.
func (r *room) stopTicking() {
	if r.group.remove(r) {
		r.game.metrics.rooms.Dec()
	}
}

// do runs f between two ticks, and reports whether it did.
func (r *room) do(ctx context.Context, f func()) bool {
	ran := make(chan bool, 1)
	select {
	case r.requests <- request{f, ran}:
	case <-r.done:
		return false
	case <-ctx.Done():
		return false
	}
	select {
	case did := <-ran:
		return did
	case <-ctx.Done():
		return false
	}
}
