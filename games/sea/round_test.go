package sea

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

// dash sends a player across the gate's line in one tick, offset along it from its centre.
func dash(r *room, p *player, offset, speed float64) {
	w := r.World()
	along, across := polar(w.GateAngle, 1), polar(w.GateAngle+math.Pi/2, 1)
	put(r, p, plus(w.place(), plus(times(along, offset), times(across, -speed/tickRate/2))), times(across, speed))
	p.Send(input{})
	r.Step(1)
	put(r, p, game.Vec{X: 20 * float64(p.Player()), Y: 20}, game.Vec{})
}

func TestOnlyPassingBetweenThePostsScoresAtEveryAngle(t *testing.T) {
	r, ann := calm(t)
	w := r.World()
	for degrees := 0.0; degrees < 360; degrees += 10 {
		for offset := -100.0; offset <= 100; offset += 12.5 {
			for _, speed := range []float64{-190, 190} {
				m := moteOf(r, ann)
				w.GateAngle, w.Worth, w.Closing, m.Through, m.Score = degrees*math.Pi/180, firstPoints, 0, false, 0
				if dash(r, ann, offset, speed); (m.Score > 0) != (math.Abs(offset) <= gateReach+radius) {
					t.Fatalf("at %v degrees, %v from the centre at %v scored %d", degrees, offset, speed, m.Score)
				}
			}
		}
	}
}

func TestTheGatePaysThreeTwoAndOneOnceEachAndMovesOn(t *testing.T) {
	r, ann := calm(t)
	racers := []*player{ann, r.Join("Bob"), r.Join("Cat"), r.Join("Dan")}
	for _, p := range append(racers, r.Join("Late")) {
		put(r, p, game.Vec{X: 20 * float64(p.Player()), Y: 20}, game.Vec{})
	}
	w := r.World()
	was, next := w.place(), w.goal(&mote{Through: true})
	for _, p := range append(racers, ann) {
		dash(r, p, 0, 100)
	}
	var points []int
	for _, p := range gametest.Events[pass](ann, "Pass") {
		points = append(points, p.Points)
	}
	if r.Step(closeTicks - 5); !slices.Equal(points, []int{3, 2, 1, 1}) || moteOf(r, ann).Score != 3 || w.place() != was {
		t.Fatalf("the passes paid %v, and the gate went from %v to %v", points, was, w.place())
	}
	if r.Step(1); w.place() != next || w.Worth != firstPoints || moteOf(r, ann).Through {
		t.Errorf("the gate is at %v and worth %d, want %v and 3", w.place(), w.Worth, next)
	}
}

func TestARoundEndsHoldsItsScoresAndStartsAnew(t *testing.T) {
	r := start(t, 1, options{"minutes": 1})
	ann, w := r.Join("Ann"), r.World()
	r.Step(60 * tickRate)
	final := total(w)
	if w.Playing || final == 0 {
		t.Fatalf("after a minute: playing %v, with %d points", w.Playing, total(w))
	}
	moteOf(r, ann).Through = false
	dash(r, ann, 0, 100)
	if r.Step(breakTicks - 2); total(w) != final {
		t.Errorf("the points went from %d to %d in the break", final, total(w))
	}
	if r.Step(1); !w.Playing || w.Round != 2 || w.Clock != 60 || total(w) != 0 {
		t.Errorf("after the break: %+v, with %d points", w.gate, total(w))
	}
}

func total(w *world) (points int) {
	for _, m := range w.Motes.All() {
		points += m.Score
	}
	return points
}

// pilot plays with eight keys, and changes them three times a second.
func pilot(w *race, m *mote, readsLanes bool) func() input {
	var held input
	tick := 0
	return func() input {
		if tick++; tick%6 == 1 && readsLanes {
			held = keys(w.bestCourse(m, w.goal(m)))
		} else if way := minus(w.goal(m), m.at()); tick%6 == 1 {
			held = keys(math.Atan2(way.Y, way.X))
		}
		return held
	}
}

