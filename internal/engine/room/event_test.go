package room_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/roomd/game"
)

func TestLostFramesAndAcksLoseAndDoubleNoEventOrCommand(t *testing.T) {
	for seed := range uint64(6) {
		r, random := newArena(t, []string{"", `{"interval":2}`, `{"spectator_delay":1}`}[seed%3]), rand.New(rand.NewPCG(seed, 2))
		talker := r.join("talker")
		r.join("listener")
		r.watch()
		r.watch()
		r.lose = func() bool { return random.IntN(5) == 0 }
		for n := range 100 {
			talker.say(n)
			if r.tick(random.IntN(4)); n%30 == 29 {
				r.move()
			}
		}
		r.lose = func() bool { return false }
		r.tick(150)
		for _, p := range r.peers {
			if got := p.heard(); !slices.Equal(got, count(100)) {
				t.Errorf("seed %d: viewer %d heard %v", seed, p.id, got)
			}
			if !p.synced || p.world().Clock < r.world().Clock-32 {
				t.Errorf("seed %d: viewer %d is at tick %d of %d", seed, p.id, p.header.Tick, r.Tick())
			}
		}
	}
}

// crier sends numbered lines when a test tells it to.
type crier struct {
	Said game.Event[line]
	Say  game.Command[line]
}

func newCrier(t *testing.T) *rig[crier, struct{}] {
	return newRig[crier, struct{}](t, game.Define[crier, struct{}](game.Config{Name: "crier", TickRate: 30, Seats: 4}), "")
}

func TestEventsReachOnlyTheirAudience(t *testing.T) {
	r := newCrier(t)
	a, b, watcher := r.join("a"), r.join("b"), r.watch()
	said := &r.world().Said
	said.Send(a.player, line{N: 1})
	said.SendSpectators(line{N: 2})
	said.Broadcast(line{N: 3})
	said.Send(game.Nobody, line{N: 4})
	r.tick(1)
	late := r.watch()
	r.tick(1)
	for p, want := range map[*peer[crier, struct{}]][]int{a: {1, 3}, b: {3}, watcher: {2, 3}, late: nil} {
		if got := p.heard(); !slices.Equal(got, want) {
			t.Errorf("viewer %d heard %v, want %v", p.id, got, want)
		}
	}
}

func TestAStreamOfSpectatorsThatIsAskedForTwiceSkipsNoEvent(t *testing.T) {
	r := newCrier(t)
	watcher := r.watch()
	r.lose = func() bool { return true }
	r.world().Said.Broadcast(line{N: 7})
	r.tick(1)
	r.lose = func() bool { return false }
	watcher.welcomed = false
	watcher.connect()
	if r.tick(1); !slices.Equal(watcher.heard(), []int{7}) {
		t.Errorf("heard %v", watcher.heard())
	}
}

func TestAFollowerWhoMissesTheStartOfItsNewStreamSeesAGap(t *testing.T) {
	r := newRig[crier, struct{}](t, game.Define[crier, struct{}](game.Config{Name: "crier", TickRate: 30, Seats: 4, MaxFollowed: 1}), "")
	followed, watcher := r.join("a"), r.watch()
	var numbers []uint32
	for range 2 {
		if _, refusal := r.Follow(watcher.id, followed.player, nil); refusal != nil {
			t.Fatal(refusal)
		}
		r.tick(1)
		numbers = append(numbers, watcher.number)
	}
	if numbers[1] <= numbers[0] {
		t.Errorf("the two keyframes have the numbers %v, so the second's deltas would pass for the first's", numbers)
	}
}

