package roomd

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
	"github.com/roomtide/roomtide/roomd/internal/fair"
	"github.com/roomtide/roomtide/roomd/internal/persist"
	"github.com/roomtide/roomtide/roomd/internal/roster"
)

const (
	// maxCatchUp is how much missed time a room makes up for. Past it the room's
	// clock falls behind the wall's, since dt never changes.
	maxCatchUp = 200 * time.Millisecond
	// lastCallsTime is how long the end of a game waits for its backend calls, which a crash would otherwise lose.
	lastCallsTime = time.Second
)

// driver runs a playing room's ticks. It passes messages to the roster, steps the core,
// and carries what comes out to the bus and the saver. It never waits for I/O.
type driver struct {
	// Constant, and safe for any goroutine.
	room   *room
	worker *worker
	game   *hostedGame
	queue  *persist.Queue
	// awaitsRedis asks the saver for news.
	awaitsRedis atomic.Bool

	// Owned by the holder of the room's lock.
	timeline string
	forked   bool // the timeline must end with this epoch
	core     engine.Room
	roster   *roster.Roster
	cutter   persist.Cutter
	feed     persist.Feed
	hasCut   bool // some journal has left the room
	held     []heldEffect
	life     life
	round    int64         // the tick group's round that the last tick was for
	now      time.Duration // when the last tick's sending began
	// A room at rest may put its ticks off until the round restsUntil. owed is the first of this turn's that could not wait.
	restsUntil, owed int64
	ended            time.Duration // when the last turn did
	shown            time.Duration // when a viewer was last sent a frame
	// callsAwaited is since when a game that is over has waited only for running calls.
	callsAwaited time.Duration
	usage        usage
	sample       *sample // nil unless one is being taken
}

func newDriver(now time.Duration, r *room, a *arrival) *driver {
	w, timeline := r.worker, a.Header.Timeline
	seating := roster.Config{Timeline: timeline, Epoch: r.claim.Fence.Epoch, Follows: a.follows, Recalled: a.recalled, Left: a.left, Period: r.game.period}
	seating.Grace, seating.KeepSeats = cmp.Or(r.game.Life().Grace, w.flags.Grace), r.game.Life().KeepSeats
	if r.claim.Code != "" {
		seating.HostGrace = w.flags.HostGrace
	}
	away := a.Header.Away
	if a.JournalBytes+len(a.unsaved) > 0 { // any of those players may have been back since the checkpoint
		away = nil
	}
	d := &driver{
		room: r, worker: w, game: r.game, timeline: timeline, core: r.core, round: r.group.Round(now), now: now, ended: now, shown: now,
		queue:  persist.NewQueue(now, r.id, r.claim, a.saved, a.Whole),
		roster: roster.New(now, r.core, seating, a.seats, away, a.memory),
	}
	d.life.driver = d
	d.usage.total.from = now
	d.feed = persist.Feed{
		Summary: persist.Summary{Timeline: timeline, Release: w.Release, Build: d.game.build}, Roster: d.roster,
		Send: func(position uint64, item bus.Item) {
			w.outbox.Send(w.witnesses, d.addressAt(position), item)
			w.spokeAt.Store(int64(d.now))
		},
	}
	d.cutter = persist.Cutter{
		Core: d.core, Seats: d.roster, Header: d.header, OnCut: d.onCut, Log: r.log.With("game", r.game.name), Started: now,
		Every: w.flags.CheckpointEvery, Stagger: time.Duration(ident.Rand.Int64N(int64(w.flags.CheckpointEvery / 2))),
		Trial: r.claim.Trial, Journal: a.unsaved, Journaled: a.JournalBytes,
	}
	if w.Store.Sharded() {
		d.cutter.Unsettled = func() bool { return r.unsettled.Swap(false) }
	}
	return d
}

