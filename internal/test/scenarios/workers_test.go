package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
)

// playersPerRoom is for FillTwoRooms.
func playersPerRoom() int { return sized(3, 10) }

// mentions lists the Redis keys whose name or content holds text.
func (f *fleet) mentions(text string) (keys []string) {
	ctx, r := f.t.Context(), f.Redis.Client
	for _, key := range f.Redis.Keys("*") {
		var content any
		switch r.Type(ctx, key).Val() {
		case "string":
			content = r.Get(ctx, key).Val()
		case "hash":
			content = r.HGetAll(ctx, key).Val()
		case "set":
			content = r.SMembers(ctx, key).Val()
		case "zset":
			content = r.ZRange(ctx, key, 0, -1).Val()
		case "list":
			content = r.LRange(ctx, key, 0, -1).Val()
		}
		if strings.Contains(fmt.Sprint(key, content), text) {
			keys = append(keys, key)
		}
	}
	return keys
}

func TestADrainedWorkersRoomsMoveWithoutLoss(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2, NATSNodes: 2})
	viewers := f.FillTwoRooms(playersPerRoom())
	talker := viewers[0]
	const moves, each = 3, 10
	for move := range moves {
		old := f.Running(worker)[0]
		f.Start(worker)
		for n := range each {
			must(t, talker.Do(testgame.OpEcho, move*each+n))
		}
		old.Stop()
		f.Undisturbed(viewers...)
		if keys := f.mentions(old.ID()); len(keys) > 0 {
			t.Errorf("Redis still names the drained worker in %q", keys)
		}
	}
	f.Seated(viewers...)
	for _, p := range probe.ByRoom(viewers)[talker.RoomID()] {
		f.Await("every echo", func(s probe.Seen) bool { return len(s.Echoes) >= moves*each }, p)
		for i, echo := range p.Seen().Echoes {
			if echo.N != i {
				t.Fatalf("commands were lost or doubled: %v", p.Seen().Echoes)
			}
		}
	}
}

func TestReplacingEveryProcessUnderLoadLosesNoMatchAndNoSeat(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2, Workers: 2, Matchmakers: 2, NATSNodes: 2})
	viewers := append(f.FillTwoRooms(playersPerRoom()), f.JoinAll(20, nil)...)
	for _, old := range slices.Concat(f.Running(matchmaker), f.Running(worker)) {
		f.Start(old.Kind)
		old.Stop()
	}
	f.Undisturbed(viewers...)
	for _, old := range f.Running(gateway) {
		old.Stop()
		f.Restart(old)
	}
	f.Playing(viewers...)
	f.Seated(viewers...)
	for _, p := range viewers {
		if s := p.Seen(); len(s.Timelines) != 1 || s.Disconnects == 0 {
			t.Fatalf("after the rollout: %+v", s)
		}
	}
	f.EndAll(viewers)
}

func TestAKilledWorkersRoomsResumeOnTheSameSockets(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2, Matchmakers: 2})
	viewers := f.FillTwoRooms(playersPerRoom())
	victim := f.Running(worker)[0]
	f.Start(worker)
	time.Sleep(2 * time.Second) // so that a restart from the first checkpoint alone would show
	victim.Kill()
	// Redis's seats win over the saved ones: one player goes and another comes meanwhile.
	leaver, viewers := viewers[0], viewers[1:]
	must(t, leaver.Leave(f.Patient()))
	f.Recovered(2, viewers...)
	for _, p := range viewers {
		if s := p.Seen(); s.Disconnects > 0 || s.Undone > 45 || !slices.Contains(s.States, client.Recovering) {
			t.Fatalf("after the crash: %+v", s)
		}
	}
	f.Await("the leave", func(s probe.Seen) bool { return s.Leaves == 1 }, probe.ByRoom(viewers)[leaver.RoomID()]...)
	if keys := f.mentions(victim.ID()); len(keys) > 0 {
		t.Errorf("Redis still names the dead worker in %q", keys)
	}
}

func TestAFrozenWorkerThatWakesDisturbsNobody(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2})
	viewers := f.FillTwoRooms(playersPerRoom())
	sleeper := f.Running(worker)[0]
	f.Start(worker)
	sleeper.Freeze()
	f.Recovered(2, viewers...)
	sleeper.Thaw()
	f.Eventually("it to let its rooms go", func() bool { return sleeper.Metric("roomtide_rooms") == 0 })
	f.Playing(viewers...)
	for _, p := range viewers {
		if s := p.Seen(); s.Disconnects > 0 || len(s.Timelines) != 2 {
			t.Fatalf("after it woke: %+v", s)
		}
	}
	f.Seated(viewers...)
	f.EndAll(viewers)
}

