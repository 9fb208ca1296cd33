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
type Host struct{ *simulation }

// TickRate returns the ticks in a second.
func (h Host) TickRate() int { return h.game.spec.Info.TickRate }

// Rand returns the room's random source.
func (h Host) Rand() *rand.Rand { return h.random }

// Option returns a numeric option.
func (h Host) Option(name string) int { return option[int](h.simulation, name, "a numeric option") }

// Choice returns an option with choices.
func (h Host) Choice(name string) string {
	return option[string](h.simulation, name, "an option with choices")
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
	for _, p := range h.players {
		if !yield(p.ID) {
			return
		}
	}
}

// NumPlayers counts the seated players.
func (h Host) NumPlayers() int { return len(h.players) }

// Profile returns the profile of a seated, arriving or leaving player or of a spectator with a command in this tick, or else a zero one.
func (h Host) Profile(id proto.PlayerID) wire.Profile {
	if p := h.known(id); p != nil {
		return p.Profile
	}
	who, _ := h.audience.sender(id)
	return who
}

func (h Host) known(id proto.PlayerID) *player {
	if p := h.unseated; p != nil && p.ID == id {
		return p
	}
	return h.players.get(id)
}

// SetTeam puts a player on a team, if the room has that one.
func (h Host) SetTeam(id proto.PlayerID, team int) {
	switch p := h.known(id); {
	case team < 1 || team > h.Teams():
		h.warn("SetTeam", "SetTeam was given team %d in a room of %d teams, and did nothing", team, h.Teams())
	case p != nil && p.Team != team:
		p.Team, h.report.Regrouped = team, true
	}
}

// warn reports an author's mistake, once for each subject.
func (h Host) warn(subject, format string, args ...any) {
	if h.world.Warnings.First(subject) {
		h.world.Warnings.Add(fmt.Sprintf(format, args...))
	}
}

// Connected reports whether a player is seated and connected.
func (h Host) Connected(id proto.PlayerID) bool {
	p := h.players.get(id)
	return p != nil && p.connected
}

// Kick removes a player once the rules return.
func (h Host) Kick(id proto.PlayerID, reason string) {
	h.kicks = append(h.kicks, engine.Kick{Player: id, Reason: reason})
}

// End ends the room. During Close it gives a result to a room that has none.
func (h Host) End(result any) {
	if h.ended && (!h.life.closing || h.result != nil) {
		return
	}
	if result != nil {
		h.result = mustEncode(result, maxResultBytes, "the result given to End cannot be stored")
	}
	h.ended = true
	h.snapshotDue = true
}

// SetSendInterval sets the ticks between snapshots.
func (h Host) SetSendInterval(n int) { h.interval = min(max(n, 1), maxSendInterval) }

// SetLock sets or clears a lock.
func (h Host) SetLock(lock wire.Locks, locked bool) {
	h.locks &^= lock
	if locked {
		h.locks |= lock
	}
}

// Transferring reports whether a player is on the way to another room.
func (h Host) Transferring(id proto.PlayerID) bool { return h.transfers.has(id) }

// Transfer starts to send a player on, unless that is under way.
func (h Host) Transfer(id proto.PlayerID, to wire.Destination, options map[string]any, payload any) {
	if h.players.get(id) == nil || h.Transferring(id) {
		return
	}
	encode := func(what string, value any) json.RawMessage {
		if text := mustEncode(value, maxPayloadBytes, "cannot send the "+what+" given to Transfer"); string(text) != "null" {
			return text
		}
		return nil
	}
	to.Game = cmp.Or(to.Game, h.game.spec.Info.Name)
	to.Options = encode("options", options)
	h.transfers = append(h.transfers, engine.Transfer{Player: id, To: to, Payload: encode("payload", payload)})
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
