package room_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/roomtide/roomtide/roomd/game"
)

func TestGatewaysShareOneSpectatorStreamThatANewcomerDoesNotDisturb(t *testing.T) {
	r, random := newArena(t, ""), rand.New(rand.NewPCG(3, 3))
	first, second := r.watch(), r.watch()
	for tick := range 100 {
		if tick%10 == 5 {
			r.watch()
		}
		wander(r, random)
	}
	if first.keyframes != 1 || !bytes.Equal(bytes.Join(first.frames, nil), bytes.Join(second.frames, nil)) {
		t.Errorf("two gateways got different bytes, or %d keyframes", first.keyframes)
	}
}

// picture is all that a viewer can see of an arena.
func picture(w *arena) string {
	text := fmt.Sprint(w.Clock, w.Wind.Cells(), ids(&w.Crumbs, nil))
	for id, b := range w.Bodies.All() {
		text += fmt.Sprint(id, b.X, b.Y, b.Facing, b.Vel, b.Name, b.Secret)
		for i := range b.Tail.Len() {
			text += fmt.Sprint(b.Tail.At(i))
		}
	}
	return text
}

func TestDelayedSpectatorsSeeExactlyThePastThroughNewcomersAndMoves(t *testing.T) {
	for _, interval := range []game.Tick{1, 2} {
		live := newArena(t, fmt.Sprintf(`{"interval":%d}`, interval))
		late := newArena(t, fmt.Sprintf(`{"interval":%d,"spectator_delay":2}`, interval))
		liveRandom, lateRandom := rand.New(rand.NewPCG(4, 4)), rand.New(rand.NewPCG(4, 4))
		now, then := live.watch(), late.watch()
		pictures := map[game.Tick]string{}
		for tick := game.Tick(1); tick <= 300; tick++ {
			if tick == 150 || tick == 170 {
				live.move()
				late.move()
			}
			if tick%70 == 0 {
				live.watch() // keeps the rooms' viewers, and so their players' names, alike
				late.Detach(then.id)
				then.gone = true
				then = late.watch()
			}
			wander(live, liveRandom)
			wander(late, lateRandom)
			pictures[now.header.Tick] = picture(now.world())
			if tick <= 62 || tick%interval != 0 {
				continue
			}
			if got := picture(then.world()); then.header.Tick != tick-60 || got != pictures[tick-60] {
				t.Fatalf("interval %d: at tick %d the spectator is at %d:\n got %s\nwant %s", interval, tick, then.header.Tick, got, pictures[tick-60])
			}
			if n := len(then.events); n > 0 && then.events[n-1].Tick > tick-60 {
				t.Fatalf("at tick %d the spectator has an event of tick %d", tick, then.events[n-1].Tick)
			}
		}
		if len(then.events) == 0 {
			t.Error("no event reached the delayed spectator")
		}
	}
}

func TestDelayedSpectatorsMissNothingThatACrashReplayed(t *testing.T) {
	r, checkpoint, batches := recording(t, 1, 60) // a delay of 30 ticks
	r.Room = restore(t, arenaGame, checkpoint)
	_, err := r.Replay(bytes.Join(batches, nil))
	must(t, err)
	r.NewTimeline()
	p := r.watch()
	r.emit()
	for range 30 {
		if r.tick(2); p.world().Clock != r.world().Clock-30 {
			t.Fatalf("at tick %d the spectator sees tick %d", r.Tick(), p.world().Clock)
		}
	}
}

func TestADelayedSpectatorHasAPictureAtOnceInANewOrIdleRoom(t *testing.T) {
	def := game.Define[meadow, struct{}](game.Config{Name: "meadow", TickRate: 30, Seats: 4, SpectatorDelay: 3 * time.Second})
	for _, idle := range []int{0, 10, 100, 1000} {
		r := newRig[meadow, struct{}](t, def, "")
		r.watch()
		r.tick(idle)
		p := r.watch()
		if r.tick(1); !p.synced || p.world().Crumbs.Len() != 1000 {
			t.Errorf("after %d idle ticks a newcomer sees %d crumbs", idle, p.world().Crumbs.Len())
		}
	}
}
