package room

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/proto"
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
func (h *Hasher) Hashes(r *Room) []uint32 {
	source, ended := r.source, uint32(0)
	if r.ended {
		ended = 1
	}
	h.hashes = append(h.world.Append(h.hashes[:0], r.world), uint32(source.Uint64()), uint32(len(r.players)), r.calls.last, ended)
	return h.hashes
}

// AsText shows the room's state.
func (r *Room) AsText() []state.TextTable { return r.world.AsText() }

// ViewerOf returns a player's viewer, if it has one.
func (r *Room) ViewerOf(id proto.PlayerID) (engine.ViewerID, bool) {
	if p := r.players.get(id); p != nil && p.connection != nil {
		return p.connection.id, true
	}
	return 0, false
}

// World points to the game's world.
func (r *Room) World() unsafe.Pointer { return r.rules.World }

// Edited makes the room ready to go on after a test has changed its world.
func (r *Room) Edited() { r.world.Normalize() }

// Diff names the first thing that the rules can observe in which two rooms of one
// game differ, or returns "".
func (r *Room) Diff(other *Room) string {
	if d := r.world.Diff(other.world); d != "" {
		return d
	}
	switch {
	case r.source != other.source:
		return "Room.Rand has been used a different number of times"
	case len(r.players) != len(other.players):
		return fmt.Sprintf("Room.NumPlayers is %d and %d", len(r.players), len(other.players))
	case !reflect.DeepEqual(append([]Call{}, r.calls.open...), append([]Call{}, other.calls.open...)):
		return "they have made different backend calls"
	case r.locks != other.locks || len(r.transfers) != len(other.transfers):
		return "the locks or the transfers differ"
	case r.alarm != other.alarm || r.slept != other.slept || !slices.Equal(r.listing, other.listing):
		return "the alarm, the time slept or the listing differs"
	case r.interval != other.interval:
		return fmt.Sprintf("the send interval is %d and %d", r.interval, other.interval)
	case r.ended != other.ended || string(r.result) != string(other.result):
		return fmt.Sprintf("the result is %q and %q", r.result, other.result)
	case r.spectatorEvents.last() != other.spectatorEvents.last():
		return "the spectators were sent a different number of events"
	}
	for i, p := range r.players {
		if p.Team != other.players[i].Team {
			return fmt.Sprintf("player %d is on team %d and %d", p.ID, p.Team, other.players[i].Team)
		}
		if p.events.last() != other.players[i].events.last() {
			return fmt.Sprintf("player %d was sent a different number of events", p.ID)
		}
	}
	return ""
}
