package game_test

import (
	"fmt"

	"github.com/roomtide/roomtide/roomd/game"
)

func ExampleDefine_mistake() {
	type World struct {
		Wind float64 `net:"min=0,max=40"`
	}
	defer func() { fmt.Println(recover()) }()
	game.Define[World, struct{}](game.Config{Name: "kites", TickRate: 20, Seats: 8})
	// Output: game "kites": World.Wind: the tag needs either step or bits
}

func ExampleTrail() {
	var body game.Trail
	for x := range 10 {
		body.Append(game.Vec{X: float64(x)})
		body.Trim(4)
	}
	for i, vertex := range body.Near(5, 0, 2) {
		fmt.Println(i, vertex)
	}
	// Output:
	// 0 {6 0}
	// 1 {7 0}
}