func TestANewcomerWhoHeadsForTheGateIsSoonRidingALane(t *testing.T) {
	riding := 0
	for seed := range uint64(20) {
		r := start(t, seed, nil)
		r.Step(int(seed) * 5 * tickRate)
		ann, top := r.Join("Ann"), 0.0
		next := pilot(&r.World().race, moteOf(r, ann), false)
		for range 10 * tickRate {
			ann.Send(next())
			r.Step(1)
			top = max(top, length(moteOf(r, ann).Vel))
		}
		if top > 85 { // what the page calls riding
			riding++
		}
	}
	if riding < 17 {
		t.Errorf("%d of 20 were riding within ten seconds", riding)
	}
}

// The figures have wide margins, because races are chaotic and sines differ between processors.
func TestBotsRaceWellAndCanBeBeatenByReadingLanes(t *testing.T) {
	const rounds = 12
	play := func(bots string, readsLanes bool) (wins, points, botPoints int) {
		for seed := range uint64(rounds) {
			r := gametest.New[world, input](t, Game, gametest.Config{Seed: seed, CountOnly: true, Options: options{"bots": bots}})
			ann, w := r.Join("Ann"), r.World()
			me, best := moteOf(r, ann), 0
			for next := pilot(&w.race, me, readsLanes); w.Playing; r.Step(1) {
				ann.Send(next())
			}
			for _, m := range w.Motes.All() {
				best = max(best, m.Score)
			}
			if points, botPoints = points+me.Score, botPoints+total(w)-me.Score; me.Score == best {
				wins++
			}
		}
		t.Logf("%s bots, reading lanes %v: %d wins, %d points a round against their %d", bots, readsLanes, wins, points/rounds, botPoints/rounds/7)
		return wins, points / rounds, botPoints / rounds / 7
	}
	wins, reading, normal := play("normal", true)
	_, blind, _ := play("normal", false)
	_, _, easy := play("easy", true)
	_, _, hard := play("hard", true)
	if wins < 2 || reading <= blind || easy < 5 || easy >= normal || normal >= hard {
		t.Error("want some wins, more points for reading lanes, and bots that score by their skill")
	}
}

func TestATwinRoomAgreesThroughJoinsLeavesAndARoundsEnd(t *testing.T) {
	r := gametest.New[world, input](t, Game, gametest.Config{Twin: true, Options: options{"crowd": maxMotes, "minutes": 1}})
	ann, bob := r.Join("Ann"), r.Join("Bob")
	bob.Hold(east)
	r.World().TicksLeft = 12 * tickRate
	for next := pilot(&r.World().race, moteOf(r, ann), true); r.World().Round == 1; r.Step(1) {
		if ann.Send(next()); r.Tick() == 100 {
			bob.Leave()
		}
	}
	if r.Step(5); len(gametest.Events[pass](ann, "Pass")) == 0 {
		t.Error("nobody scored, so the gate's rules were not compared")
	}
}

func TestARoundsResultsOutlastItsWinnerAndTheBreak(t *testing.T) {
	r, ann := calm(t)
	bob, cat := r.Join("Bob"), r.Join("Cat")
	moteOf(r, ann).Score, moteOf(r, bob).Score, moteOf(r, cat).Score = 9, 4, 4
	r.World().TicksLeft = 1
	r.Step(1)
	ann.Leave()
	r.Join("Dan")
	for _, ticks := range []int{1, breakTicks} {
		r.Step(ticks)
		var got []string
		for _, line := range bob.World().Results.All() {
			got = append(got, fmt.Sprint(line.Place, " ", line.Name, " ", line.Score))
		}
		if want := []string{"1 Ann 9", "2 Bob 4", "2 Cat 4"}; !slices.Equal(got, want) {
			t.Fatalf("the results are %q, want %q", got, want)
		}
	}
}
