package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
)

func stateKey(room string) string { return fmt.Sprintf("roomtide:{%s}:room:%[1]s", room) }

// saved waits until each room's state, wherever it is just now, has taken a new write.
func (f *fleet) saved(players []*probe.Probe) {
	f.t.Helper()
	for room := range probe.ByRoom(players) {
		var first string
		f.Eventually("room "+room+" to be saved", func() bool {
			primary := f.Shards.PrimaryOf(stateKey(room))
			if primary == nil {
				return false
			}
			seq, err := primary.Client.HGet(f.t.Context(), stateKey(room), "seq").Result()
			if first == "" {
				first = seq
			}
			return err == nil && seq != first
		})
	}
}

// keepSeats checks that Redis has every player's seat, and that a kill of their worker then loses nothing.
func (f *fleet) keepSeats(players []*probe.Probe) {
	f.t.Helper()
	f.saved(players)
	for _, s := range f.Services() {
		f.Eventually("a service to be ready", s.Ready)
	}
	f.Seated(players...)
	old := f.Running(worker)[0]
	f.Start(worker)
	f.Rewelcomed(old.Kill, players...)
	f.Undisturbed(players...)
	f.Seated(players...)
	f.Join(client.Config{})
}

func (f *fleet) pairs(rooms int) []*probe.Probe {
	return f.JoinAll(2*rooms, func(_ int, c *probe.Config) { c.Options = probe.Options(2, 0) })
}

func TestNoSeatIsLostWhenAClustersPrimariesAreKilled(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Sharded: true, Secure: true})
	players := f.pairs(sized(6, 50))
	f.saved(players)
	directory := f.Shards.PrimaryOf(cluster.DirectoryKey)
	other := slices.DeleteFunc(f.Shards.Primaries(), func(r *cluster.Redis) bool { return r == directory })[0]
	for _, primary := range []*cluster.Redis{other, directory} {
		primary.Kill()
		f.Eventually("a replica to take over", func() bool { return len(f.Shards.Primaries()) == 3 })
		f.saved(players)
	}
	f.keepSeats(players)
}

func TestNoSeatIsLostWhenAClusterIsResharded(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config{Sharded: true, Flags: flags{matchmaker: {"--empty-after=2s"}}})
	players := f.pairs(sized(6, 50))
	f.saved(players)
	for room := range probe.ByRoom(players) {
		f.Shards.MoveSlot(stateKey(room))
	}
	f.Shards.MoveSlot(cluster.DirectoryKey)
	f.keepSeats(players)

	for _, p := range players {
		must(t, p.Leave(f.Patient()))
	}
	f.Eventually("the rooms' state to be discarded", func() bool {
		return !slices.ContainsFunc(f.Shards.Primaries(), func(r *cluster.Redis) bool {
			return strings.Contains(strings.Join(r.Keys("*:checkpoint"), " "), players[0].RoomID())
		})
	})
}
