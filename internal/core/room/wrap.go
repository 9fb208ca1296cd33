package room

import "github.com/roomtide/roomtide/internal/core"

// Layer is a Room, or something around one that adds what a pure core cannot do
// itself, such as writing a file.
type Layer interface {
	core.Room
	core.Closer
	// Bare returns the Room within all layers.
	Bare() *Room
}

// Bare implements Layer.
func (r *Room) Bare() *Room { return r }

// Close implements Layer. A bare room holds nothing.
func (r *Room) Close(core.Exit) {}

// Game returns the room's game.
func (r *Room) Game() *Game { return r.game }

// Setup returns what the room started from.
func (r *Room) Setup() core.Setup { return r.setup }

// Wrap returns g, with each of its rooms passed through wrap.
func Wrap(g core.Game, wrap func(Layer) Layer) core.Game { return wrapped{g, wrap} }

type wrapped struct {
	core.Game
	wrap func(Layer) Layer
}

func (w wrapped) NewRoom(setup core.Setup) (core.Room, error) { return w.apply(w.Game.NewRoom(setup)) }

func (w wrapped) Restore(checkpoint []byte) (core.Room, error) {
	return w.apply(w.Game.Restore(checkpoint))
}

func (w wrapped) apply(r core.Room, err error) (core.Room, error) {
	if err != nil {
		return nil, err
	}
	return w.wrap(r.(Layer)), nil
}
