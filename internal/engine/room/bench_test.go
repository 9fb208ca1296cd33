package room_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/roomd/game"
)

// jungle is a big world with next to no rules, so that what is measured is the
// core. At scale 1 it has 50 vines, five of them with 8,000 vertices, and 5,000
// seeds. Its area and contents grow with the scale, and its 50 players do not.
type jungle struct {
	Vines game.Table[vine] `net:"cap=500,pos=X:Y"`
	Seeds game.Table[seed] `net:"cap=50000,pos=X:Y,cell=128,still"`
	Heads game.Table[head] `net:"cap=50,rewind"`
	Ate   game.Event[line]
	Side  float64
}

type vine struct {
	X, Y   float64    `net:"min=0,max=16384,step=0.125,predict"`
	Angle  float64    `net:"angle"`
	Name   string     `net:"len=24"`
	Body   game.Trail `net:"min=0,max=16384,step=1,cap=8000"`
	Length int
}

type seed struct {
	X, Y float32 `net:"min=0,max=16384,step=0.5"`
	Size float32 `net:"min=0,max=32,step=0.25"`
}

type head struct {
	X float64 `net:"min=-100,max=100,step=0.125"`
}

func (w *jungle) Init(r *game.Room) {
	scale := r.Option("scale")
	w.Side = 4096 * math.Sqrt(float64(scale))
	for range 5000 * scale {
		w.sow(r)
	}
	for i := range 50 * scale {
		v := vine{X: r.Rand().Float64() * w.Side, Y: r.Rand().Float64() * w.Side, Angle: float64(i), Name: "a vine", Length: 100}
		if i%10 == 0 {
			v.Length = 8000
		}
		v.Length *= 1 - r.Option("bald")
		for range 2 * v.Length {
			w.grow(r, &v)
		}
		w.Vines.Add(game.Nobody, v)
	}
}

func (w *jungle) sow(r *game.Room) {
	w.Seeds.Add(game.Nobody, seed{float32(r.Rand().Float64() * w.Side), float32(r.Rand().Float64() * w.Side), 3})
}

func (w *jungle) grow(r *game.Room, v *vine) {
	v.Angle += (r.Rand().Float64() - 0.5) / 4
	if min(v.X, v.Y) < 100 || max(v.X, v.Y) > w.Side-100 {
		v.Angle = math.Atan2(w.Side/2-v.Y, w.Side/2-v.X)
	}
	v.X, v.Y = v.X+4*math.Cos(v.Angle), v.Y+4*math.Sin(v.Angle)
	v.Body.Append(game.Vec{X: v.X, Y: v.Y})
	v.Body.Trim(v.Length)
}

func (w *jungle) Join(_ *game.Room, p game.Player) {
	w.Vines.SetOwner(game.ID(p), p)
	w.Heads.Add(p, head{})
}

func (w *jungle) Apply(_ *game.Room, c game.Cmd[steer]) {
	then, _ := w.Heads.At(c.Seen).Get(1)
	w.Heads.Of(c.Player).X = then.X/2 + c.Input.DX
}

func (w *jungle) Step(r *game.Room) {
	for id, v := range w.Vines.All() {
		w.grow(r, v)
		for eaten := range w.Seeds.Near(v.X, v.Y, 10) {
			w.Seeds.Remove(eaten)
			w.sow(r)
			w.Ate.Send(w.Vines.Owner(id), line{Text: "yum"})
		}
	}
}

func (w *jungle) View(v *game.View) {
	me := w.Vines.Get(game.ID(max(v.Player(), 1)))
	w.Vines.ShowNear(v, me.X, me.Y, 600)
	w.Seeds.ShowNear(v, me.X, me.Y, 600)
}

var jungleGame = game.Define[jungle, steer](game.Config{
	Name: "jungle", TickRate: 20, Seats: 50, SnapshotBudget: 4096,
	Options: []game.Option{{Name: "scale", Min: 1, Max: 10, Default: 1}, {Name: "spectator_delay", Max: 10}, {Name: "bald", Max: 1}},
})

type discard struct{}

func (discard) Frame(engine.ViewerID, wire.FrameKind, uint32, []byte) {}

// busyJungle returns a warm room, and a function that does all that a worker does
// in one tick for 50 players and a gateway of spectators.
func busyJungle(t testing.TB, options string) (engine.Room, func()) {
	r, types := newRig[jungle, steer](t, jungleGame, options).Room, compiled(jungleGame).Types()
	for v := range engine.ViewerID(50) {
		p, err := r.Join(wire.Profile{})
		must(t, err)
		r.Attach(v, p)
		r.SetRoundTrip(v, 80*time.Millisecond)
	}
	r.Watch(50, nil)
	record, input, acks := types.Wire.Input.NewRecord(), steer{DX: 1}, new(acker)
	types.Input.Quantize(record, state.Pointer(&input), nil)
	var buffer []byte
	tick := func() {
		now := time.Duration(r.Tick()) * 50 * time.Millisecond
		for v := range engine.ViewerID(50) {
			buffer = types.Wire.AppendInput(buffer[:0], codec.Input{Number: uint32(r.Tick()) + 1, Seen: float64(r.Tick()) - 2.5, Record: record})
			must(t, r.Receive(v, buffer, now))
			buffer = wire.AppendAck(buffer[:0], wire.UpEventAck, acks[v])
			must(t, r.Receive(v, buffer, now))
		}
		r.Step(now)
		_, err := r.Emit(acks)
		must(t, err)
		if r.Tick()%2 == 0 {
			buffer = r.AppendJournal(buffer[:0])
		}
	}
	for range 200 {
		tick()
	}
	return r, tick
}

// acker notes each viewer's last event.
type acker [51]uint32

func (a *acker) Frame(v engine.ViewerID, kind wire.FrameKind, number uint32, _ []byte) {
	if kind == wire.Event {
		a[v] = number
	}
}

func TestAWarmTickAllocatesNothing(t *testing.T) {
	// Playing a delayed stream allocates for each trail that enters it, and for nothing else.
	for _, options := range []string{"", `{"spectator_delay":1,"bald":1}`} {
		_, tick := busyJungle(t, options)
		// Buffers still grow when a viewer sees more than it ever has, which is rare.
		if n := testing.AllocsPerRun(200, tick); n > 0 {
			t.Errorf("options %s: %v allocations a tick", options, n)
		}
	}
}

func eachScale(b *testing.B, run func(b *testing.B, r engine.Room, tick func())) {
	for _, scale := range []int{1, 10} {
		b.Run(fmt.Sprint("scale=", scale), func(b *testing.B) {
			r, tick := busyJungle(b, fmt.Sprintf(`{"scale":%d}`, scale))
			b.ReportAllocs()
			run(b, r, tick)
		})
	}
}

func BenchmarkBigWorldTick(b *testing.B) {
	eachScale(b, func(b *testing.B, _ engine.Room, tick func()) {
		for b.Loop() {
			tick()
		}
	})
}

func BenchmarkBigWorldCheckpoint(b *testing.B) {
	eachScale(b, func(b *testing.B, r engine.Room, _ func()) {
		saved, err := r.AppendCheckpoint(nil)
		for b.Loop() {
			saved, err = r.AppendCheckpoint(saved[:0])
		}
		must(b, err)
		b.ReportMetric(float64(len(saved)), "bytes")
	})
}

func BenchmarkBigWorldRestore(b *testing.B) {
	eachScale(b, func(b *testing.B, r engine.Room, _ func()) {
		saved, err := r.AppendCheckpoint(nil)
		must(b, err)
		for b.Loop() {
			restore(b, jungleGame, saved)
		}
	})
}
