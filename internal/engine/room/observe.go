package room

import (
	"slices"

	"github.com/roomtide/roomtide/internal/engine/state"
)

// Marker hashes, part by part, all that the rules can change.
type Marker struct {
	// Names says what each mark covers.
	Names []string
	world *state.Marker
	marks []uint32
}

// NewMarker returns a Marker for this game's rooms.
func (g *Game) NewMarker() *Marker {
	world := g.schema.NewMarker()
	return &Marker{world: world, Names: slices.Concat(world.Names,
		[]string{"the use of Room.Rand", "the number of players", "the number of backend calls", "whether the room has ended"})}
}

// Marks returns a room's marks, which are valid until the next call.
func (m *Marker) Marks(r *Room) []uint32 {
	source, ended := r.source, uint32(0)
	if r.ended {
		ended = 1
	}
	m.marks = append(m.world.Append(m.marks[:0], r.world), uint32(source.Uint64()), uint32(len(r.players)), r.calls.last, ended)
	return m.marks
}

// Sheets shows the room's state.
func (r *Room) Sheets() []state.Sheet { return r.world.Sheets() }

// Undelay shows spectators the present, as a recording's may be. Call it before the first Watch.
func (r *Room) Undelay() {
	r.crowd.delay = delay{}
	r.crowd.open(r, 0)
	r.crowd.released = r.crowd.events.last()
}

// Refresh makes the next Emit send a snapshot even if no tick has run.
func (r *Room) Refresh() { r.due = true }