func TestAWorkerThatLosesRedisAloneYieldsOneTimelineAndOneResult(t *testing.T) {
	t.Parallel()
	f := startExactly(t, cluster.Config{Gateways: 2, Matchmakers: 1})
	link := cluster.NewProxy(t, f.Redis.Addr)
	cutOff := f.Start(worker, "--rooms=2", "--redis=redis://"+link.Addr)
	players := f.JoinAll(8, func(i int, c *probe.Config) { c.Options = probe.Options(4, i/4) })
	ending, lasting := players[:4], players[4:]
	f.Playing(players...)
	f.Start(worker)

	link.BlackHole()
	// This end cannot be stored, so it must not be announced.
	must(t, ending[0].Do(testgame.OpEnd, 1))
	f.Recovered(2, lasting...)
	f.Await("the other room to be restored", func(s probe.Seen) bool { return len(s.Timelines) == 2 }, ending...)
	link.Heal()
	cutOff.WaitReady()
	f.Eventually("it to let its rooms go", func() bool { return cutOff.Metric("roomtide_rooms") == 0 })
	f.Playing(lasting...)
	f.EndAll(players)
}

func TestRoomsWaitSavedUntilAWorkerAppears(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Flags: flags{worker: {"--drain-wait=300ms", "--grace=2s"}}})
	viewers := f.FillTwoRooms(playersPerRoom())
	f.Running(worker)[0].Stop()
	f.Await("to be told", func(s probe.Seen) bool { return slices.Contains(s.States, client.Waiting) }, viewers...)
	time.Sleep(3 * time.Second) // past a lease, the grace period and a client's patience
	f.Start(worker)
	f.Undisturbed(viewers...)
	f.Seated(viewers...)
}

func TestAMovedRoomRunsTheCodeAndMapOfItsNewWorker(t *testing.T) {
	next := probe.Binary(t, "nextbuild") // first, so that the linker does not starve other tests
	t.Parallel()
	f := start(t, cluster.Config{})
	viewers := []*probe.Probe{f.Join(client.Config{}), f.Join(client.Config{Spectate: true})}
	first, firstBuild := f.Binary, viewers[0].Welcome().Build
	deploy := func(binary string, arrived func(probe.Seen) bool) {
		old := f.Running(worker)[0]
		f.Binary = binary
		f.Start(worker)
		old.Stop()
		f.Await("the new code", arrived, viewers...)
		f.Undisturbed(viewers...)
	}
	deploy(next, func(s probe.Seen) bool { return s.Map == "canyon" && s.NewSteps > 0 && s.NewSteps < s.Tick })
	if build := viewers[0].Welcome().Build; build == firstBuild {
		t.Errorf("the room still announces build %s", build)
	}
	deploy(first, func(s probe.Seen) bool { return s.Map == "meadow" && s.NewSteps == 0 })
	if build := viewers[0].Welcome().Build; build != firstBuild {
		t.Errorf("after the rollback the room announces build %s, want %s", build, firstBuild)
	}
}

func TestADamagedCheckpointFallsBackOrEndsItsRoom(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Flags: flags{worker: {"--checkpoint-every=500ms"}}})
	players := f.JoinAll(2, func(_ int, c *probe.Config) { c.Options = probe.Options(1, 0) })
	saved, doomed := players[0], players[1]
	f.Await("several checkpoints", func(s probe.Seen) bool { return s.Tick > 75 }, players...)
	f.Running(worker)[0].Kill()
	damage := func(p *probe.Probe, suffix string) {
		key := "roomtide:room:" + p.RoomID() + ":checkpoint" + suffix
		checkpoint, err := f.Redis.Client.Get(t.Context(), key).Bytes()
		must(t, err)
		checkpoint[len(checkpoint)/2] ^= 1
		must(t, f.Redis.Client.Set(t.Context(), key, checkpoint, 0).Err())
	}
	damage(saved, "")
	damage(doomed, "")
	damage(doomed, ":previous")
	f.Start(worker)

	f.Recovered(2, saved)
	if s := saved.Seen(); s.Undone > 45 || s.Joins != 1 {
		t.Errorf("restored from the checkpoint before: %+v", s)
	}
	t.Log(f.Closed(doomed, proto.CodeRoomFailed).Message)
}
