package sim

import (
	"sync/atomic"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
)

// SlowDown makes every tick on a worker take that much longer, until restore is called.
// A worker has one core, and its scheduler shares that out as it would a real one.
func (n *Node) SlowDown(perTick time.Duration) (restore func()) {
	n.tickCost.Add(int64(perTick))
	return func() { n.tickCost.Add(-int64(perTick)) }
}

// slowGame's rooms take a node's tickCost for each tick.
type slowGame struct {
	engine.Game
	cost *atomic.Int64
}

func (g slowGame) NewRoom(setup engine.Setup) (engine.Room, error) {
	room, err := g.Game.NewRoom(setup)
	return g.wrap(room), err
}

func (g slowGame) Restore(checkpoint []byte) (engine.Room, error) {
	room, err := g.Game.Restore(checkpoint)
	return g.wrap(room), err
}

func (g slowGame) wrap(room engine.Room) engine.Room {
	if room == nil {
		return nil
	}
	return slowRoom{room, g.cost}
}

type slowRoom struct {
	engine.Room
	cost *atomic.Int64
}

func (r slowRoom) Step(now time.Duration) {
	time.Sleep(time.Duration(r.cost.Load()))
	r.Room.Step(now)
}
