package game

import (
	"encoding/json"

	"github.com/roomtide/roomtide/internal/wire"
)

// SetLocked keeps new players out, or lets them in again. Seated players can still
// reconnect, and those for whom the room was made can still come.
func (r *Room) SetLocked(locked bool) { r.host.SetLock(wire.PlayersLocked, locked) }

// Locked reports what SetLocked last set.
func (r *Room) Locked() bool { return r.host.Locks()&wire.PlayersLocked != 0 }

// SetSpectatorsLocked sends the spectators away and keeps new ones out, or lets them in again.
func (r *Room) SetSpectatorsLocked(locked bool) { r.host.SetLock(wire.SpectatorsLocked, locked) }

// Teams is the number of teams in this room, or zero if it has none.
func (r *Room) Teams() int { return r.host.Teams() }

// Team is p's team, from 1 to Teams, or zero. A party's members share one, and
// anyone else joins the smallest.
func (r *Room) Team(p Player) int { return r.host.Profile(p).Team }

// SetTeam puts p on a team, from 1 to Teams, however large that makes it. Newcomers still go to
// the smallest. Unless this is in Admit or Join, p's client gets a new welcome with the team.
func (r *Room) SetTeam(p Player, team int) { r.host.SetTeam(p, team) }

// JoinData is the JSON, of at most 1 KiB, that p's client sent with its join, such as a skin or a
// password. It is nil if there was none, and after p's Admit and Join: copy what you need.
// Unlike Claims, it is whatever the player chose to send.
func (r *Room) JoinData(p Player) json.RawMessage { return r.host.Profile(p).Data }

// Destination is the room that [Room.Transfer] leads to.
type Destination struct {
	// Room is one room's id. It may be private. The other fields are then ignored.
	Room string
	// Game and Options choose any other open room, or a new one, as a quick join
	// does. Game is this room's by default, and the region is always this room's.
	Game    string
	Options map[string]any
	// Key leads to a private room instead, which all transfers with the same Game,
	// Options and Key share. It is made when the first one needs it. Use a map's
	// name for a portal, and this room's id and a count for a match.
	Key string
}

// Transfer sends p to another room, over the same connection. The payload may be
// nil; it reaches [Room.Payload] there as JSON, of at most 4 KiB.
//
// p stays here until the other room has taken it in, and then Leave runs. If that
// room is full or locked, refuses p or ends first, TransferFailed runs
// instead. Until one of them does, further calls for p are ignored. TransferFailed
// may try again, unless p is leaving: then Leave follows it. A room that ends
// completes its transfers first.
func (r *Room) Transfer(p Player, to Destination, payload any) {
	r.host.Transfer(p, wire.Destination{Room: to.Room, Game: to.Game, Key: to.Key}, to.Options, payload)
}

// Transferring reports whether p has a transfer under way, up to the end of its
// Leave. Rules that put belongings in the payload should freeze them meanwhile.
func (r *Room) Transferring(p Player) bool { return r.host.Transferring(p) }

// From is the id of the room that transferred p here, or "".
func (r *Room) From(p Player) string { return r.host.Profile(p).From }

// Payload is the JSON that p's transfer brought along, or nil. For [Nobody] it is the payload
// with which the backend made the room. Do not change it.
func (r *Room) Payload(p Player) json.RawMessage {
	if p == Nobody {
		return r.host.Setup().Payload
	}
	return r.host.Profile(p).Payload
}
