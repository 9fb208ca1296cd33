package scenarios

import (
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
)

// origin watches the next ticks, and returns when the room's clock began.
func (f *fleet) origin(p *probe.Probe, ticks int) time.Time {
	f.t.Helper()
	p.Lap()
	end := p.Seen().Snapshots + ticks
	f.Await("more ticks", func(s probe.Seen) bool { return s.Snapshots >= end }, p)
	return p.Lap().Origin
}

func TestWorkInATickDoesNotStretchThePeriod(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{})
	p := f.Join(client.Config{})
	must(t, p.Do(testgame.OpWork, 15))
	// A loop that slept for a period after its work would slip by 450 ms in every
	// window, however idle the machine.
	f.Eventually("30 ticks at the right rate", func() bool {
		before := f.origin(p, 30)
		return f.origin(p, 30).Sub(before).Abs() < 100*time.Millisecond
	})
}

func TestAStallIsCountedAndCaughtUpOnlyInPart(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{})
	p, neighbour := f.Join(client.Config{}), f.Join(client.Config{Options: probe.Options(1, 1)})
	before, overruns := f.origin(p, 10), f.Metric(worker, "roomtide_tick_overruns_total")
	snapshots := neighbour.Seen().Snapshots
	must(t, p.Do(testgame.OpStall, 2000))
	f.Echo(p, 1)
	if n := neighbour.Seen().Snapshots - snapshots; n < 15 {
		t.Errorf("another room sent %d snapshots during a stall of two seconds", n)
	}
	// The probe checks that dt never changes.
	if slip := f.origin(p, 30).Sub(before); slip < 500*time.Millisecond {
		t.Errorf("the room's clock slipped by only %v, so the whole stall was run at once", slip)
	}
	if f.Metric(worker, "roomtide_tick_overruns_total") <= overruns {
		t.Error("the overrun was not counted")
	}
	f.Undisturbed(p, neighbour)
}

func TestARoomThatPanicsOrHangsEndsAlone(t *testing.T) {
	f := start(t, cluster.Config{Flags: flags{worker: {"--watchdog=2s"}}})
	players := f.JoinAll(100, func(_ int, c *probe.Config) { c.Options, c.Idle = probe.Options(1, 0), true })
	first := f.Running(worker)[0]
	f.Start(worker)

	for i, op := range []int{testgame.OpPanic, testgame.OpHang} {
		watcher := f.Join(client.Config{Room: players[i].RoomID(), Spectate: true})
		must(t, players[i].Do(op, 0))
		t.Log(f.Closed(players[i], proto.CodeRoomFailed).Message)
		f.Closed(watcher, proto.CodeRoomFailed)
		f.Undisturbed(players[i+1:]...)
	}
	// Only an exit frees the goroutine that hangs.
	first.Wait()
	f.Undisturbed(players[2:]...)
	if rooms := len(f.Admin().Rooms()); rooms != 98 {
		t.Errorf("%d rooms are listed", rooms)
	}
}

func TestARoomThatKeepsKillingItsWorkerIsEnded(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{})
	culprit, bystander := f.Join(client.Config{}), f.Join(client.Config{Options: probe.Options(1, 1)})
	for range 4 {
		f.Start(worker)
	}
	must(t, culprit.Do(testgame.OpCrash, 20))
	t.Log(f.Closed(culprit, proto.CodeRoomFailed).Message)
	if left := len(f.Running(worker)); left < 2 {
		t.Errorf("it left %d of five workers alive", left)
	}
	f.Playing(bystander)
}
