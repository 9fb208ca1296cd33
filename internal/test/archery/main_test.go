package main

import (
	"testing"

	"github.com/roomtide/roomtide/roomd/game"
	"github.com/roomtide/roomtide/roomd/game/gametest"
)

func TestAnArrowHitsAnotherArcherExceptInATruce(t *testing.T) {
	for truce, want := range map[bool]int{false: 1, true: 0} {
		room := gametest.New[World, Input](t, archery, gametest.Config{Twin: true})
		ann, bob := room.Join("Ann"), room.Join("Bob")
		room.World().Truce = truce
		ann.Send(Input{Aim: game.Vec{X: 1}, Fire: true})
		room.Step(30)
		if w := room.World(); w.Archers.Of(bob.Player()).Hits != want || w.Archers.Of(ann.Player()).Hits != 0 || w.Arrows.Len() != 0 {
			t.Errorf("with truce %v, Bob is %v and %d arrows are left", truce, w.Archers.Of(bob.Player()), w.Arrows.Len())
		}
	}
}

func TestTypesAreCurrent(t *testing.T) { gametest.CheckTypes(t, archery, "web/types.gen.ts") }
