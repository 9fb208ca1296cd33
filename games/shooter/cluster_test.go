package shooter

import (
	"encoding/json"
	"maps"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/cluster"
	"github.com/roomtide/roomtide/proto"
)

// fleet starts real processes of this test binary, which host the rig.
func fleet(t *testing.T, config cluster.Config) *cluster.Cluster {
	var err error
	if config.Binary, err = os.Executable(); err != nil {
		t.Fatal(err)
	}
	return cluster.New(t, config)
}

// moment is what one snapshot said.
type moment struct {
	tick                        proto.Tick
	bytes, bodies, round, clock int
	kills                       map[string]int
	// yaw is that of the first body that a person plays.
	yaw float64
}

// visitor is a viewer on a real socket that remembers its snapshots. As a player it runs about.
type visitor struct {
	*client.Room
	mu      sync.Mutex
	moments []moment
}

func visit(t *testing.T, config client.Config, o options) *visitor {
	v := &visitor{}
	if config.Room == "" {
		config.Game = "shooter"
		config.Options, _ = json.Marshal(o)
	}
	config.OnDecodeError = func(err error) { t.Error(err) }
	config.OnSnapshot = func(s *client.Snapshot) {
		m := moment{tick: s.Tick, bytes: s.Size, round: int(s.Values().Int("round")), clock: int(s.Values().Int("clock")), kills: map[string]int{}}
		for row, b := range s.Rows("bodies") {
			if m.bodies++; row.Owner != 0 && m.yaw == 0 {
				m.yaw = b.Float("yaw")
			}
		}
		for _, line := range s.Rows("scores") {
			m.kills[line.Text("name")] = int(line.Int("kills"))
		}
		v.mu.Lock()
		defer v.mu.Unlock()
		v.moments = append(v.moments, m)
	}
	var err error
	if v.Room, err = client.Join(t.Context(), config); err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	t.Cleanup(func() { v.Close(); running.Wait() })
	running.Go(func() {
		for next, ticks := wanderer(1), time.Tick(time.Second/tickRate); ; {
			select {
			case <-v.Done():
				return
			case <-ticks:
			}
			v.Input(func(f client.Fields) {
				in := next()
				for name, value := range map[string]float64{"forward": in.Forward, "right": in.Right, "yaw": in.Yaw, "pitch": in.Pitch} {
					f.SetFloat(name, value)
				}
			})
		}
	})
	return v
}

func (v *visitor) seen() []moment {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.moments
}

// await waits for n more snapshots, and returns them all.
func (v *visitor) await(t *testing.T, n int) []moment {
	n += len(v.seen())
	cluster.Eventually(t, "snapshots", func() bool { return len(v.seen()) >= n })
	return v.seen()
}

func TestSnapshotsStayWithinTheirBytesOnARealSocket(t *testing.T) {
	t.Parallel()
	urls := []string{fleet(t, cluster.Config{}).Start(cluster.Dev).URL}
	visitors := map[int]*visitor{}
	for seats := range byteLimits {
		visitors[seats] = visit(t, client.Config{URLs: urls}, options{"seats": seats, "sight": "all", "scene": "peace"})
	}
	for seats, v := range visitors {
		const snapshots = 8 * tickRate
		cluster.Eventually(t, "snapshots", func() bool { return len(v.seen()) > snapshots })
		// The first is the keyframe, which a real visit spreads over minutes.
		all, bytes := v.seen()[1:], 0
		for _, m := range all {
			if bytes += m.bytes; m.bodies != seats {
				t.Fatalf("%d bodies in view, want %d", m.bodies, seats)
			}
		}
		checkBytes(t, seats, bytes, len(all))
	}
}

func TestARoundSurvivesADrainAndAKillWithItsScoresAndClock(t *testing.T) {
	t.Parallel()
	c := fleet(t, cluster.Config{Gateways: 1, Workers: 3, Matchmakers: 1})
	v := visit(t, client.Config{URLs: c.URLs()}, options{"seats": 30, "bots": "hard"})
	seat := v.Welcome()
	cluster.Eventually(t, "some kills", func() bool {
		all := v.await(t, 1)
		return total(all[len(all)-1].kills) >= 10
	})

	for _, end := range []func(*cluster.Service){(*cluster.Service).Stop, (*cluster.Service).Kill} {
		end(c.Owner(seat.Room))
		c.Owner(seat.Room)
		v.await(t, tickRate)
	}
	if now := v.Welcome(); now.Player != seat.Player || now.Timeline == seat.Timeline {
		t.Errorf("player %d on timeline %s became %d on %s", seat.Player, seat.Timeline, now.Player, now.Timeline)
	}

	// Only the kill may take the room back, and then to the scores that it had.
	all, rollbacks := v.seen(), 0
	for i, m := range all[1:] {
		if want := (3*60*tickRate - int(m.tick) + tickRate - 1) / tickRate; m.round != 1 || m.clock != want {
			t.Fatalf("tick %d has round %d and clock %d, want 1 and %d", m.tick, m.round, m.clock, want)
		}
		before := all[i]
		if m.tick <= before.tick {
			rollbacks++
			for j := i; j > 0 && before.tick >= m.tick; j-- {
				before = all[j-1]
			}
			if all[i].tick-m.tick > 2*tickRate {
				t.Errorf("the room went back from tick %d to %d", all[i].tick, m.tick)
			}
		}
		for name, kills := range before.kills {
			if now, ok := m.kills[name]; !ok || now < kills {
				t.Fatalf("%s had %d kills at tick %d, and %d at %d", name, kills, before.tick, now, m.tick)
			}
		}
	}
	if rollbacks > 2 {
		t.Errorf("the room went back %d times", rollbacks)
	}
}

func total(kills map[string]int) (sum int) {
	for n := range maps.Values(kills) {
		sum += n
	}
	return sum
}
