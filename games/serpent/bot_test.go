package serpent

import (
	"fmt"
	"math"
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

func match(tb testing.TB, c gametest.Config) *room { return gametest.New[world, input](tb, Game, c) }

// duel seats Ann with one bot, which lies at the origin.
func duel(t *testing.T, m mind) (r *room, ann *player, bot *serpent) {
	r = empty(t)
	r.World().Crowd = 2
	ann = r.Join("Ann")
	bot = r.World().Serpents.Get(2)
	stretchOut(bot, 0, 0, 0, 60)
	bot.Mind = m
	return r, ann, bot
}

func TestBotsGiveWayToPeopleAndComeBack(t *testing.T) {
	r := match(t, gametest.Config{CountOnly: true})
	check := func(people int) {
		t.Helper()
		names, bots := map[string]bool{}, 0
		for id, s := range r.World().Serpents.All() {
			if names[s.Name] = true; r.World().Serpents.Owner(id) == game.Nobody {
				bots++
			}
		}
		if len(names) != maxSerpents || bots != maxSerpents-people {
			t.Fatalf("with %d people there are %d bots and %d names", people, bots, len(names))
		}
	}
	var players []*player
	for i := range maxSerpents {
		check(i)
		players = append(players, r.Join(fmt.Sprint("Player ", i)))
		r.Step(1)
	}
	for i, p := range players {
		check(maxSerpents - i)
		p.Leave()
		r.Step(1)
	}
}

func TestBotsDodgeABodyAcrossTheirWay(t *testing.T) {
	for heading := -1.0; heading <= 1; heading += 0.125 {
		r, ann, bot := duel(t, mind{Reaction: 5})
		put(r, ann, 100, 900, math.Pi/2, 500)
		ann.Hold(input{})
		bot.place(game.Vec{}, heading, 0)
		r.World().Pellets.Add(game.Nobody, pellet{X: 135, Value: 50})
		for range 4 * tickRate {
			if r.Step(1); bot.State != alive {
				t.Fatalf("heading %v, it ran into the body before the food", heading)
			}
		}
	}
}

func TestBotsHuntAPlayerWhoDoesNotLook(t *testing.T) {
	caught := map[float64]int{}
	for _, temper := range []float64{0, 1} {
		for try := range 12 {
			r, ann, _ := duel(t, mind{Reaction: 3, Temper: temper})
			s := put(r, ann, 10*float64(try%4), 50+15*float64(try/4), 0, 30)
			ann.Hold(input{})
			for tick := 0; tick < 5*tickRate && s.State == alive; tick++ {
				r.Step(1)
			}
			if s.State == burst {
				caught[temper]++
			}
		}
	}
	if caught[1] < 6 || caught[0] > 0 {
		t.Errorf("in 12 tries a fierce bot caught her %d times, and a meek one %d", caught[1], caught[0])
	}
}

func TestBotsCanBeCutOff(t *testing.T) {
	wins := 0
	for try := range 12 {
		r, ann, bot := duel(t, mind{Reaction: 4})
		for i := range 20 { // It follows a line of food, and she overtakes it and swerves.
			r.World().Pellets.Add(game.Nobody, pellet{X: 30 * float64(i+1), Value: 1})
		}
		s := put(r, ann, -40-3*float64(try), 26, 0, 60)
		for tick := 0; tick < 4*tickRate && s.State == alive && bot.State == alive; tick++ {
			in := input{X: 1, Boost: true}
			if s.X > bot.X+8 {
				in = input{Y: -1, Boost: true}
			}
			ann.Send(in)
			r.Step(1)
		}
		if bot.State == burst && s.State == alive {
			wins++
		}
	}
	if wins < 4 {
		t.Errorf("she won %d of 12", wins)
	}
}

func TestAMatchOfBotsIsLively(t *testing.T) {
	r := match(t, gametest.Config{Seed: 1})
	w, bursts, edge := r.World(), 0, 0
	for range 60 * tickRate {
		r.Step(1)
		for _, c := range w.crashes {
			if bursts++; c.killer == 0 {
				edge++
			}
		}
	}
	t.Logf("%d bursts, %d of them on the edge; the best score is %d", bursts, edge, w.ranking[0].Score)
	if bursts < 15 || bursts > 160 || edge > bursts/4 || w.ranking[0].Score < 300 || len(r.Warnings()) > 0 {
		t.Error("want 15 to 160 bursts in a minute, few on the edge, a score of 300 and no warning")
	}
}

func TestABotMindsTheSerpentOfADroppedPlayer(t *testing.T) {
	r := empty(t)
	ann := r.Join("Ann")
	s := put(r, ann, arenaRadius-200, 0, 0, 100)
	ann.Drop()
	if r.Step(20 * tickRate); s.Score != 100 {
		t.Errorf("the score is %d", s.Score)
	}
}

func TestATwinRoomPlaysTheSameMatch(t *testing.T) {
	r := match(t, gametest.Config{Seed: 2, Twin: true, CountOnly: true})
	ann, bob := r.Join("Ann"), r.Join("Bob")
	s := put(r, ann, arenaRadius-40, 0, 0, 50)
	ann.Hold(input{X: 1, Boost: true})
	for range burstTicks + 10 {
		bob.Send(weave(r.Tick(), 1))
		r.Step(1)
	}
	if bob.Leave(); s.State != hatchling {
		t.Errorf("Ann is in state %d, so she did not burst and hatch", s.State)
	}
	r.Step(2)
}