func TestALateRequestForAStreamOfSpectatorsSkipsNoEvent(t *testing.T) {
	r := newCrier(t)
	watcher := r.watch()
	named := watcher.lastEvent
	r.world().Said.Broadcast(line{N: 1})
	r.tick(1000) // the room forgets that event
	r.lose = func() bool { return true }
	r.world().Said.Broadcast(line{N: 2})
	r.tick(1)
	r.lose = func() bool { return false }
	if at := r.Watch(watcher.id, &named); at.Event != watcher.lastEvent {
		t.Errorf("the stream goes on after event %d, and its viewers have had %d", at.Event, watcher.lastEvent)
	}
}

func TestADroppedPlayerGetsItsEventsOnReturnUnlessTheRoomCrashed(t *testing.T) {
	for crashed, want := range map[bool][]int{false: {0, 1}, true: {1}} {
		r := newCrier(t)
		p := r.join("a")
		r.Detach(p.id)
		p.gone = true
		r.world().Said.Broadcast(line{N: 0})
		r.tick(100)
		if r.move(); crashed {
			r.NewTimeline()
		}
		r.world().Said.Broadcast(line{N: 1})
		p.connect()
		if r.tick(1); !slices.Equal(p.heard(), want) {
			t.Errorf("crashed %v: heard %v, want %v", crashed, p.heard(), want)
		}
	}
}

func TestUnacknowledgedEventsAreResentLessAndLessOften(t *testing.T) {
	r := newCrier(t)
	p := r.join("a")
	r.tick(5)
	p.mute, p.frames = true, nil
	r.world().Said.Broadcast(line{})
	if r.tick(300); len(p.frames) < 5 || len(p.frames) > 10 {
		t.Errorf("sent %d times in 10 s", len(p.frames))
	}
	p.mute = false
	r.tick(1)
	p.frames = nil
	if r.tick(300); len(p.frames) > 0 {
		t.Errorf("sent %d more times after the acknowledgement", len(p.frames))
	}
}

func TestAViewerThatNeverAcknowledgesIsCutOffAndHoldsBoundedMemory(t *testing.T) {
	r := newCrier(t)
	deaf, deafGateway, good := r.join("deaf"), r.watch(), r.join("good")
	deaf.mute, deafGateway.mute = true, true
	for range 140 {
		for range 500 {
			r.world().Said.Broadcast(line{})
		}
		r.tick(1)
		deaf.frames, deafGateway.frames, good.frames, good.events = nil, nil, nil, nil
	}
	if want := []engine.ViewerID{deaf.id, deafGateway.id}; !slices.Equal(r.overflowed, want) || good.lastEvent != 70000 {
		t.Errorf("cut off %v, want %v; the neighbour has %d events", r.overflowed, want, good.lastEvent)
	}
	if r.tick(200); len(r.checkpoint()) > 100<<10 {
		t.Errorf("the checkpoint takes %d bytes", len(r.checkpoint()))
	}
}

func TestAPlayerWhoIsCutOffCanAttachAgainBeforeTheNextEmit(t *testing.T) {
	r := newCrier(t)
	old := r.join("a")
	r.tick(1)
	for range 5000 {
		r.world().Said.Broadcast(line{})
	}
	old.say(1)
	old.answer() // the room ignores it
	old.gone = true
	again := r.add(old.player)
	old.frames = nil
	r.tick(2)
	if !slices.Equal(r.overflowed, []engine.ViewerID{old.id}) || len(old.frames) > 0 || !again.synced || again.lastEvent != 5000 || again.commandAcked != 0 {
		t.Errorf("cut off %v; the old viewer got %d frames, and the new one %d events", r.overflowed, len(old.frames), again.lastEvent)
	}
}

func TestAFloodOfCommandsIsTakenOneATickAndNoneIsLost(t *testing.T) {
	r := newArena(t, "")
	p := r.join("a")
	for n := range 200 {
		p.say(n)
	}
	if r.tick(101); len(p.events) != 100 {
		t.Errorf("%d commands ran in 100 ticks", len(p.events))
	}
	if r.tick(100); !slices.Equal(p.heard(), count(200)) {
		t.Errorf("heard %v", p.heard())
	}
}
