package room

import "github.com/roomtide/roomtide/internal/engine"

// Layer is a Room, or something around one that adds what a pure core cannot do
// itself, such as writing a file.
type Layer interface {
	engine.Room
	engine.Closer
	// Bare returns the Room within all layers.
	Bare() *Room
}

// Bare implements Layer.
func (r *Room) Bare() *Room { return r }

// Close implements Layer. A bare room holds nothing.
func (r *Room) Close(engine.Exit) {}

// Wrap returns g, with each of its rooms passed through wrap.
func Wrap(g engine.Game, wrap func(Layer) Layer) engine.Game { return wrapped{g, wrap} }

type wrapped struct {
	engine.Game
	wrap func(Layer) Layer
}

func (w wrapped) NewRoom(setup engine.Setup) (engine.Room, error) {
	return w.apply(w.Game.NewRoom(setup))
}

func (w wrapped) Restore(checkpoint []byte) (engine.Room, error) {
	return w.apply(w.Game.Restore(checkpoint))
}

func (w wrapped) apply(r engine.Room, err error) (engine.Room, error) {
	if err != nil {
		return nil, err
	}
	return w.wrap(r.(Layer)), nil
}
