package sea

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

// ocean is ten times the sea, in cells and in motes.
type ocean struct {
	Motes    game.Table[mote]    `net:"cap=240,pos=X:Y,cell=64"`
	Currents game.Grid[game.Vec] `net:"size=102x102,wire=51x51,length=160,step=1.25"`
	race
}

func (w *ocean) Derive(*game.Room) { w.motes, w.water = &w.Motes, newWater(&w.Currents) }
func (w *ocean) Step(r *game.Room) { w.race.Step(r); stepped = time.Now() }

// Apply takes each stroke again, since Predict knows only the shores of the sea.
func (w *ocean) Apply(r *game.Room, c game.Cmd[input]) {
	m := w.Motes.Of(c.Player)
	*m, _ = w.Motes.Before(w.Motes.IDOf(c.Player))
	w.act(m, c.Input.Thrust, r.Dt())
}

// pond is the sea as it is played.
type pond struct{ world }

func (w *pond) Step(r *game.Room) { w.race.Step(r); stepped = time.Now() }

// stepped is when the rules last finished a tick. What follows is the building of its snapshots.
var stepped time.Time

func (w *race) rules() *race { return w }

// saturate sets every cell to the fastest current, in a whirl about the middle.
func saturate(w *water, lap float64) {
	for i := range w.cells {
		x, y := float64(i%w.columns)-float64(w.columns-1)/2, float64(i/w.columns)-float64(w.columns-1)/2
		w.cells[i] = limited(game.Vec{X: -y * lap * 1e6, Y: x * lap * 1e6}, maxCurrent)
	}
}

// busy is a full room, with a field that is saturated anew every 10 s.
type busy struct {
	// steer sends everyone's input, and tick runs the room.
	steer, tick func()
	received    func() (snapshots, bytes int)
	move        func() (checkpointBytes int)
}

func newBusy[W any, P interface {
	*W
	rules() *race
}](tb testing.TB, motes, people int) busy {
	c := config
	c.Options = slices.Clone(c.Options)
	c.Options[1].Max = motes
	r := gametest.New[W, input](tb, game.Define[W, input](c),
		gametest.Config{CountOnly: true, Options: options{"crowd": motes, "minutes": 30}})
	w := P(r.World()).rules()
	var players []*gametest.Client[W, input]
	var pilots []func() input
	for i := range people {
		players = append(players, r.Join(fmt.Sprint("Player ", i)))
		pilots = append(pilots, pilot(w, w.motes.Of(players[i].Player()), true))
	}
	b := busy{tick: func() { r.Step(1) }, received: players[0].Received, move: r.Move}
	b.steer = func() {
		if r.Tick()%(10*tickRate) == 0 {
			saturate(&w.water, w.Lap)
		}
		for i, p := range players {
			p.Hold(pilots[i]())
		}
	}
	for range 20 * tickRate {
		b.steer()
		b.tick()
	}
	return b
}

func TestASnapshotAveragesAtMost400BytesFromASaturatedField(t *testing.T) {
	for _, people := range []int{1, maxMotes} {
		b := newBusy[pond](t, maxMotes, people)
		snapshots, bytes := b.received()
		if t.Logf("%d people: %d bytes", people, bytes/snapshots); bytes > 400*snapshots || snapshots != 20*tickRate {
			t.Errorf("%d snapshots came to %d bytes", snapshots, bytes)
		}
	}
}

func TestAWarmTickAllocatesNothing(t *testing.T) {
	for _, people := range []int{1, maxMotes} {
		b := newBusy[pond](t, maxMotes, people)
		if n := testing.AllocsPerRun(400, func() { b.steer(); b.tick() }); n != 0 {
			t.Errorf("with %d people a tick allocates %v times", people, n)
		}
	}
}

// BenchmarkTick is what `bench sea` reports. A tick takes in the inputs, runs the
// rules and builds every viewer's snapshot; the last part is also given alone.
func BenchmarkTick(b *testing.B) {
	for _, people := range []int{1, maxMotes} {
		b.Run(fmt.Sprintf("size=1/viewers=%d", people), func(b *testing.B) {
			measure(b, func() busy { return newBusy[pond](b, maxMotes, people) })
		})
		b.Run(fmt.Sprintf("size=10/viewers=%d", people), func(b *testing.B) {
			measure(b, func() busy { return newBusy[ocean](b, 10*maxMotes, people) })
		})
	}
}

func measure(b *testing.B, start func() busy) {
	empty := liveHeap()
	room := start()
	heap := liveHeap() - empty
	_, before := room.received()
	var ticking, building time.Duration
	b.ReportAllocs()
	for b.Loop() {
		room.steer()
		began := time.Now()
		room.tick()
		ended := time.Now()
		ticking, building = ticking+ended.Sub(began), building+ended.Sub(stepped)
	}
	_, after := room.received()
	checkpoint := room.move()
	room.tick()
	_, keyframe := room.received()
	n := float64(b.N)
	b.ReportMetric(ticking.Seconds()*1e6/n, "tick_us")
	b.ReportMetric(building.Seconds()*1e6/n, "snapshots_us")
	b.ReportMetric(float64(after-before)/n, "snapshot_bytes")
	b.ReportMetric(float64(keyframe-after), "keyframe_bytes")
	b.ReportMetric(float64(checkpoint), "checkpoint_bytes")
	b.ReportMetric(heap, "heap_bytes")
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
