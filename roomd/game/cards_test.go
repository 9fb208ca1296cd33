package game_test

import (
	"testing"

	"github.com/roomtide/roomtide/roomd/game/gametest"
)

func TestTheExampleCardGameHidesHandsAndRefusesAnothersCard(t *testing.T) {
	room := open[Cards](t)
	ann, bob := room.Join("Ann"), room.Join("Bob")
	room.Step(1)
	hand := &ann.World().Hands
	card := hand.IDOf(ann.Player())
	bob.Command("Play", Play{card})
	room.Step(1)
	ann.Command("Play", Play{card})
	room.Step(1)
	want := Played{ann.Player(), hand.Get(card).Rank}
	if got := gametest.Events[Played](bob, "Played"); hand.Len() != 5 || len(got) != 1 || got[0] != want || bob.World().Top != want.Rank {
		t.Errorf("Ann sees %d cards, and Bob was told %+v, want %+v", hand.Len(), got, want)
	}
}
