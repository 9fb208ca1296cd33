package roster

import (
	"slices"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/proto"
)

// With Config.KeepSeats, a player whose seat in the fleet has ended stays one of the core's
// players, with no seat here, until the rules remove it. It may sit elsewhere meanwhile.

// keeps reports whether the rules keep a player whose seat ends for this reason.
func (r *Roster) keeps(reason *proto.Error) bool {
	return r.config.KeepSeats && reason != errTransferred && reason.Code != proto.CodeKicked
}

// kept returns the core's player of a session that has no seat.
func (r *Roster) kept(session string) (engine.Player, bool) {
	players := r.core.Players()
	i := slices.IndexFunc(players, func(p engine.Player) bool { return p.Session == session })
	if i < 0 || r.find(session) != nil {
		return engine.Player{}, false
	}
	return players[i], true
}

// keptTeams returns the kept players' teams, by session.
func (r *Roster) keptTeams() map[string]int {
	players := r.core.Players()
	if len(players) == len(r.seats) {
		return nil
	}
	teams := map[string]int{}
	for _, p := range players {
		teams[p.Session] = p.Team
	}
	for _, s := range r.seats {
		delete(teams, s.Profile.Session)
	}
	return teams
}

// failKeptTransfers answers the rules, if they would send on a player who is not here.
func (r *Roster) failKeptTransfers() {
	for _, t := range slices.Clone(r.core.Transfers()) {
		if r.seatOf(t.Player) == nil {
			r.core.FailTransfer(t.Player, "the player is away")
		}
	}
}
