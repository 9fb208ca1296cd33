package roomd

import (
	"context"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/roomd/internal/persist"
	"github.com/roomtide/roomtide/roomd/internal/roster"
)

// Nothing leaves a room unless the journal that it rests on would survive the worker. This file
// holds the two ways out: to a gateway after witnesses, and to anything else after Redis.

// transferPatience is when a transfer asks to give up. One that the next room may have accepted still waits for its answer.
const transferPatience = 10 * time.Second

// heldEffect may be carried out once Redis has the journal up to its position.
type heldEffect struct {
	position uint64
	carryOut func()
}

// onceSaved holds an effect on another room until Redis has all that has happened in this one.
func (d *driver) onceSaved(carryOut func()) {
	d.held = append(d.held, heldEffect{d.core.Position(), carryOut})
}

// addressFor returns the address for an item to a gateway, having sent witnesses all that the item rests on.
func (d *driver) addressFor(gateway bus.Peer) bus.Room {
	if d.feed.Showing(d.now, gateway, d.core.Position()) {
		d.cutter.Cut(d.now)
	}
	return d.addressAt(d.feed.Position())
}

func (d *driver) addressAt(position uint64) bus.Room {
	return bus.Room{ID: d.room.id, Fence: d.room.claim.Fence, Position: position}
}

func (d *driver) onCut(now time.Duration, piece []byte) {
	d.hasCut = true
	d.feed.Put(now, piece, d.core.Position(), d.queue.Saved())
}

// save passes the journal to the saver, with a checkpoint if one is due.
func (d *driver) save(now time.Duration) {
	waiting := d.commit()
	if waiting {
		d.cutter.Cut(now)
	}
	if d.room.forgotten.Load() && d.room.forgotten.Swap(false) {
		d.cutter.Repair(now)
	}
	ready := d.cutter.Step(now, d.queue.State(), d.worker.Store.CanSave(d.room.id))
	d.room.onTrial.Store(d.cutter.Trial)
	d.count(ready)
	// While Redis is away, the saver's usual pace is enough.
	if urgent := d.queue.Put(ready); urgent || waiting && d.queue.State() != persist.NeedsCheckpoint {
		loop.Wake(d.worker.saveNow)
	}
}

func (d *driver) count(ready persist.Ready) {
	if ready.Err != nil {
		d.game.metrics.checkpointErrors.Inc()
	} else if ready.Checkpoint != nil {
		d.game.metrics.checkpointBytes.Observe(float64(ready.StateSize))
		d.room.stateBytes.Store(int64(ready.StateSize))
	}
}

// commit starts the backend calls and the held effects whose ticks Redis has, and reports whether others still wait.
func (d *driver) commit() (waiting bool) {
	if calls, _ := d.core.OpenCalls(); calls > 0 || len(d.held) > 0 {
		saved := d.queue.Saved().Position
		d.core.Commit(saved)
		for ; len(d.held) > 0 && d.held[0].position <= saved; d.held = d.held[1:] {
			d.held[0].carryOut()
		}
		calls, _ = d.core.OpenCalls()
		waiting = calls > 0 || len(d.held) > 0
	}
	d.awaitsRedis.Store(waiting)
	return waiting
}

// saved is the saver's news that a write has succeeded or failed.
func (d *driver) saved(save persist.Save) {
	d.closeHeld(save.Held)
	if d.awaitsRedis.Load() {
		loop.Wake(d.room.news)
	}
}

// closeHeld answers the leaves that waited for a write. Any goroutine may call it.
func (d *driver) closeHeld(held []roster.Effect) {
	for _, e := range held {
		d.worker.outbox.SendJSON(e.To.Gateway, d.room.address, bus.Closed, e.To.Stream, e.Reason)
	}
}

// transfer asks matchmakers to carry a transfer out, until one tells how it went or the room stops.
func (d *driver) transfer(t admission.Transfer) {
	r, clock := d.room, d.worker.Clock
	request := bus.TransferRequest{Transfer: t, Region: r.claim.Region}
	for began := clock.Now(); ; request.GiveUp = clock.Now()-began > transferPatience {
		ctx, cancel := context.WithTimeout(r.ctx, bus.RequestTimeout)
		answer, unknown := bus.Transfer.Request(ctx, d.worker.Bus, bus.Matchmakers, request)
		cancel()
		if unknown == nil {
			r.do(r.ctx, func() { d.roster.TransferAnswered(t.Player, answer.Refusal) })
			return
		}
		if !clock.Sleep(r.ctx, 200*time.Millisecond) {
			return
		}
	}
}

// saveForMove takes the last write. Inputs that are still queued are not in
// it: gateways send them to the new owner again.
func (d *driver) saveForMove() (persist.Save, error) {
	now := d.worker.Clock.Now()
	d.readMail(now)
	d.roster.StopWaiting(now)
	d.sendEffects()
	if d.forked {
		d.timeline = ident.New()
		d.core.NewTimeline()
		d.room.noteBreak(persist.Forked)
	}
	return d.takeWhole()
}

// takeWhole returns a write with which Redis has all of the room.
func (d *driver) takeWhole() (persist.Save, error) {
	now := d.worker.Clock.Now()
	whole := d.cutter.Whole(now)
	d.count(whole)
	if save, ok := d.queue.TakeWhole(now, whole); ok {
		return save, nil
	}
	return persist.Save{}, whole.Err
}

func (d *driver) header() persist.Header {
	lastTick := d.worker.Clock.Wall().Add(d.room.group.Due(d.round) - d.worker.Clock.Now())
	return persist.Header{
		Timeline: d.timeline, Build: d.game.build, Epoch: d.room.claim.Fence.Epoch, Position: d.core.Position(),
		LastTick: lastTick.UTC(), Away: d.roster.GraceUsed(),
	}
}
