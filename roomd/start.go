package roomd

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/proto"
	"github.com/roomtide/roomtide/roomd/internal/persist"
	"github.com/roomtide/roomtide/roomd/internal/roster"
)

const (
	// maxMissed is the longest pause that a room makes up for.
	maxMissed = time.Second
	// After a crash, a room asks witnesses and gateways this often, and at most recallTries times.
	recallEvery = 25 * time.Millisecond
	recallTries = 12
)

// arrival is a room that has been restored, and how it is to go on.
type arrival struct {
	*persist.Restorer
	latest   store.Saved
	seats    map[string]store.Seat
	memory   roster.Memory
	recalled []proto.PlayerID // those whom the witnesses added
	left     []engine.Player  // and those whom they took away
	// unsaved is the journal that only witnesses had, and saved the position before it.
	unsaved []byte
	saved   uint64
	broken  persist.Break
	woken   bool
	follows bus.Point // as in roster.Config
}

// restore builds the room's core, new or from what was saved, and starts to play.
func (r *room) restore() {
	a := arrival{Restorer: &persist.Restorer{
		Game: r.game.Game, Claim: r.claim, Log: r.log, Progress: func() { r.inRules.Add(2) },
		Setup: engine.Setup{ID: r.id, Seed: ident.Rand.Uint64(), Seats: r.claim.Seats, Options: r.claim.Options, Key: r.claim.Key, Payload: r.claim.Payload},
	}}
	if r.claim.Crashes > 0 {
		r.askAround() // the answers come while Redis is read
	}
	for _, step := range []func(*arrival){r.loadLatest, r.rebuild, r.recall, r.ready, r.saveFirst, r.begin} {
		if r.phase() == restoring {
			step(&a)
		}
	}
}

// ask makes a request for a room that is starting. Without an answer that it can use, the room is lost.
func (r *room) ask(request func() error) bool {
	if r.retry(request) != nil {
		r.lose()
	}
	return r.phase() == restoring
}

func (r *room) load(which store.Copy) (saved store.Saved, ok bool) {
	ok = r.ask(func() (err error) {
		saved, err = r.worker.Store.RoomState.Load(r.ctx, r.id, r.claim, which)
		return err
	})
	return saved, ok
}

// rebuild makes the core from the best of Redis's copies.
func (r *room) rebuild(a *arrival) {
	defer func() { r.core = a.Core }()
	latest, ok := a.latest, true
	if r.claim.HasState && latest.Checkpoint == nil {
		r.onTrial.Store(false)
		r.claim.Stateless = true
		r.fail("Redis has lost the room's state")
		return
	}
	if r.claim.FailedEpoch != 0 {
		var returned bool
		if kept, ok := r.load(store.Kept); ok {
			r.inTurn(func() { returned = a.FromKept(kept, latest) })
		}
		ok = !returned && r.phase() == restoring
	}
	if !ok {
		return
	}
	var damage error
	r.inTurn(func() { damage = a.FromLatest(latest) })
	if errors.Is(damage, persist.ErrNeedsPrevious) {
		damage = nil // a panic ends the room with its own reason
		if previous, ok := r.load(store.Previous); ok {
			r.inTurn(func() { damage = a.FromPrevious(previous) })
		}
	}
	if damage != nil {
		r.fail("the room's state could not be restored: %v", damage)
	}
}

// recall finds out whether the timeline can go on. After a crash it fences the gateways,
// and adds what witnesses hold until the room has all that any viewer saw.
func (r *room) recall(a *arrival) {
	w := r.worker
	a.saved = r.core.Position()
	// A move nearly always leaves just a checkpoint. On a Cluster, a journal may mean that the room's shard has lost that.
	doubtful := w.Store.Sharded() && a.JournalBytes > 0
	if a.Origin == persist.Created || a.Origin == persist.Moved && a.Diverged == 0 && a.Whole && !doubtful {
		if a.JournalBytes == 0 { // a journal may span later owners than its checkpoint's
			a.follows = bus.Point{Epoch: a.Header.Epoch, Position: a.saved}
		}
		return
	}
	stored := r.core.Players()
	r.core.WatchLeaves(func(p engine.Player) { a.left = append(a.left, p) })
	defer r.core.WatchLeaves(nil)
	recovery := &persist.Recovery{From: a.Restorer, Release: w.Release, Build: r.game.build}
	for try, mayMend := 0, true; try < recallTries && mayMend && r.phase() == restoring; try++ {
		if try > 0 || r.claim.Crashes == 0 {
			r.askAround()
		}
		r.awaitAnswers(recallEvery, func(m roster.Message) bool {
			if m.Kind == bus.Shown {
				recovery.Shown(m.From, m.Stream, m.Number)
			} else {
				r.inTurn(func() { recovery.Recalled(m.Data) })
			}
			_, mayMend = recovery.Break()
			return mayMend && r.phase() == restoring
		})
	}
	a.broken, _ = recovery.Break()
	if a.broken == persist.Unbroken {
		a.follows = recovery.Point()
	}
	a.memory, a.unsaved = recovery.Memory(), recovery.Journal
	for _, p := range slices.Concat(r.core.Players(), a.left) {
		if !slices.ContainsFunc(stored, func(s engine.Player) bool { return s.ID == p.ID }) {
			a.recalled = append(a.recalled, p.ID)
		}
	}
}

