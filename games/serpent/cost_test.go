package serpent

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

// largest is the largest world, with players on some serpents and bots on the rest.
type largest struct {
	*gametest.Room[rig, input]
	players  []*gametest.Client[rig, input]
	serpents []*serpent
}

func startLargest(tb testing.TB, scale, viewers int) *largest {
	l := &largest{Room: gametest.New[rig, input](tb, rigged, gametest.Config{Seed: 1, CountOnly: true, Options: options{"scene": "largest", "scale": scale}})}
	for i := range viewers {
		l.players = append(l.players, l.Join(fmt.Sprint("Player ", i)))
		l.serpents = append(l.serpents, l.World().Serpents.Of(l.players[i].Player()))
	}
	for range 5 * tickRate {
		l.tick()
	}
	return l
}

func (l *largest) tick() {
	for i, p := range l.players {
		p.Send(inside(&l.World().world, l.serpents[i], weave(l.Tick(), i)))
	}
	l.Step(1)
}

func (l *largest) bytes() (sum int) {
	for _, p := range l.players {
		_, n := p.Received()
		sum += n
	}
	return sum
}

// inSight is the mean number of rows within a player's sight.
func (l *largest) inSight() float64 {
	rows := 0
	for _, s := range l.serpents {
		for range l.World().Pellets.Near(s.X, s.Y, sight(s.Girth)) {
			rows++
		}
		for range l.World().Serpents.Reaching(s.X, s.Y, sight(s.Girth)) {
			rows++
		}
	}
	return float64(rows) / float64(len(l.serpents))
}

func TestTheLargestWorldStaysTheLargest(t *testing.T) {
	l := startLargest(t, 1, maxSerpents)
	w, long := l.World(), 0
	for _, s := range w.Serpents.All() {
		if s.Body.Len() >= giantVertices {
			long++
		}
	}
	if w.Serpents.Len() != maxSerpents || long != giants || w.Pellets.Len() < largestPellets || len(l.Warnings()) > 0 {
		t.Errorf("%d serpents, %d of them giants, %d pellets, and warnings %q", w.Serpents.Len(), long, w.Pellets.Len(), l.Warnings())
	}
}

func TestAWarmTickAllocatesNothing(t *testing.T) {
	match := gametest.New[world, input](t, Game, gametest.Config{Seed: 1, CountOnly: true})
	match.Join("Ann").Hold(input{X: 1, Boost: true})
	match.Watch()
	match.Step(5 * tickRate)
	for name, tick := range map[string]func(){"the largest world": startLargest(t, 1, maxSerpents).tick, "a match of bots": func() { match.Step(1) }} {
		// The count is rounded down: a body that outgrows its memory does allocate.
		if n := testing.AllocsPerRun(100, tick); n != 0 {
			t.Errorf("a tick of %s allocates %v times", name, n)
		}
	}
}

// stillBytes returns what a view full of still pellets adds to each snapshot of a
// circling serpent, and how many pellets that is.
func stillBytes(tb testing.TB) (perTick float64, inView int) {
	const ticks = 200
	var bytes [2]int
	for sown := range bytes {
		r := empty(tb)
		ann := r.Join("Ann")
		s := put(r, ann, 0, 0, 0, 0)
		for i := range sown * largestPellets {
			// They are out of each other's range, and none lies where the circling makes it enter the view late.
			x, y := float64(i%71-35)*20, float64(i/71-35)*20
			if d := norm(x, y); d > 80 && d < 400 || d > 600 {
				r.World().Pellets.Add(game.Nobody, pellet{X: x, Y: y, Value: 1})
			}
		}
		for tick := range 2 * ticks {
			if tick == ticks {
				_, n := ann.Received()
				bytes[sown] = -n
			}
			ann.Send(input{X: -s.DirY, Y: s.DirX})
			r.Step(1)
		}
		_, n := ann.Received()
		bytes[sown], inView = bytes[sown]+n, ann.World().Pellets.Len()
	}
	return float64(bytes[1]-bytes[0]) / ticks, inView
}

func TestStillPelletsCostAtMostAByteATickInAll(t *testing.T) {
	if perTick, inView := stillBytes(t); perTick > 1 || inView < 1000 {
		t.Errorf("%d still pellets cost %.2f bytes a tick", inView, perTick)
	}
}

// giantBytes returns all that a newcomer is sent until it holds a giant's whole
// body, which has weaved and boosted all the way, and then the mean of its snapshots.
func giantBytes(tb testing.TB, seed int) (once int, perTick float64) {
	r := empty(tb)
	ann := r.Join("Ann")
	w, s := r.World(), put(r, ann, 0, 0, 0, 0)
	s.setScore(giantScore)
	for tick := game.Tick(0); s.Length < maxLength; tick++ {
		s.crawl(inside(w, s, weave(tick, seed)), 1.0/tickRate)
	}
	watcher := r.Watch()
	for held := 0; held < giantVertices; held = watcher.World().Serpents.Get(w.Star).Body.Len() {
		if r.Step(1); r.Tick() > tickRate {
			tb.Fatalf("only %d vertices have come in a second", held)
		}
	}
	_, once = watcher.Received()
	for range 100 {
		ann.Send(inside(w, s, input{X: 1}))
		r.Step(1)
	}
	_, all := watcher.Received()
	return once, float64(all-once) / 100
}

func TestAGiantBodyCostsAtMost5KBOnce(t *testing.T) {
	for seed := range 5 {
		once, perTick := giantBytes(t, seed)
		t.Logf("%d bytes, and then %.1f a tick", once, perTick)
		if once > 5000 || perTick > 20 {
			t.Error("want at most 5,000 bytes, and then 20 a tick")
		}
	}
}

func heap() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}

// BenchmarkLargest times a tick with its inputs and the encoding for every viewer.
// `bench serpent` reads its output, and that of BenchmarkBytes.
func BenchmarkLargest(b *testing.B) {
	for _, size := range [][2]int{{1, 50}, {10, 50}, {10, 500}} {
		b.Run(fmt.Sprintf("size=%d/viewers=%d", size[0], size[1]), func(b *testing.B) {
			before := heap()
			l := startLargest(b, size[0], size[1])
			bytes := l.bytes()
			b.ReportAllocs()
			for b.Loop() {
				l.tick()
			}
			b.ReportMetric(float64(l.bytes()-bytes)/float64(b.N*len(l.players)), "snapshot_bytes")
			b.ReportMetric(heap()-before, "heap_bytes")
			b.ReportMetric(l.inSight(), "rows_in_view")
			b.ReportMetric(float64(l.Move()), "checkpoint_bytes")
		})
	}
}

func BenchmarkBytes(b *testing.B) {
	for b.Loop() {
		still, _ := stillBytes(b)
		once, _ := giantBytes(b, 1)
		b.ReportMetric(still, "still_bytes")
		b.ReportMetric(float64(once), "giant_bytes")
	}
}

// BenchmarkMatch is one player among 49 bots.
func BenchmarkMatch(b *testing.B) {
	r := gametest.New[world, input](b, Game, gametest.Config{Seed: 1, CountOnly: true})
	r.Join("Ann")
	r.Step(30 * tickRate)
	b.ReportAllocs()
	for b.Loop() {
		r.Step(1)
	}
}
