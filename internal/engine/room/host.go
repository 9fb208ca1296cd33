package room

import (
	"cmp"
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
	maxPayloadBytes = 4096 // of a transfer's payload, and of its options
)

// Host is the rules' side of a room. game.Room documents what it promises.
type Host struct{ sim *simulation }

// ID returns the room's id.
func (h Host) ID() string { return h.sim.setup.ID }

// Tick returns the running or last tick.
func (h Host) Tick() proto.Tick { return h.sim.tick }

// TickRate returns the ticks in a second.
func (h Host) TickRate() int { return h.sim.game.spec.Info.TickRate }

// Rand returns the room's random source.
func (h Host) Rand() *rand.Rand { return h.sim.random }

// Seats returns the room's size.
func (h Host) Seats() int { return h.sim.setup.Seats }

// Option returns a numeric option.
func (h Host) Option(name string) int { return option[int](h.sim, name, "a numeric option") }

// Choice returns an option with choices.
func (h Host) Choice(name string) string {
	return option[string](h.sim, name, "an option with choices")
}

func option[T any](s *simulation, name, what string) T {
	value, ok := s.options[name].(T)
	if !ok {
		panic(fmt.Sprintf("game: %q is not %s in Config.Options", name, what))
	}
	return value
}

// EachPlayer yields the seated players.
func (h Host) EachPlayer(yield func(proto.PlayerID) bool) {
	for _, p := range h.sim.players {
		if !yield(p.ID) {
			return
		}
	}
}

// NumPlayers counts the seated players.
func (h Host) NumPlayers() int { return len(h.sim.players) }

// Profile returns the profile of a seated, arriving or leaving player, or else a zero one.
func (h Host) Profile(id proto.PlayerID) wire.Profile {
	if p := h.sim.players.get(id); p != nil {
		return p.Profile
	}
	if p := h.sim.unseated; p != nil && p.ID == id {
		return p.Profile
	}
	return wire.Profile{}
}

// Connected reports whether a player is seated and connected.
func (h Host) Connected(id proto.PlayerID) bool {
	p := h.sim.players.get(id)
	return p != nil && p.connected
}

// Kick removes a player once the rules return.
func (h Host) Kick(id proto.PlayerID, reason string) {
	h.sim.kicks = append(h.sim.kicks, engine.Kick{Player: id, Reason: reason})
}

// End ends the room.
func (h Host) End(result any) {
	if h.sim.ended {
		return
	}
	if result != nil {
		h.sim.result = mustEncode(result, maxResultBytes, "the result given to End cannot be stored")
	}
	h.sim.ended = true
	h.sim.snapshotDue = true
}

// SetSendInterval sets the ticks between snapshots.
func (h Host) SetSendInterval(n int) { h.sim.interval = min(max(n, 1), maxSendInterval) }

// Locks returns the room's locks.
func (h Host) Locks() wire.Locks { return h.sim.locks }

// SetLock sets or clears a lock.
func (h Host) SetLock(lock wire.Locks, locked bool) {
	h.sim.locks &^= lock
	if locked {
		h.sim.locks |= lock
	}
}

// Teams returns the number of teams, or zero.
func (h Host) Teams() int {
	teams, ok := h.sim.options[teamsOption].(int)
	if !ok {
		teams = h.sim.game.spec.Info.Teams
	}
	if teams < 2 {
		return 0
	}
	return teams
}

// Transferring reports whether a player is on the way to another room.
func (h Host) Transferring(id proto.PlayerID) bool { return h.sim.transfers.has(id) }

// Transfer starts to send a player on, unless that is under way.
func (h Host) Transfer(id proto.PlayerID, to wire.Destination, options map[string]any, payload any) {
	if h.sim.players.get(id) == nil || h.Transferring(id) {
		return
	}
	encode := func(what string, value any) json.RawMessage {
		if text := mustEncode(value, maxPayloadBytes, "cannot send the "+what+" given to Transfer"); string(text) != "null" {
			return text
		}
		return nil
	}
	to.Game = cmp.Or(to.Game, h.sim.game.spec.Info.Name)
	to.Options = encode("options", options)
	h.sim.transfers = append(h.sim.transfers, engine.Transfer{Player: id, To: to, Payload: encode("payload", payload)})
}

// mustEncode returns a value from the rules as JSON. A value that does not fit is
// the game's bug, so it panics, which fails the room as any other bug does.
func mustEncode(value any, limit int, problem string) json.RawMessage {
	text, err := json.Marshal(value)
	if err == nil && len(text) > limit {
		err = fmt.Errorf("it takes %d bytes, over the limit of %d", len(text), limit)
	}
	if err != nil {
		panic(fmt.Sprintf("game: %s: %v", problem, err))
	}
	return text
}
