package shooter

import (
	"fmt"
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
	"github.com/roomtide/roomtide/roomd/game/geom"
)

func TestARoundEndsWithItsScoresAndTheNextStartsAfresh(t *testing.T) {
	r := start(t, options{"minutes": 1})
	watcher := r.Watch()
	expect := func(round, clock int, playing, scored bool) {
		t.Helper()
		w, kills := watcher.World(), 0
		for _, s := range w.Scores.All() {
			kills += s.Kills
		}
		if w.Round != round || w.Clock != clock || w.Playing != playing || (kills > 0) != scored {
			t.Fatalf("round %d, clock %d, playing %v, %d kills", w.Round, w.Clock, w.Playing, kills)
		}
	}
	r.Step(59 * tickRate)
	expect(1, 1, true, true)
	r.Step(tickRate)
	expect(1, breakTicks/tickRate, false, true)
	r.Step(breakTicks)
	expect(2, 60, true, false)
}

func TestADroppedPlayerStaysDownUntilItReturns(t *testing.T) {
	r, _, bob := duel(t, firingLine, targetLine)
	bob.Drop()
	bodyOf(r, bob).Health = 0
	if r.Step(2 * respawnTicks); bodyOf(r, bob).Health != 0 {
		t.Fatal("Bob respawned with nobody to play him")
	}
	bob.Resume()
	if r.Step(1); bodyOf(r, bob).Health != fullHealth {
		t.Error("Bob is still down")
	}
}

func TestTheRoomSendsEverySecondTickAboveItsThreshold(t *testing.T) {
	r := start(t, options{"full_rate": 2})
	ann, next := r.Join("Ann"), wanderer(1)
	expect := func(want int) {
		t.Helper()
		r.Step(2)
		before, _ := ann.Received()
		for range tickRate {
			ann.Send(next())
			r.Step(1)
		}
		if after, _ := ann.Received(); after-before != want {
			t.Fatalf("%d snapshots in a second, want %d", after-before, want)
		}
	}
	r.Join("Bob")
	r.Watch()
	expect(30)
	cy := r.Join("Cy")
	expect(15)
	cy.Drop()
	expect(30)
}

func TestATwinRoomThatIsRestoredOnEveryTickPlaysTheSame(t *testing.T) {
	r := gametest.New[world, input](t, Game, gametest.Config{Seed: 1, Twin: true, Options: options{"bots": "hard", "full_rate": 1}})
	ann, next := r.Join("Ann"), wanderer(3)
	r.World().TicksLeft = 400
	var bob *player
	for tick := range 400 + breakTicks + 10 {
		switch tick {
		case 100:
			bob = r.Join("Bob")
		case 300:
			bob.Leave()
		}
		ann.Send(next())
		r.Step(1)
	}
	if kills := gametest.Events[hit](ann, "Kill"); len(kills) == 0 || r.World().Round != 2 || len(r.Warnings()) > 0 {
		t.Errorf("%d kills, round %d, warnings %q", len(kills), r.World().Round, r.Warnings())
	}
}

func TestBotsKeepTeamsEvenAndNobodyHurtsAnAlly(t *testing.T) {
	r := start(t, options{"teams": 2, "seats": 6})
	for range 3 {
		if _, err := r.Arrive(gametest.Arrival{Team: 2}); err != nil {
			t.Fatal(err)
		}
	}
	w, kills := r.World(), [3]int{}
	r.Step(60 * tickRate)
	for id, b := range w.Bodies.All() {
		if (b.Team == 1) != (w.Bodies.Owner(id) == game.Nobody) || w.scoreOf(id).Color != b.Team-1 || b.Team == 1 && b.Health < fullHealth {
			t.Errorf("body %d of player %d is %+v", id, w.Bodies.Owner(id), *b)
		}
		kills[b.Team] += w.scoreOf(id).Kills
	}
	if kills[1] == 0 {
		t.Error("the bots left the other team alone")
	}
}

func TestATeamKeepsALeaversKillsAndTheResultsOutlastTheirFighters(t *testing.T) {
	r := start(t, options{"teams": 2, "bots": "none"})
	ann, bob, cy, watcher := r.Join("Ann"), r.Join("Bob"), r.Join("Cy"), r.Watch()
	for i, p := range []*player{ann, bob, cy} {
		bodyOf(r, p).Team = 1 + i%2
	}
	kill := func(by, victim *player) {
		for _, p := range []*player{ann, bob, cy} {
			put(r, p, geom.Vec{X: 21, Y: 3})
			bodyOf(r, p).Health = 1
		}
		r.World().Pickups.Clear()
		put(r, by, firingLine)
		put(r, victim, targetLine)
		r.Step(shieldTicks + 1)
		by.Send(shotAt(bodyOf(r, by), targetLine, 1.1))
		r.Step(2)
	}
	kill(ann, bob)
	kill(ann, bob)
	kill(bob, cy)
	ann.Leave()
	r.World().TicksLeft = 1
	r.Step(1)
	bob.Leave()
	r.Step(breakTicks + 1)

	w := watcher.World()
	var lines []string
	for _, line := range w.Results.All() {
		lines = append(lines, fmt.Sprint(line.Place, " ", line.Name))
	}
	if got := fmt.Sprint(w.verdict, lines); got != "{1 2 1} [1 Bob 2 Cy]" {
		t.Errorf("the verdict and the places are %s", got)
	}
	for _, team := range w.Teams.All() {
		if team.Kills != 0 {
			t.Errorf("team %d starts the next round with %d kills", team.Number, team.Kills)
		}
	}
}
