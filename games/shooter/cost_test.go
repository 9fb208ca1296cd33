package shooter

import (
	"fmt"
	"math"
	"testing"

	"github.com/roomtide/roomtide/roomd/game/gametest"
	"github.com/roomtide/roomtide/roomd/game/geom"
)

// byteLimits is the most that a snapshot may average, by the number of bodies in view.
var byteLimits = map[int]float64{10: 80, 50: 7000.0 / tickRate}

func checkBytes(t *testing.T, bodies, bytes, snapshots int) {
	mean := float64(bytes) / float64(snapshots)
	t.Logf("%d in view: %.1f bytes a snapshot, %.0f a second", bodies, mean, mean*tickRate)
	if mean > byteLimits[bodies] {
		t.Errorf("want at most %.0f bytes a snapshot", byteLimits[bodies])
	}
}

// Nobody is hidden and nobody goes down, so every body is in view and on the move throughout.
func TestSnapshotsStayWithinTheirBytes(t *testing.T) {
	for seats := range byteLimits {
		r := gametest.New[rig, input](t, rigged, gametest.Config{Seed: 1, Options: options{"seats": seats, "sight": "all", "scene": "peace"}})
		ann, next := r.Join("Ann"), wanderer(1)
		for range 60 * tickRate {
			ann.Send(next())
			r.Step(1)
		}
		snapshots, bytes := ann.Received()
		if bodies := ann.World().Bodies.Len(); snapshots != 60*tickRate || bodies != seats {
			t.Fatalf("%d snapshots of %d bodies", snapshots, bodies)
		}
		checkBytes(t, seats, bytes, snapshots)
	}
}

// busyRoom returns one tick of a warm room in which people play and everyone is sent every tick.
func busyRoom(tb testing.TB, seats, people int) (tick func()) {
	r := gametest.New[world, input](tb, Game, gametest.Config{CountOnly: true, Options: options{"seats": seats, "full_rate": maxSeats}})
	var senders []func()
	for i := range people {
		p, next := r.Join(fmt.Sprint("Player ", i)), wanderer(uint64(i))
		senders = append(senders, func() { p.Send(next()) })
	}
	tick = func() {
		for _, send := range senders {
			send()
		}
		r.Step(1)
	}
	for range 10 * tickRate {
		tick()
	}
	return tick
}

// crowd returns a shot, between two ticks, down a line of 30 bodies that all have their capsules built.
func crowd(tb testing.TB) (shot func()) {
	r := start(tb, options{"seats": 30})
	w := r.World()
	w.Bots = nil
	for range 3 {
		for id, b := range w.Bodies.All() {
			b.motion, b.Yaw = motion{X: 18 - float64(id), Y: 14, Grounded: true}, math.Pi
		}
		r.Step(1)
	}
	ray := geom.Ray{From: geom.Vec{X: -15, Y: 14, Z: 1.1}, Dir: geom.Vec{X: 1}, Len: weaponRange}
	return func() {
		if w.trace(0, ray, 2.5).Victim != 30 {
			tb.Fatal("the shot did not hit the nearest body")
		}
	}
}

func TestATickAndAShotAllocateNothing(t *testing.T) {
	for name, run := range map[string]func(){
		"a tick of 10 seats": busyRoom(t, 10, 5),
		"a tick of 50 seats": busyRoom(t, 50, 25),
		"a shot":             crowd(t),
	} {
		if n := testing.AllocsPerRun(100, run); n != 0 {
			t.Errorf("%s allocates %v times", name, n)
		}
	}
}

func BenchmarkTick(b *testing.B) {
	for _, c := range [][2]int{{10, 1}, {10, 10}, {50, 1}, {50, 50}} {
		b.Run(fmt.Sprintf("seats=%d/people=%d", c[0], c[1]), func(b *testing.B) {
			tick := busyRoom(b, c[0], c[1])
			b.ReportAllocs()
			for b.Loop() {
				tick()
			}
		})
	}
}

func BenchmarkShotAt30Bodies(b *testing.B) {
	shot := crowd(b)
	b.ReportAllocs()
	for b.Loop() {
		shot()
	}
}
