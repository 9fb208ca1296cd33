package room

import (
	"slices"

	"github.com/roomtide/roomtide/internal/engine/state"
)

// Hasher hashes, part by part, all that the rules can change.
type Hasher struct {
	// Names says what each hash covers.
	Names  []string
	world  *state.Hasher
	hashes []uint32
}

// NewHasher returns a Hasher for this game's rooms.
func (g *Game) NewHasher() *Hasher {
	world := g.schema.NewHasher()
	return &Hasher{world: world, Names: slices.Concat(world.Names,
		[]string{"the use of Room.Rand", "the number of players", "the number of backend calls", "whether the room has ended"})}
}

// Hashes returns a room's hashes, which are valid until the next call.
func (m *Hasher) Hashes(r *Room) []uint32 {
	source, ended := r.source, uint32(0)
	if r.ended {
		ended = 1
	}
	m.hashes = append(m.world.Append(m.hashes[:0], r.world), uint32(source.Uint64()), uint32(len(r.players)), r.calls.last, ended)
	return m.hashes
}

// AsText shows the room's state.
func (r *Room) AsText() []state.TextTable { return r.world.AsText() }

// RemoveDelay shows spectators the present, as a recording's may be. Call it before the first Watch.
func (r *Room) RemoveDelay() {
	r.crowd.delay = delay{}
	r.crowd.open(r, 0)
	r.crowd.released = r.crowd.events.last()
}

// Refresh makes the next Emit send a snapshot even if no tick has run.
func (r *Room) Refresh() { r.due = true }