// askAround asks witnesses what they hold, and gateways what they have shown.
func (r *room) askAround() {
	r.worker.outbox.Send(bus.Witnesses, r.address, bus.Item{Kind: bus.Recall})
	r.announce(bus.Gateways, r.address, bus.Recover, "")
}

// loadLatest reads the room's seats and its latest state. A recovery waits for both, so they are asked for at once.
func (r *room) loadLatest(a *arrival) {
	var seats sync.WaitGroup
	defer seats.Wait()
	seats.Go(func() {
		r.ask(func() (err error) {
			a.seats, err = r.worker.Store.Directory.Seats(r.ctx, r.id)
			return err
		})
	})
	a.latest, _ = r.load(store.Latest)
}

// ready gives the room its driver, and in an unbroken timeline runs the ticks that it has missed.
func (r *room) ready(a *arrival) {
	if a.Diverged > 0 {
		r.game.metrics.divergences.Inc()
		r.log.Warn("the replay diverged", "game", r.game.name, "ticks", a.Diverged, "saved_by_build", a.Header.Build, "build", r.game.build)
	}
	if a.broken != persist.Unbroken { // before it is saved, since the next owner would go on in it and say nothing
		r.noteBreak(a.broken)
	}
	r.inTurn(func() {
		now := r.worker.Clock.Now()
		missed := r.worker.Clock.Wall().Sub(a.Header.LastTick) - time.Duration(r.core.Tick()-a.HeaderTick)*r.game.period
		if a.Origin == persist.Created || a.broken != persist.Unbroken {
			a.Header.Timeline, missed = ident.New(), maxMissed
			r.core.NewTimeline()
		}
		if slept := time.Duration(r.claim.SleptMs) * time.Millisecond; slept > r.core.Slept() {
			a.woken, missed = true, maxMissed
			r.core.Wake(slept)
		}
		if missed < maxMissed {
			r.group = r.game.schedule.placeInRhythm(weightOf(r), now-missed)
		} else {
			r.group = r.game.schedule.place(weightOf(r))
		}
		r.driver = newDriver(now, r, a)
		if r.claim.Crashes > 0 && missed >= 2*r.game.period { // its viewers have attached already, so it ticks at once
			r.driver.round--
			r.tickAtOnce = true
		}
		if missed < maxMissed {
			for range (missed - (now - r.group.Due(r.driver.round)) + r.game.period/2) / r.game.period {
				if r.worker.Clock.Now()-now < maxCatchUp { // a heavy room gives up sooner
					r.core.Step(now)
				}
			}
		}
	})
}

// saveFirst stores a checkpoint before viewers are sent anything, unless a move has just left one.
// Witnesses drop the last owner's tail on hearing of this one, whose first piece repeats that tail.
func (r *room) saveFirst(a *arrival) {
	if a.Origin == persist.Moved && a.broken == persist.Unbroken {
		return
	}
	var first persist.Save
	r.inTurn(func() { first, _ = r.driver.takeWhole() }) // a room that cannot be saved plays all the same
	var outcomes []store.Outcome
	if first.Seq != 0 && r.ask(func() (err error) {
		outcomes, err = r.worker.Store.RoomState.Save(r.ctx, r.worker.ID, r.worker.lease.Length, []store.Write{first.Write})
		return err
	}) {
		if r.driver.queue.Done(first, outcomes[0]); outcomes[0].Lost {
			r.lose()
		}
	}
}

// begin tells gateways where the room is, and starts to play.
func (r *room) begin(a *arrival) {
	if a.Origin != persist.Created || r.claim.Crashes > 0 {
		r.announce(bus.Gateways, r.address, bus.Moved, r.worker.ID)
		r.staysUntil = r.worker.Clock.Now() + stayAfterMove
	}
	if a.woken {
		a.Origin = persist.Woken
	}
	r.game.metrics.starts.WithLabelValues(string(a.Origin)).Inc()
	r.log.Info("room started", "game", r.game.name, "origin", a.Origin, "epoch", r.claim.Fence.Epoch, "timeline", a.Header.Timeline,
		"tick", r.core.Tick(), "players", r.driver.roster.Len())
	r.worker.rooms.noteEpoch(r.id, r.claim.Fence.Epoch)
	r.enter(playing)
}

func (r *room) noteBreak(why persist.Break) {
	r.game.metrics.breaks.WithLabelValues(string(why)).Inc()
	r.log.Warn("the room starts a new timeline, and may have lost what its viewers saw last", "game", r.game.name, "reason", why)
}
