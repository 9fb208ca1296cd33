package sea

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/playtest"
	"github.com/roomtide/roomtide/roomd/game"
)

// glimpse is what one snapshot said.
type glimpse struct {
	clock, points int
	angle         float64
	motes         map[string]game.Vec
	// current is the sum of the field's speeds.
	current float64
}

func glimpseOf(s *client.Snapshot) glimpse {
	g := glimpse{clock: int(s.Values().Int("clock")), angle: s.Values().Float("gateAngle"), motes: map[string]game.Vec{}}
	for _, m := range s.Rows("motes") {
		g.points += int(m.Int("score"))
		g.motes[m.Text("name")] = game.Vec{X: m.Float("x"), Y: m.Float("y")}
	}
	for grid, i := s.Grid("currents"), 0; i < grid.Width*grid.Height; i++ {
		c := grid.Vector(i%grid.Width, i/grid.Width)
		g.current += math.Hypot(c[0], c[1])
	}
	return g
}

func TestARaceSurvivesADrainAndAKillWithItsCurrentsAndScores(t *testing.T) {
	t.Parallel()
	c := playtest.Fleet(t, cluster.Config{Gateways: 1, Workers: 3, Matchmakers: 1})
	join := client.Config{URLs: c.URLs(), Game: "sea", Options: json.RawMessage(`{"crowd":24,"minutes":30,"scene":"warm"}`)}
	v := playtest.Visit(t, join, glimpseOf, func(in client.Fields) { in.SetVector("thrust", [3]float64{1}) })
	first := v.Await(5)
	drain, kill := v.Outlive(c)
	t.Logf("gaps: %v and %v", drain, kill)

	all := v.History()
	for i, m := range all[1:] {
		before, now, ticks := all[i].State, m.State, float64(m.Tick-all[i].Tick)
		switch {
		case now.points == 0 || now.points < before.points || now.clock > before.clock || len(now.motes) != maxMotes:
			t.Fatalf("tick %d: %+v became %+v", m.Tick, before, now)
		case turnBetween(now.angle, first.State.angle+(float64(m.Tick)-float64(first.Tick))*gateSpin/tickRate) > 0.001:
			t.Fatalf("tick %d: the gate is off its beat, at %v", m.Tick, now.angle)
		case now.current < 500 || now.current < before.current*math.Pow(0.95, ticks):
			t.Fatalf("tick %d: the currents fell from %v to %v", m.Tick, before.current, now.current)
		}
		for name, at := range now.motes {
			if moved := length(minus(at, before.motes[name])); moved > 100+ticks*10 { // a player may spend banked inputs at once
				t.Fatalf("tick %d: %s jumped by %.0f", m.Tick, name, moved)
			}
		}
	}
}
