package release

import (
	"testing"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
)

func TestDevTakesUpAReleasesMatch(t *testing.T) {
	eachRelease(t, func(t *testing.T, released version) {
		flags := map[cluster.Kind][]string{cluster.Dev: {"--state=" + t.TempDir(), "ROOMTIDE_SECRET=", "--lease=20s", "--watchdog=1m"}}
		f := &fleet{t: t, Cluster: cluster.New(t, cluster.Config{Binary: released.server(t), Cold: true, Flags: flags})}
		next := today.server(t)
		old := f.Start(cluster.Dev)
		player := f.join(client.Config{URLs: []string{old.URL}, Game: tally})
		awaitPlay(player)
		old.Stop()
		f.Binary = next
		f.Restart(old)
		awaitPlay(player)
		if s := player.now(); s.joins != 1 {
			t.Errorf("the room has had %d joins", s.joins)
		}
	})
}
