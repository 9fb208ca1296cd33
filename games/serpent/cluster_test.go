package serpent

import (
	"encoding/json"
	"testing"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/playtest"
	"github.com/roomtide/roomtide/roomd/game"
)

// glimpse is the player's own serpent in one snapshot.
type glimpse struct {
	head            game.Vec
	score, vertices int
	pellets, count  int
}

func TestTheLargestWorldSurvivesADrainAndAKill(t *testing.T) {
	t.Parallel()
	c := playtest.Fleet(t, cluster.Config{Gateways: 1, Workers: 3, Matchmakers: 1})
	read := func(s *client.Snapshot) (g glimpse) {
		for row, f := range s.Rows("serpents") {
			if row.Owner != 0 {
				g = glimpse{head: game.Vec{X: f.Float("x"), Y: f.Float("y")}, score: int(f.Int("score")), vertices: len(row.Trail.Points)}
			}
		}
		for range s.Rows("pellets") {
			g.pellets++
		}
		g.count = int(s.Values().Int("count"))
		return g
	}
	v := playtest.Visit(t, client.Config{URLs: c.URLs(), Game: "serpent", Options: json.RawMessage(`{"scene":"largest"}`)}, read, func(client.Fields) {})
	whole := func(g glimpse) bool { return g.vertices >= giantVertices && g.pellets > 100 }
	v.Until("the giant's whole body", whole)
	drain, kill := v.Outlive(c)
	t.Logf("the longest waits were %v in the drain and %v in the kill", drain, kill)
	v.Until("the giant's whole body again", whole)

	all := v.History()
	for i, m := range all[1:] {
		// A player can bank a few steps, and spend them in one tick.
		steps := float64(m.Tick-all[i].Tick) + tickRate/2
		if g := m.State; g.score != giantScore || g.count != maxSerpents || between(g.head, all[i].State.head) > steps*cruiseSpeed*dt {
			t.Fatalf("tick %d had %+v, and tick %d %+v", all[i].Tick, all[i].State, m.Tick, g)
		}
	}
}
