package gametest_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

type register struct {
	Teams    []int
	Sessions []string
}

func (w *register) Join(r *game.Room, p game.Player) {
	w.Teams = append(w.Teams, r.Team(p))
	w.Sessions = append(w.Sessions, r.Session(p))
	r.SetLocked(r.Name(p) == "last")
}

func openRegister(t *testing.T, options map[string]any) *gametest.Room[register, struct{}] {
	config := game.Config{Name: "register", TickRate: 10, Seats: 6, Teams: 2}
	if options != nil {
		config.Options = []game.Option{{Name: "teams", Max: 3}}
	}
	return gametest.New[register, struct{}](t, game.Define[register, struct{}](config), gametest.Config{Twin: true, Options: options})
}

func TestANewcomerJoinsTheSmallestTeam(t *testing.T) {
	for want, options := range map[string]map[string]any{
		"[1 2 1 2 2]": nil, "[1 2 3 2 1]": {"teams": 3}, "[0 0 0 0 0]": {"teams": 0},
	} {
		room := openRegister(t, options)
		room.Join("a")
		second := room.Join("b")
		room.Join("c")
		second.Leave()
		room.Move()
		room.Join("d")
		room.Join("e")
		if got := fmt.Sprint(room.World().Teams); got != want {
			t.Errorf("with options %v the teams are %s, want %s", options, got, want)
		}
	}
}

func TestAnArrivalsOwnTeamIsKeptAndCounted(t *testing.T) {
	room := openRegister(t, nil)
	for _, team := range []int{1, 1, 0, 0, 0} {
		if _, err := room.Arrive(gametest.Arrival{Team: team}); err != nil {
			t.Fatal(err)
		}
	}
	if got := room.World().Teams; !slices.Equal(got, []int{1, 1, 2, 2, 1}) {
		t.Errorf("the teams are %v", got)
	}
}

func TestASessionHasOneSeatAndANewOneAfterLeaving(t *testing.T) {
	room := openRegister(t, nil)
	arrive := func() *gametest.Client[register, struct{}] {
		c, err := room.Arrive(gametest.Arrival{Session: "u-ann"})
		if err != nil {
			t.Fatal(err)
		}
		return c
	}
	first := arrive()
	first.Leave()
	second := arrive()
	second.Drop()
	room.Join("last")
	if again := arrive(); again != second || second.Player() == first.Player() {
		t.Errorf("the session was players %d, %d and %d", first.Player(), second.Player(), again.Player())
	}
	room.Step(1)
	if got := room.World().Sessions; !slices.Equal(got, []string{"u-ann", "u-ann", "session-2"}) || second.Tick() != 1 {
		t.Errorf("the rules saw %q join, and the session has tick %d", got, second.Tick())
	}
}
