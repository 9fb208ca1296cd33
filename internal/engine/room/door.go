package room

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/save"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	maxTeams        = 64
	maxPayloadBytes = 4096
	maxReasonBytes  = 500
	defaultIdle     = 5 * time.Minute
)

// door is what decides who comes and goes. A checkpoint holds it, in a section of its own.
type door struct {
	locks     wire.Locks
	transfers []engine.Transfer // at most one for each seated player
}

// admit asks the rules about a player who is not yet seated.
func (r *Room) admit(who engine.Player) error {
	if r.rules.Admit == nil {
		return nil
	}
	r.passing = &player{Player: who}
	err := r.rules.Admit(who.ID)
	r.passing = nil
	if err == nil {
		return nil
	}
	r.settle()
	reason := err.Error()
	return engine.Refusal(strings.ToValidUTF8(reason[:min(len(reason), maxReasonBytes)], ""))
}

// Locks implements engine.Room.
func (r *Room) Locks() wire.Locks { return r.door.locks }

// Idle implements engine.Room.
func (r *Room) Idle(id proto.PlayerID) bool {
	limit := cmp.Or(r.game.spec.IdleAfter, defaultIdle)
	if seconds, ok := r.options[idleOption].(int); ok {
		limit = time.Duration(seconds) * time.Second
	}
	p := r.player(id)
	return p != nil && limit > 0 && int(r.tick-p.active) > r.game.ticks(limit)
}

// Transfers implements engine.Room.
func (r *Room) Transfers() []engine.Transfer { return r.door.transfers }

func (d *door) find(id proto.PlayerID) int {
	return slices.IndexFunc(d.transfers, func(t engine.Transfer) bool { return t.Player == id })
}

// forget reports whether the player had a transfer.
func (d *door) forget(id proto.PlayerID) bool {
	i := d.find(id)
	if i >= 0 {
		d.transfers = slices.Delete(d.transfers, i, i+1)
	}
	return i >= 0
}

// FailTransfer implements engine.Room.
func (r *Room) FailTransfer(id proto.PlayerID, reason string) {
	if !r.door.forget(id) {
		return
	}
	w := r.journal.record(recordTransferFailed)
	w.Uint(uint64(id))
	w.String(reason)
	if r.rules.TransferFailed != nil && !r.ended {
		r.rules.TransferFailed(id, reason)
		r.settle()
	}
}

// Locks returns the room's locks.
func (h Host) Locks() wire.Locks { return h.r.door.locks }

// SetLock closes or opens a door.
func (h Host) SetLock(lock wire.Locks, locked bool) {
	if h.r.door.locks &^= lock; locked {
		h.r.door.locks |= lock
	}
}

// Teams returns the number of teams, or zero.
func (h Host) Teams() int {
	teams, ok := h.r.options[teamsOption].(int)
	if !ok {
		teams = h.r.game.spec.Info.Teams
	}
	if teams < 2 {
		return 0
	}
	return teams
}

// Transferring reports whether a player is on the way to another room.
func (h Host) Transferring(id proto.PlayerID) bool { return h.r.door.find(id) >= 0 }

// Transfer starts to send a player on, unless that is under way. A payload that
// cannot be sent is the game's bug, and fails the room as any other does.
func (h Host) Transfer(id proto.PlayerID, to wire.Destination, options map[string]any, payload any) {
	if h.r.player(id) == nil || h.Transferring(id) {
		return
	}
	to.Game, to.Options = cmp.Or(to.Game, h.r.game.spec.Info.Name), encodeSmall("options", options)
	h.r.door.transfers = append(h.r.door.transfers, engine.Transfer{Player: id, To: to, Payload: encodeSmall("payload", payload)})
}

func encodeSmall(what string, value any) json.RawMessage {
	text, err := json.Marshal(value)
	if err == nil && len(text) > maxPayloadBytes {
		err = fmt.Errorf("it takes %d bytes, over the limit of %d", len(text), maxPayloadBytes)
	}
	if err != nil {
		panic(fmt.Sprintf("game: cannot send the %s given to Transfer: %v", what, err))
	}
	if string(text) == "null" {
		return nil
	}
	return text
}

func writeArrival(w *save.Writer, a wire.Arrival) {
	w.Len(a.Team)
	w.String(a.From)
	w.Bytes(a.Payload)
}

func readArrival(in *save.Reader) wire.Arrival {
	return wire.Arrival{Team: int(in.UpTo(maxTeams)), From: in.String(), Payload: cloneOrNil(in.Bytes())}
}

func (r *Room) saveDoor(w *save.Writer) {
	w.Uint(uint64(r.door.locks))
	for _, p := range r.players {
		writeArrival(w, p.Arrival)
		w.Uint(uint64(p.active))
	}
	w.Len(len(r.door.transfers))
	for _, t := range r.door.transfers {
		w.Uint(uint64(t.Player))
		w.String(t.To.Room)
		w.String(t.To.Game)
		w.Bytes(t.To.Options)
		w.String(t.To.Key)
		w.Bytes(t.Payload)
	}
}

// restoreDoor takes a checkpoint without the section for a room with open doors.
func (r *Room) restoreDoor(in *save.Reader) {
	if len(in.Buf) == 0 {
		return
	}
	r.door.locks = wire.Locks(in.UpTo(uint64(wire.PlayersLocked | wire.SpectatorsLocked)))
	for _, p := range r.players {
		p.Arrival, p.active = readArrival(in), proto.Tick(in.Uint32())
	}
	for range in.UpTo(uint64(len(r.players))) {
		r.door.transfers = append(r.door.transfers, engine.Transfer{
			Player:  proto.PlayerID(in.Uint32()),
			To:      wire.Destination{Room: in.String(), Game: in.String(), Options: cloneOrNil(in.Bytes()), Key: in.String()},
			Payload: cloneOrNil(in.Bytes()),
		})
	}
}
