package game_test

import (
	"slices"
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

func TestALongVectorIsExplainedOnceAndAPlayersLongTextIsNoMistake(t *testing.T) {
	type sign struct {
		Text string   `net:"len=4"`
		Wind game.Vec `net:"length=10,step=0.5"`
	}
	room := gametest.New[sign, struct{}](t, game.Define[sign, struct{}](game.Config{Name: "sign", TickRate: 10, Seats: 1}), gametest.Config{})
	room.Join("Ann")
	for _, now := range []sign{{"four", game.Vec{X: 6, Y: 8}}, {"seven!!", game.Vec{X: 30, Y: 40}}} {
		*room.World() = now
		room.Step(3)
	}
	if got := room.Warnings(); !slices.Equal(got, []string{
		"sign.Wind is 50 long, over its tag's length=10, so viewers get it shortened",
	}) {
		t.Errorf("%q", got)
	}
}