// tick runs the ticks that are due. Nothing leaves the room while it reads and steps. Then send
// lets out the journal, the frames and the effects, and save passes the journal on for Redis.
func (d *driver) tick() {
	clock := d.worker.Clock
	start := clock.Now()
	current := d.room.group.Round(start)
	if current <= d.round {
		return
	}
	d.owed = max(d.round+1, min(d.restsUntil, current))
	waited := start - max(d.room.group.Due(d.owed), d.ended)
	if d.atRest() { // before reading, so that mail which comes later undoes it
		d.restsUntil = current + int64(restingTurn/d.game.period)
		d.room.nextTurn.Store(d.restsUntil)
	}
	d.read(start)
	read := clock.Now()
	steps, stepped := d.step(current, read, start)
	d.send(stepped)
	sent := clock.Now()
	d.save(sent)
	end := clock.Now()

	d.ended = end
	d.room.task.Steps = steps
	if d.restsUntil > current && !d.atRest() {
		d.restsUntil = 0
		d.room.nextTurn.Store(0)
	}
	if d.round < current {
		d.worker.scheduler.Submit(&d.room.task)
	}

	work := (end - start) / time.Duration(steps)
	if d.room.demand.add(work, steps, waited > d.game.period) {
		loop.Wake(d.worker.renewNow)
	}
	d.game.metrics.duration.Observe(work.Seconds())
	d.usage.addTurn(end, work, steps, &d.room.spent)
	if work > d.game.period {
		d.game.metrics.overruns.Inc()
		d.usage.overruns++
		if d.worker.overrunLogs.AllowN(clock.Wall(), 1) {
			d.room.log.Warn("tick overrun", "game", d.game.name, "build", d.game.build, "tick", d.core.Tick(),
				"players", d.roster.Len(), "steps", steps, "budget_ms", ms(d.game.period),
				"messages_ms", ms(read-start), "rules_ms", ms(stepped-read), "encode_ms", ms(sent-stepped), "save_ms", ms(end-sent))
		}
	}
}

// read tells the roster what has happened since the last tick.
func (d *driver) read(now time.Duration) {
	d.readMail(now)
	if d.roster.TidyDue(now) {
		players, spectators := d.roster.Tidy(now, roster.Fleet{
			Reachable: d.worker.leased.Load(), Unsaved: d.queue.Failing(now),
			Silent: d.worker.gateways.silent, Elsewhere: d.queue.TakeElsewhere(),
			Crowded: d.worker.crowded.Load(), Editing: d.worker.flags.Editing != nil && d.worker.flags.Editing(d.game.name),
		})
		d.room.gauges.set(&d.game.metrics, players, spectators, d.cutter.Failing())
		d.usage.players = max(d.usage.players, players)
		d.usage.spectators = max(d.usage.spectators, spectators)
		d.room.gauges.setFollowed(&d.game.metrics, d.core.Followed())
	}
}

func (d *driver) readMail(now time.Duration) {
	for m := range d.room.mail.take().all {
		var err error
		if m.Kind == bus.Sleep || m.Kind == bus.Close {
			err = d.life.order(now, m.Item)
		} else {
			err = d.roster.Receive(now, m)
		}
		if err != nil {
			d.room.log.Warn("unreadable bus record", "kind", m.Kind, "from", m.From)
		}
	}
}

// step runs the rules up to a round, or until the turn that began at start is over.
func (d *driver) step(round int64, now, start time.Duration) (steps int, end time.Duration) {
	if skipped := round - d.round - max(int64(maxCatchUp/d.game.period), 2); skipped > 0 {
		d.round += skipped
		d.game.metrics.skipped.Add(float64(skipped))
		d.usage.skipped += skipped
	}
	for ; steps == 0 || d.round < round && !d.turnIsOver(now-start); steps++ {
		d.core.Step(now)
		d.round++
		if d.round >= d.owed {
			d.game.metrics.lateness.Observe((now - d.room.group.Due(d.round)).Seconds())
		}
		now = d.worker.Clock.Now()
	}
	return steps, now
}

// turnIsOver is true after a slice if other rooms wait. Otherwise it is after a
// period, so that a room that is too slow to catch up still sends about that often.
func (d *driver) turnIsOver(spent time.Duration) bool {
	return spent >= d.game.period || spent >= fair.Slice && d.worker.scheduler.Contended()
}

// atRest reports whether viewers have had nothing for so long that they would not notice a missed tick.
func (d *driver) atRest() bool { return d.now-d.shown > time.Second }

// send lets out a tick's frames and effects. A welcome goes ahead of its stream's frames.
func (d *driver) send(now time.Duration) {
	d.now = now
	d.sendEffects()
	report, err := d.core.Emit(d)
	if err != nil {
		d.room.fail("%v", err)
		return
	}
	d.game.metrics.add(report)
	for _, warning := range report.Warnings {
		d.room.log.Warn("game mistake", "game", d.game.name, "warning", warning)
	}
	d.roster.AfterTick(now, report)
	d.sendEffects()
	d.life.afterTick(now, report.Ended)
	if report.Ended && d.room.endReason == nil && len(d.core.Transfers())+len(d.held) == 0 && d.callsAreOver(now) && !d.roster.AwaitsGateways() {
		over := *cmp.Or(d.life.closing, errGameOver)
		over.Result = slices.Clone(report.Result)
		d.room.end(&over)
	}
}

