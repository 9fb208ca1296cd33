package roomd

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/store"
)

const (
	// A sample of a room's cost has sampleTicks, or only leastTicks if it is the first or they have taken sampleWork.
	sampleTicks, leastTicks = 16, 3
	sampleWork              = 20 * time.Millisecond
	// loadWindow is the time over which the process's own use of the CPU, and lateness, are measured.
	loadWindow = time.Second
	// A worker is starved of CPU once this share of its ticks have waited for over a period, in starvedWindows in a row.
	starvedShare   = 0.25
	starvedWindows = 2
	// A starved worker counts on fewer cores than it has, down to this share. Each window gives a little back.
	leastCapacity    = 1.0 / 16
	capacityRecovery = 1.02
	// waryAfterStarving is how long it is then sent no running room just for evenness.
	waryAfterStarving = 10 * time.Minute
)

// demand is what one room needs of the CPU. Its turns write it, and any goroutine may read the atomics.
type demand struct {
	// Of the sample that is being taken.
	sum, longest time.Duration
	turns        int
	// perTick is smoothed, and negative until it has been measured.
	perTick atomic.Int64
	// These count up until the meter takes them.
	ticks, late atomic.Int32
}

// add notes the work of each of some ticks, and reports whether that has just made the room measured.
// A sample leaves out its longest tick, which may be a pause of the whole process.
func (d *demand) add(work time.Duration, ticks int, late bool) (measured bool) {
	d.ticks.Add(int32(ticks))
	if late {
		d.late.Add(int32(ticks))
	}
	d.sum += work
	d.longest = max(d.longest, work)
	d.turns++
	before := d.perTick.Load()
	if d.turns < leastTicks || d.turns < sampleTicks && before >= 0 && d.sum < sampleWork {
		return false
	}
	sample := int64(d.sum-d.longest) / int64(d.turns-1)
	d.sum, d.longest, d.turns = 0, 0, 0
	if before >= 0 && sample < 2*before { // a jump counts at once
		sample = (sample + before) / 2
	}
	d.perTick.Store(sample)
	return before < 0
}

// cost returns the cores that a room needs at its full tick rate, if it plays and has been measured. It cannot use more than one.
func (r *room) cost() (cores float64, measured bool) {
	perTick := time.Duration(r.demand.perTick.Load())
	if perTick < 0 || !r.isPlaying() {
		return 0, false
	}
	return min(perTick.Seconds()*float64(r.game.rate), 1), true
}

// meter turns rooms' demands into a worker's load: the cores that it needs, as a share of those
// that it has. Past 1, some rooms run slowly. Its mutex guards every field.
type meter struct {
	mu    sync.Mutex
	cores float64
	// capacity is the cores that the worker can count on.
	capacity float64
	// overhead is the cores that the process uses beyond its rooms' demands.
	overhead float64
	late     float64 // the share of ticks, in the last window
	starved  int     // windows in a row

	from, cpuThen, waryUntil time.Duration
}

// window is what a worker's rooms did since the last one.
type window struct {
	ticks, late int
	work        time.Duration // by their demands
}

// measure returns the worker's load, and sets its gauges.
func (w *worker) measure() store.Load {
	m := &w.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	now, rooms := w.Clock.Now(), w.rooms.all()
	load := store.Load{Limit: w.Capacity.MaxLoad, Games: map[string]store.GameLoad{}}
	var needed float64
	for _, r := range rooms {
		cost, measured := r.cost()
		if needed += cost; measured {
			load.Measured++
		}
		if measured && cost < 1 { // a room that overruns says nothing of the next one
			g := load.Games[r.game.name]
			load.Games[r.game.name] = store.GameLoad{Rooms: g.Rooms + 1, Cores: g.Cores + cost}
		}
	}
	if now-m.from >= loadWindow {
		m.endWindow(now, w.CPUTime(), takeWindow(rooms), needed)
	}
	load.Cores, load.Share = m.capacity, m.share(needed)
	load.Starved = now < m.waryUntil
	w.metrics.load.Set(load.Share)
	w.metrics.late.Set(m.late)
	return load
}

func takeWindow(rooms []*room) (sum window) {
	for _, r := range rooms {
		ticks := r.demand.ticks.Swap(0)
		sum.ticks += int(ticks)
		sum.late += int(r.demand.late.Swap(0))
		sum.work += time.Duration(int64(ticks) * max(r.demand.perTick.Load(), 0))
	}
	return sum
}

// endWindow takes the CPU time of the process so far, and the cores that its rooms need.
func (m *meter) endWindow(now, cpu time.Duration, w window, needed float64) {
	beyond := max(cpu-m.cpuThen-w.work, 0).Seconds() / (now - m.from).Seconds()
	m.overhead += (beyond - m.overhead) / 2
	m.from, m.cpuThen = now, cpu

	m.late = float64(w.late) / float64(max(w.ticks, 1))
	if m.starved++; m.late < starvedShare {
		m.starved = 0
	}
	if m.starved >= starvedWindows {
		m.capacity = min(max(needed+m.overhead, leastCapacity*m.cores), m.capacity)
		m.waryUntil = now + waryAfterStarving
	} else {
		m.capacity = min(m.capacity*capacityRecovery, m.cores)
	}
}

func (m *meter) share(needed float64) float64 {
	share := (needed + m.overhead) / m.capacity
	if m.starved >= starvedWindows {
		return max(share, 1)
	}
	return share
}
