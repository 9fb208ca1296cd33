package room

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	maxSendInterval = 8
	maxResultBytes  = 256 << 10
)

// Host is the rules' side of a room. game.Room documents what it promises.
type Host struct{ r *Room }

// ID returns the room's id.
func (h Host) ID() string { return h.r.setup.ID }

// Tick returns the running or last tick.
func (h Host) Tick() proto.Tick { return h.r.tick }

// TickRate returns the ticks in a second.
func (h Host) TickRate() int { return h.r.game.spec.Info.TickRate }

// Rand returns the room's random source.
func (h Host) Rand() *rand.Rand { return h.r.random }

// Seats returns the room's size.
func (h Host) Seats() int { return h.r.setup.Seats }

// Option returns a numeric option.
func (h Host) Option(name string) int { return option[int](h.r, name, "a numeric option") }

// Choice returns an option with choices.
func (h Host) Choice(name string) string { return option[string](h.r, name, "an option with choices") }

func option[T any](r *Room, name, what string) T {
	value, ok := r.options[name].(T)
	if !ok {
		panic(fmt.Sprintf("game: %q is not %s in Config.Options", name, what))
	}
	return value
}

// EachPlayer yields the seated players.
func (h Host) EachPlayer(yield func(proto.PlayerID) bool) {
	for _, p := range h.r.players {
		if !yield(p.ID) {
			return
		}
	}
}

// NumPlayers counts the seated players.
func (h Host) NumPlayers() int { return len(h.r.players) }

// Profile returns the profile of a seated, arriving or leaving player, or else a zero one.
func (h Host) Profile(id proto.PlayerID) wire.Profile {
	if p := h.r.player(id); p != nil {
		return p.Profile
	}
	if p := h.r.passing; p != nil && p.ID == id {
		return p.Profile
	}
	return wire.Profile{}
}

// Connected reports whether a player is seated and connected.
func (h Host) Connected(id proto.PlayerID) bool {
	p := h.r.player(id)
	return p != nil && p.connected
}

// Kick removes a player once the rules return.
func (h Host) Kick(id proto.PlayerID, reason string) {
	h.r.kicks = append(h.r.kicks, engine.Kick{Player: id, Reason: reason})
}

// End ends the room. A result that cannot be stored is the game's bug, and fails
// the room as any other does.
func (h Host) End(result any) {
	if h.r.ended {
		return
	}
	if result != nil {
		text, err := json.Marshal(result)
		if err == nil && len(text) > maxResultBytes {
			err = fmt.Errorf("it takes %d bytes, over the limit of %d", len(text), maxResultBytes)
		}
		if err != nil {
			panic(fmt.Sprintf("game: the result given to End cannot be stored: %v", err))
		}
		h.r.result = text
	}
	h.r.ended, h.r.due = true, true
}

// SetSendInterval sets the ticks between snapshots.
func (h Host) SetSendInterval(n int) { h.r.interval = min(max(n, 1), maxSendInterval) }
