package scenarios

import (
	"context"
	"fmt"
	"strings"
	"testing"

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
	for _, primary := range f.primaries() {
		keys = append(keys, mentionsOn(f.t.Context(), primary, text)...)
	}
	return keys
}

func mentionsOn(ctx context.Context, server *cluster.Redis, text string) (keys []string) {
	r := server.Client
	for _, key := range server.Keys("*") {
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

func TestSIGTERMMovesAWorkersRoomsToAnotherBuild(t *testing.T) {
	next := probe.Binary(t, "nextbuild") // first, so that the linker does not starve other tests
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2, NATSNodes: 2})
	viewers := f.FillTwoRooms(playersPerRoom())
	old, build := f.Running(worker)[0], viewers[0].Welcome().Build
	f.Binary = next
	f.Start(worker)
	old.Stop()
	f.Await("the new code", func(s probe.Seen) bool { return s.NewSteps > 0 }, viewers...)
	f.Undisturbed(viewers...)
	f.Seated(viewers...)
	if viewers[0].Welcome().Build == build {
		t.Errorf("the room still announces build %s", build)
	}
	if keys := f.mentions(old.ID()); len(keys) > 0 {
		t.Errorf("Redis still names the drained worker in %q", keys)
	}
}

func TestAKilledWorkersRoomsGoOnInTheSameTimeline(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Gateways: 2, Matchmakers: 2})
	viewers := f.FillTwoRooms(playersPerRoom())
	victim := f.Running(worker)[0]
	f.Start(worker)
	f.Rewelcomed(victim.Kill, viewers...)
	if keys := f.mentions(victim.ID()); len(keys) > 0 {
		t.Errorf("Redis still names the dead worker in %q", keys)
	}
}

func TestAReleaseThatPanicsLosesNoMatchAndStopsBeingReady(t *testing.T) {
	broken := probe.Binary(t, "brokenbuild")
	t.Parallel()
	f := start(t, cluster.Config{})
	players := f.JoinAll(3, func(_ int, c *probe.Config) { c.Options = probe.Options(1, 0) })
	old, good := f.Running(worker)[0], f.Binary
	f.Binary = broken
	bad := f.Start(worker, "--release=v2")
	old.Stop()
	f.Eventually("the new worker to be unready", func() bool { return !bad.Ready() })
	if !strings.Contains(bad.Log(), `"release":"v2"`) || bad.Metric("roomtide_release_info", "release=v2") != 1 {
		t.Error("the release is not in the log and the metrics")
	}
	f.Binary = good
	f.Start(worker)
	f.Undisturbed(players...)
	f.Seated(players...)
}

func TestOnAFullRedisRoomsMoveRecoverAndEnd(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Workers: 3})
	p := f.Join(client.Config{})
	for _, primary := range f.primaries() {
		must(t, primary.Client.ConfigSet(t.Context(), "maxmemory", "1").Err())
	}
	f.Rewelcomed(f.Owner(p.RoomID()).Stop, p)
	f.Rewelcomed(f.Owner(p.RoomID()).Kill, p)
	f.EndAll([]*probe.Probe{p})
}

func TestAWorkerWhoseTickHangsExitsWithStatusOne(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Flags: flags{worker: {"--watchdog=2s"}}})
	p := f.Join(client.Config{})
	hung := f.Running(worker)[0]
	must(t, p.Do(testgame.OpHang, 0))
	f.Closed(p, proto.CodeRoomFailed)
	if status := hung.Wait(); status != 1 {
		t.Errorf("it exited with status %d", status)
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
