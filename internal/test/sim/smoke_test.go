package sim

import (
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/sim/simnet"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/roomd/game"
)

func TestSmoke(t *testing.T) {
	for range 3 {
		began := time.Now()
		Bubble(t, 1, func(t *testing.T) {
			f := New(t, Config{Seed: 1, Release: Release{"a", []game.Definition{testgame.Recorder}}, Gateways: 2, Workers: 2, Matchmakers: 2, Flags: map[cluster.Kind][]string{cluster.Worker: {"--rooms=10"}}})
			var ps []*probe.Probe
			for i := range 8 {
				h := f.Net.Host(string(rune('a'+i)), simnet.Machine{Latency: 10 * time.Millisecond})
				p, err := probe.Join(t.Context(), probe.Config{Config: client.Config{URLs: f.URLs(), HTTPClient: h.HTTPClient(), Options: probe.Options(3, 0)}})
				if err != nil {
					t.Fatal(err)
				}
				defer p.Close()
				ps = append(ps, p)
			}
			f.Sleep(10 * time.Second)
			f.Owner(ps[0].Welcome().Room).Kill()
			f.Sleep(50 * time.Second)
			t.Logf("%x %v %v", f.Net.Digest(), ps[0].Lap().Gap, ps[0].Seen().Undone)
		})
		t.Log(time.Since(began))
	}
}
