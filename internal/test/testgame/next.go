package testgame

import "github.com/roomtide/roomtide/roomd/game"

// NextRecorder is the recorder of a later release, which adds a field and changes the map.
var NextRecorder = game.Define[nextWorld, Input](RecorderConfig)

type nextWorld struct {
	World
	// NewSteps counts the ticks that this release has run.
	NewSteps int `net:"min=0,max=1000000000"`
}

func (w *nextWorld) Derive(*game.Room) { w.Level = "canyon" }

func (w *nextWorld) Step(r *game.Room) {
	w.NewSteps++
	w.World.Step(r)
}

// BrokenRecorder is a release that can neither start a room nor restore one.
var BrokenRecorder = game.Define[brokenWorld, Input](RecorderConfig)

type brokenWorld struct{ World }

func (*brokenWorld) Derive(*game.Room) { panic("this release is broken") }

// FaultyRecorder is a release that panics after a second of play.
var FaultyRecorder = game.Define[faultyWorld, Input](RecorderConfig)

type faultyWorld struct {
	World
	Played int
}

func (w *faultyWorld) Step(r *game.Room) {
	if w.Played++; w.Played > TickRate {
		panic("this release is faulty")
	}
	w.World.Step(r)
}
