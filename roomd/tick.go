package roomd

import (
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	// maxCatchUp is how much missed time a room makes up for. Past it the room's
	// clock falls behind the wall's, since dt never changes.
	maxCatchUp = 200 * time.Millisecond
	// tidyEvery paces the work that needs no precision: grace periods, idle streams and gauges.
	tidyEvery = 250 * time.Millisecond
)

// tick runs the ticks that are due, and sends what came of them. It does no I/O.
func (r *room) tick() {
	start := r.worker.Clock.Now()
	current := r.slot.Round(start)
	if current <= r.round {
		return
	}
	m := &r.game.metrics
	if skipped := current - r.round - max(int64(maxCatchUp/r.game.period), 2); skipped > 0 {
		r.round += skipped
		m.skipped.Add(float64(skipped))
	}

	r.readMail(start)
	if start-r.tidied >= tidyEvery {
		r.tidy(start)
	}
	read := r.worker.Clock.Now()
	// A room that is too slow to catch up still sends once a period or so.
	stepped, steps := read, time.Duration(0)
	for steps == 0 || r.round < current && stepped-start < r.game.period {
		r.core.Step(stepped)
		r.round++
		m.lateness.Observe((stepped - r.slot.Due(r.round)).Seconds())
		stepped, steps = r.worker.Clock.Now(), steps+1
	}
	r.emit(stepped)
	emitted := r.worker.Clock.Now()
	r.record(emitted)
	end := r.worker.Clock.Now()

	work := (end - start) / steps
	m.duration.Observe(work.Seconds())
	r.usage.addTick(end, work)
	if work > r.game.period {
		m.overruns.Inc()
		r.usage.overruns++
		if r.worker.overrunLogs.Allow() {
			r.log.Warn("tick overrun", "game", r.game.name, "build", r.game.build, "tick", r.core.Tick(),
				"players", len(r.seats), "steps", int(steps), "budget_ms", ms(r.game.period),
				"messages_ms", ms(read-start), "rules_ms", ms(stepped-read), "encode_ms", ms(emitted-stepped), "save_ms", ms(end-emitted))
		}
	}
}

func ms(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func (r *room) emit(now time.Duration) {
	r.now = now
	report, err := r.core.Emit(r)
	if err != nil {
		r.fail("%v", err)
		return
	}
	r.game.metrics.add(report)
	r.obey(report, now)
}

func (r *room) obey(report *engine.Report, now time.Duration) {
	for _, warning := range report.Warnings {
		r.log.Warn("game mistake", "game", r.game.name, "warning", warning)
	}
	for _, id := range report.Overflowed {
		if v := r.viewers[id]; v != nil {
			r.close(v, wire.Errorf(proto.CodeTimeout, "too many events went unacknowledged"))
		}
	}
	for _, kick := range report.Kicked {
		for _, s := range r.seats {
			if s.player == kick.Player {
				r.unseat(s, wire.Errorf(proto.CodeKicked, "%s", kick.Reason), now)
			}
		}
	}
	r.mindDoors(now)
	if report.Ended && r.ending == nil && len(r.core.Transfers()) == 0 {
		r.ending = wire.Errorf(proto.CodeRoomEnded, "the game is over")
		r.ending.Result = append([]byte(nil), report.Result...)
	}
}

func (r *room) tidy(now time.Duration) {
	// A long pause was this process's own, and is not held against a player.
	elapsed := min(now-r.tidied, tidyEvery+2*r.game.period)
	r.tidied = now
	spectators := r.tidyViewers(now)
	r.tidySeats(now, elapsed)
	r.count(len(r.seats), spectators)
}

// usageWindow is the time that an operator's figures for a room cover.
const usageWindow = 5 * time.Second

// usage is what a room costs, for operators who look for the worst.
type usage struct {
	filling, last tally
	overruns      int
}

type tally struct {
	from, to    time.Duration
	ticks       int
	work, worst time.Duration
	bytes       int
}

func (u *usage) addTick(now, work time.Duration) {
	t := &u.filling
	if t.from == 0 {
		t.from = now - work
	}
	t.to, t.ticks, t.work, t.worst = now, t.ticks+1, t.work+work, max(t.worst, work)
	if now-t.from >= usageWindow {
		u.last, u.filling = *t, tally{from: now}
	}
}

// recent returns the last whole window, or what there is of the first.
func (u *usage) recent() tally {
	if u.last.ticks == 0 {
		return u.filling
	}
	return u.last
}
