package roomd

import (
	"context"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
	"github.com/roomtide/roomtide/roomd/internal/persist"
	"github.com/roomtide/roomtide/roomd/internal/roster"
)

const (
	// maxCatchUp is how much missed time a room makes up for. Past it the room's
	// clock falls behind the wall's, since dt never changes.
	maxCatchUp = 200 * time.Millisecond
	// transferPatience is when a transfer asks to give up. One that the next room may have accepted still waits for its answer.
	transferPatience = 10 * time.Second
)

// driver runs a playing room's ticks. It passes messages to the roster, steps the core,
// and carries what comes out to the bus and the saver. It never waits for I/O.
type driver struct {
	// Constant, and safe for any goroutine.
	room     *room
	worker   *worker
	game     *hostedGame
	timeline string
	queue    *persist.Queue

	// Owned by the room's goroutine.
	core     engine.Room
	roster   *roster.Roster
	cutter   persist.Cutter
	round    int64         // the tick group's round that the last tick was for
	emitting time.Duration // when the Emit in progress began
	usage    usage
}

func newDriver(now time.Duration, r *room, saved persist.Header, seats map[string]store.Seat) *driver {
	flags := r.worker.flags
	d := &driver{
		room: r, worker: r.worker, game: r.game, timeline: saved.Timeline, queue: persist.NewQueue(now, r.id, r.claim),
		core: r.core, round: r.group.Round(now),
		roster: roster.New(now, r.core, roster.Config{Timeline: saved.Timeline, Grace: flags.Grace, Period: r.game.period}, seats, saved.Away),
	}
	d.cutter = persist.Cutter{
		Core: d.core, Seats: d.roster, Header: d.header, Log: r.log.With("game", r.game.name), Started: now,
		Every: flags.CheckpointEvery, Stagger: time.Duration(ident.Rand.Int64N(int64(flags.CheckpointEvery / 2))),
	}
	return d
}

// tick runs the ticks that are due. Nothing leaves the room while it reads and steps. Then send
// lets out the frames and effects, and save passes on the journal that they rest on.
func (d *driver) tick() {
	clock := d.worker.Clock
	start := clock.Now()
	current := d.room.group.Round(start)
	if current <= d.round {
		return
	}
	d.read(start)
	read := clock.Now()
	steps, stepped := d.step(current, read, start+d.game.period)
	d.send(stepped)
	sent := clock.Now()
	d.save(sent)
	end := clock.Now()

	work := (end - start) / time.Duration(steps)
	d.game.metrics.duration.Observe(work.Seconds())
	d.usage.addTick(end, work)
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
			Reachable: d.worker.leased.Load(), Silent: d.worker.gateways.silent, Elsewhere: d.queue.TakeElsewhere(),
		})
		d.room.gauges.set(&d.game.metrics, players, spectators)
	}
}

func (d *driver) readMail(now time.Duration) {
	for _, m := range d.room.mail.take() {
		if d.roster.Receive(now, m) != nil {
			d.room.log.Warn("unreadable bus record", "kind", m.Kind, "from", m.From)
		}
	}
}

// step runs the rules up to a round. It stops at the deadline, so that a room
// that is too slow to catch up still sends once a period or so.
func (d *driver) step(round int64, now, deadline time.Duration) (steps int, end time.Duration) {
	if skipped := round - d.round - max(int64(maxCatchUp/d.game.period), 2); skipped > 0 {
		d.round += skipped
		d.game.metrics.skipped.Add(float64(skipped))
	}
	for ; steps == 0 || d.round < round && now < deadline; steps++ {
		d.core.Step(now)
		d.round++
		d.game.metrics.lateness.Observe((now - d.room.group.Due(d.round)).Seconds())
		now = d.worker.Clock.Now()
	}
	return steps, now
}

// send lets out a tick's frames and effects. A welcome goes ahead of its stream's frames.
func (d *driver) send(now time.Duration) {
	d.sendEffects()
	d.emitting = now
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
	if report.Ended && d.room.phase() < ending && len(d.core.Transfers()) == 0 {
		over := wire.Errorf(proto.CodeRoomEnded, "the game is over")
		over.Result = slices.Clone(report.Result)
		d.room.end(over)
	}
}