var errGameOver = wire.GameOver(nil)

// callsAreOver reports whether a game that is over has waited long enough for its backend calls.
// With no player to keep waiting, that is until they have their outcomes.
func (d *driver) callsAreOver(now time.Duration) bool {
	waiting, running := d.core.OpenCalls()
	if waiting > 0 || d.callsAwaited == 0 {
		d.callsAwaited = now
	}
	return waiting == 0 && (running == 0 || d.roster.Len() > 0 && now-d.callsAwaited >= lastCallsTime)
}

// resendLastEvents stands in for a tick in a room that is ending, and reports whether viewers have all their events.
func (d *driver) resendLastEvents(now time.Duration) bool {
	d.now = now
	for m := range d.room.mail.take().all {
		if m.Kind == bus.Client || m.Kind == bus.Detach {
			_ = d.roster.Receive(now, m) // these have no JSON to be unreadable
		}
	}
	d.core.Resend(now, d)
	d.roster.CloseDelivered(now)
	d.sendEffects()
	return d.roster.Delivered()
}

// Frame implements engine.Sink.
func (d *driver) Frame(id engine.ViewerID, kind wire.FrameKind, number uint32, message []byte) {
	to, ok := d.roster.Viewers.RouteFrame(d.now, id, kind, number)
	if !ok || d.room.failed() {
		return
	}
	if len(message) > bus.MaxFrame {
		d.room.fail("a snapshot grew to %d bytes, and the limit is %d", len(message), bus.MaxFrame)
		return
	}
	d.game.metrics.addFrame(kind, len(message))
	d.shown = d.now
	d.usage.filling.bytes += len(message)
	if d.sample != nil && d.sample.viewer == id {
		d.sample.add(kind, message)
	}
	d.worker.outbox.Send(to.Gateway, d.addressFor(to.Gateway), bus.Item{Kind: bus.Kind(kind), Stream: to.Stream, Number: uint64(number), Data: message})
}

// sendEffects carries out the roster's effects.
func (d *driver) sendEffects() {
	outbox := d.worker.outbox
	for _, e := range d.roster.TakeEffects() {
		switch to := e.To.Gateway; e.Kind {
		case roster.Welcome:
			d.sendWelcome(e)
		case roster.Screened, roster.Heard:
			d.answerSpectator(e)
		case roster.Close:
			outbox.SendJSON(to, d.addressFor(to), bus.Closed, e.To.Stream, e.Reason)
		case roster.KeepAlive: // it shows nothing new
			outbox.Send(to, d.room.address, bus.Item{Kind: bus.KeepAlive, Stream: e.To.Stream, Number: uint64(e.Number)})
		case roster.StartTransfer:
			t := admission.Transfer{Profile: e.Player.Profile, To: e.Transfer.To, Player: e.Player.ID, Tick: d.core.Tick()}
			t.Profile.Arrival = wire.Arrival{From: d.room.id, Payload: e.Transfer.Payload}
			d.onceSaved(func() { d.room.transfers.Go(func() { d.transfer(t) }) })
		case roster.SaveNow:
			loop.Wake(d.worker.saveNow)
		case roster.Forked: // a move gives every viewer a new welcome
			d.forked = true
			d.room.enter(lastTick)
		case roster.Departed:
			d.game.metrics.departures.WithLabelValues(string(e.Reason.Code)).Inc()
		case roster.Refused:
			d.game.metrics.refusals.Inc()
		}
	}
}

func (d *driver) welcome(p engine.Player, at engine.Cursors) proto.Welcome {
	role, claim := proto.RolePlayer, d.room.claim
	var delay time.Duration
	if p.ID == 0 {
		role, delay = proto.RoleSpectator, d.core.SpectatorDelay()
	}
	return proto.Welcome{
		Room: d.room.id, Game: d.game.name, Role: role, Player: p.ID, Team: p.Team, TickRate: d.game.rate, Seats: claim.Seats,
		Build: d.game.build, Timeline: d.timeline, Input: at.Input, Command: at.Command, Event: at.Event,
		Options: claim.Options, Schema: d.game.Schema(), Code: claim.Code, Region: claim.Region, DelayMs: int(delay.Milliseconds()),
	}
}
