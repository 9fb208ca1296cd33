package room

import (
	"fmt"

	"github.com/roomtide/roomtide/internal/engine"
)

// Room implements engine.Room. It is made of three parts, and each part uses only
// those that come before it:
//
//   - The simulation is all that the rules can observe or decide. It has no clock and
//     no viewers, and it writes whatever it consumes to the journal.
//   - The pacer queues what players send, and chooses what each tick consumes. After
//     a crash, a replayer reads those choices from the journal instead.
//   - Replication sends the simulation's state and events to viewers.
//
// The simulation has three parts of its own: life is sleep and the end, inbox the backend's messages,
// and audience the spectators' requests to watch and their commands.
//
// Step therefore sends nothing, and Emit adds nothing to the journal: a caller may
// take a tick's journal before its frames. One goroutine owns the whole room.
type Room struct {
	*simulation
	*pacer
	*replication
	*life
	*inbox
	*audience
}

// open returns a room with a zero world, whose rules have not run.
func (g *Game) open(setup engine.Setup) (*Room, error) {
	sim, err := newSimulation(g, setup)
	if err != nil {
		return nil, err
	}
	pacer := &pacer{sim: sim}
	return &Room{sim, pacer, newReplication(sim, pacer), &sim.life, &sim.inbox, &sim.audience}, nil
}

// NewRoom implements engine.Game.
func (g *Game) NewRoom(setup engine.Setup) (engine.Room, error) {
	r, err := g.open(setup)
	if err != nil {
		return nil, fmt.Errorf("new room of %s: %w", g.spec.Info.Name, err)
	}
	r.derive()
	if r.rules.Init != nil {
		r.rules.Init()
	}
	r.afterRules()
	return r, nil
}

// Replay implements engine.Room.
func (r *Room) Replay(journal []byte) (diverged int, err error) {
	replayer := replayer{sim: r.simulation, afterTick: r.spectators.keepReplayedTick}
	return replayer.replay(journal)
}

// Game returns the room's game.
func (r *Room) Game() *Game { return r.game }

// Layer is a Room, or something around one that adds what a pure core cannot do
// itself, such as writing a file.
type Layer interface {
	engine.Room
	// Bare returns the Room within all layers.
	Bare() *Room
}

// Bare implements Layer.
func (r *Room) Bare() *Room { return r }

// Commit implements engine.Room. A bare room runs no calls.
func (r *Room) Commit(uint64) {}

// OpenCalls implements engine.Room.
func (r *Room) OpenCalls() (waiting, running int) { return 0, 0 }

// Close implements engine.Room. A bare room holds nothing.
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
