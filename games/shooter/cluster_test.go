package shooter

import (
	"encoding/json"
	"testing"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/playtest"
)

// standing is what one snapshot said.
type standing struct {
	bodies, round, clock int
	kills                map[string]int
}

// visit seats a player who runs about, on a real socket.
func visit(t *testing.T, urls []string, o options) *playtest.Visitor[standing] {
	encoded, err := json.Marshal(o)
	if err != nil {
		t.Fatal(err)
	}
	read := func(s *client.Snapshot) standing {
		now := standing{round: int(s.Values().Int("round")), clock: int(s.Values().Int("clock")), kills: map[string]int{}}
		for range s.Rows("bodies") {
			now.bodies++
		}
		for _, line := range s.Rows("scores") {
			now.kills[line.Text("name")] = int(line.Int("kills"))
		}
		return now
	}
	next := wanderer(1)
	return playtest.Visit(t, client.Config{URLs: urls, Game: "shooter", Options: encoded}, read, func(f client.Fields) {
		in := next()
		for name, value := range map[string]float64{"forward": in.Forward, "right": in.Right, "yaw": in.Yaw, "pitch": in.Pitch} {
			f.SetFloat(name, value)
		}
	})
}

func TestSnapshotsStayWithinTheirBytesOnARealSocket(t *testing.T) {
	t.Parallel()
	urls := []string{playtest.Dev(t)}
	visitors := map[int]*playtest.Visitor[standing]{}
	for seats := range byteLimits {
		visitors[seats] = visit(t, urls, options{"seats": seats, "sight": "all", "scene": "peace"})
	}
	visitors[maxSeats].Await(8 * tickRate)
	for seats, v := range visitors {
		// The first is the keyframe, which a real visit spreads over minutes.
		all, bytes := v.Seen()[1:], 0
		for _, m := range all {
			if bytes += m.Bytes; m.State.bodies != seats {
				t.Fatalf("%d bodies in view, want %d", m.State.bodies, seats)
			}
		}
		// A room that is behind covers several ticks with one snapshot.
		checkBytes(t, seats, bytes, int(all[len(all)-1].Tick-all[0].Tick)+1)
	}
}

func TestARoundSurvivesADrainAndAKillWithItsScoresAndClock(t *testing.T) {
	t.Parallel()
	const minutes = 10
	c := playtest.Fleet(t, cluster.Config{Gateways: 1, Workers: 3, Matchmakers: 1})
	v := visit(t, c.URLs(), options{"seats": 30, "bots": "hard", "minutes": minutes})
	v.Until("some kills", func(s standing) bool {
		total := 0
		for _, kills := range s.kills {
			total += kills
		}
		return total >= 10
	})
	v.Outlive(c)

	var before standing
	for _, m := range v.History() {
		if want := minutes*60 - int(m.Tick)/tickRate; m.State.round != 1 || m.State.clock != want {
			t.Fatalf("tick %d has round %d and clock %d, want 1 and %d", m.Tick, m.State.round, m.State.clock, want)
		}
		for name, kills := range before.kills {
			if now, ok := m.State.kills[name]; !ok || now < kills {
				t.Fatalf("%s went from %d kills to %d at tick %d", name, kills, now, m.Tick)
			}
		}
		before = m.State
	}
}
