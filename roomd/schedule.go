package roomd

import (
	"context"
	"hash/crc32"
	"slices"
	"sync"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/clock"
	"github.com/roomtide/roomtide/internal/fleet/loop"
	"github.com/roomtide/roomtide/roomd/internal/fair"
)

const (
	// groupsPerPeriod trades the size of batches against the wait within one.
	groupsPerPeriod = 8
	// In a group of crowdedGroup rooms or more, a room at rest runs its ticks together, each restingTurn or when
	// mail comes. Most of such a tick's cost is fetching the room's memory, which they then share.
	crowdedGroup = 64
	restingTurn  = 100 * time.Millisecond
)

// schedule ticks rooms in a few staggered groups for each tick rate, so that a group's
// snapshots share one bus message. The groups are fixed before the worker starts.
type schedule []*tickGroup

// groupsAt returns the groups of a tick rate, and makes them if need be.
func (s *schedule) groupsAt(c clock.Clock, scheduler *fair.Scheduler, rate int) []*tickGroup {
	// A period has this many instants to choose from: those that all processes share, if the rate allows.
	instants := groupsPerPeriod
	if clock.SyncRate%rate == 0 {
		instants = clock.SyncRate / rate
	}
	count := min(instants, groupsPerPeriod)
	if first := slices.IndexFunc(*s, func(g *tickGroup) bool { return g.Rate == int64(rate) }); first >= 0 {
		return (*s)[first : first+count]
	}
	for i := range count {
		offset := time.Second * time.Duration(i*instants/count) / time.Duration(rate*instants)
		*s = append(*s, &tickGroup{clock: c, scheduler: scheduler, Grid: clock.Grid{Rate: int64(rate), Phase: offset}, joined: make(chan struct{}, 1)})
	}
	return (*s)[len(*s)-count:]
}

func (s *schedule) loops() (loops []func(context.Context)) {
	for _, g := range *s {
		loops = append(loops, func(ctx context.Context) { g.run(ctx, g.clock.Alarm(ctx)) })
	}
	return loops
}

// groupOf returns a room's tick group. It is the same on every worker, so a move that
// takes less than a period does not disturb the room's rhythm.
func groupOf(room string, groups []*tickGroup) *tickGroup {
	return groups[crc32.Checksum([]byte(room), crc32.MakeTable(crc32.Castagnoli))%uint32(len(groups))]
}

// tickGroup is the rooms that tick at the same instants. It is safe for concurrent use.
type tickGroup struct {
	clock.Grid
	clock     clock.Clock
	scheduler *fair.Scheduler
	joined    chan struct{}

	mu    sync.Mutex
	rooms []*room
	due   []*fair.Task // scratch
	fired time.Duration
}

// stalled reports whether the group has rooms, and has not fired within its period and slack.
func (g *tickGroup) stalled(slack time.Duration) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.rooms) > 0 && g.clock.Now()-g.fired > time.Second/time.Duration(g.Rate)+slack
}

func (g *tickGroup) add(r *room) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.rooms = append(g.rooms, r)
	if len(g.rooms) == 1 {
		g.fired = g.clock.Now()
		loop.Wake(g.joined)
	}
}

// remove reports whether the room was in the group.
func (g *tickGroup) remove(r *room) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	before := len(g.rooms)
	g.rooms = slices.DeleteFunc(g.rooms, func(other *room) bool { return other == r })
	return len(g.rooms) < before
}

func (g *tickGroup) run(ctx context.Context, sleepUntil func(time.Duration)) {
	for ctx.Err() == nil {
		now := g.clock.Now()
		if g.fire(now) {
			sleepUntil(g.Due(g.Round(now) + 1))
		} else {
			await(ctx, g.joined)
		}
	}
}

// fire asks for a turn for each room that is due, and reports whether there are some.
func (g *tickGroup) fire(now time.Duration) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.fired = now
	round := g.Round(now)
	for _, r := range g.rooms {
		if len(g.rooms) < crowdedGroup || round >= r.nextTurn.Load() {
			g.due = append(g.due, &r.task)
		}
	}
	g.scheduler.Submit(g.due...)
	g.due = slices.Delete(g.due, 0, len(g.due))
	return len(g.rooms) > 0
}