// Frame implements engine.Sink.
func (d *driver) Frame(id engine.ViewerID, kind wire.FrameKind, number uint32, message []byte) {
	to, ok := d.roster.Viewers.RouteFrame(d.emitting, id, kind, number)
	if !ok || d.room.endReason != nil {
		return
	}
	if len(message) > bus.MaxFrame {
		d.room.fail("a snapshot grew to %d bytes, and the limit is %d", len(message), bus.MaxFrame)
		return
	}
	d.game.metrics.addFrame(kind, len(message))
	d.usage.filling.bytes += len(message)
	d.cutter.NoteFrame()
	d.worker.outbox.Send(to.Gateway, d.room.address, bus.Item{Kind: bus.Kind(kind), Stream: to.Stream, Number: uint64(number), Data: message})
}

func (d *driver) sendEffects() { d.perform(d.roster.TakeEffects()) }

// perform carries out a roster's effects. The saver calls it too, for those that were held.
func (d *driver) perform(effects []roster.Effect) {
	outbox, address := d.worker.outbox, d.room.address
	for _, e := range effects {
		switch e.Kind {
		case roster.Welcome:
			outbox.SendJSON(e.To.Gateway, address, bus.Welcome, e.To.Stream, d.welcome(e.Player, e.Cursors))
		case roster.Close:
			outbox.SendJSON(e.To.Gateway, address, bus.Closed, e.To.Stream, e.Reason)
		case roster.KeepAlive:
			outbox.Send(e.To.Gateway, address, bus.Item{Kind: bus.KeepAlive, Stream: e.To.Stream, Number: uint64(e.Number)})
		case roster.StartTransfer:
			t := admission.Transfer{Profile: e.Player.Profile, To: e.Transfer.To, Player: e.Player.ID, Tick: d.core.Tick()}
			t.Profile.Arrival = wire.Arrival{From: d.room.id, Payload: e.Transfer.Payload}
			d.room.transfers.Go(func() { d.transfer(t) })
		case roster.SaveNow:
			loop.Wake(d.worker.saveNow)
		case roster.Departed:
			d.game.metrics.departures.WithLabelValues(string(e.Reason.Code)).Inc()
		case roster.Refused:
			d.game.metrics.refusals.Inc()
		}
	}
}

func (d *driver) welcome(p engine.Player, at engine.Cursors) proto.Welcome {
	role, claim := proto.RolePlayer, d.room.claim
	if p.ID == 0 {
		role = proto.RoleSpectator
	}
	return proto.Welcome{
		Room: d.room.id, Game: d.game.name, Role: role, Player: p.ID, Team: p.Team, TickRate: d.game.rate, Seats: claim.Seats,
		Build: d.game.build, Timeline: d.timeline, Input: at.Input, Command: at.Command, Event: at.Event,
		Options: claim.Options, Schema: d.game.Schema(), Code: claim.Code, Region: claim.Region,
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

// save passes the journal to the saver, with a checkpoint if one is due.
func (d *driver) save(now time.Duration) {
	ready := d.cutter.Step(now, d.queue.State(), d.worker.Store.Ready() == nil)
	if ready.Err != nil {
		d.game.metrics.checkpointErrors.Inc()
	} else if ready.Checkpoint != nil {
		d.game.metrics.checkpointBytes.Observe(float64(ready.StateSize))
	}
	if urgent := d.queue.Put(ready); urgent {
		loop.Wake(d.worker.saveNow)
	}
}

// saveForMove takes the last checkpoint. Inputs that are still queued are not in
// it: gateways send them to the new owner again.
func (d *driver) saveForMove() (store.Write, []roster.Effect, error) {
	now := d.worker.Clock.Now()
	d.readMail(now)
	d.sendEffects()
	final := d.cutter.Final(now)
	if final.Err != nil {
		return store.Write{}, nil, final.Err
	}
	d.game.metrics.checkpointBytes.Observe(float64(final.StateSize))
	last := d.queue.TakeLast(final)
	return last.Write, last.Held, nil
}

func (d *driver) header() persist.Header {
	lastTick := d.worker.Clock.Wall().Add(d.room.group.Due(d.round) - d.worker.Clock.Now())
	return persist.Header{Timeline: d.timeline, Build: d.game.build, LastTick: lastTick.UTC(), Away: d.roster.GraceUsed()}
}
