// Package roster decides who sits in a room and who watches it: admission, departures,
// the grace period and transfers. It has no I/O, goroutines, locks or clock. Each event
// comes with the time, changes the room's core, and leaves Effects for the caller.
//
// A seat's generation orders the connections to it. The highest wins, so a message
// from an older connection changes nothing, however late it comes.
package roster

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	// tidyEvery paces the work that needs no precision: grace periods and quiet streams.
	tidyEvery = 250 * time.Millisecond
	// rememberDeparture is how long an attachment may be on its way.
	rememberDeparture = 30 * time.Second
	// listEvery is the least time between two saves for the sake of the listing.
	listEvery = time.Second
	// reattachTime is how long gateways have to find a room's new owner before the
	// rules hear that a player is away.
	reattachTime = 2 * time.Second
)

// Config is what a roster knows of its room.
type Config struct {
	Timeline string
	// Epoch is this owner's. Follows is the point from which it continues the timeline, if it does and that is known.
	Epoch   uint64
	Follows bus.Point
	// Recalled are the players whose Join only the witnesses had, and Left those whose Leave.
	Recalled []proto.PlayerID
	Left     []engine.Player
	// Grace is how long a player without a connection keeps the seat. Period is one tick.
	Grace, Period time.Duration
	// HostGrace comes before Grace for a player who is alone, and whom no other room has sent.
	HostGrace time.Duration
	// KeepSeats is the game's: see kept.go.
	KeepSeats bool
}

// Roster is the live truth about a room's seats. It belongs to the goroutine that drives the core.
type Roster struct {
	output
	Viewers Viewers

	core            engine.Room
	config          Config
	started, tidied time.Duration
	locks           wire.Locks // as of the last tick
	listing         []byte     // as Redis was last told it
	listAfter       time.Duration
	seats           []*seat // in the order of joining
	departed        map[string]departure
	// occupied lasts from a player's coming until Redis is told that the room is empty.
	occupied bool
	// lastCallsFor runs from callsSince, which is the last departure or the end of an outage.
	callsSince time.Duration
	// Redis has all that happened before storedUntil.
	storedUntil time.Duration
	// expected are the reservations that Redis held when the room came to this worker, by
	// session. The last owner may have welcomed those players without living to tell Redis.
	expected map[string]wire.Arrival
	// undone are the seats that Redis has, and for which the core has no place yet: see rejoin.
	undone []store.Seat
}

// New makes the core's players match held, which are the seats that Redis has, as far as
// the last owner's memory does not know better. The away map gives the grace that each
// session had used when the room was saved.
func New(now time.Duration, core engine.Room, config Config, held map[string]store.Seat, away map[string]time.Duration, memory Memory) *Roster {
	r := &Roster{core: core, config: config, started: now, tidied: now, callsSince: now, departed: map[string]departure{}, expected: map[string]wire.Arrival{}}
	r.Viewers = Viewers{core: core, out: &r.output, byRoute: map[Route]*viewer{}}
	r.occupied = len(core.Players()) > 0 || r.calling()
	held = r.recall(now, held, memory)
	for _, p := range core.Players() {
		switch stored, ok := held[p.Session]; {
		case ok:
			stored.Generation, stored.Profile.Team = max(stored.Generation, 1), p.Team
			// A join may have replaced Redis's profile since the rules took the player in.
			stored.Profile.From, stored.Profile.Payload = p.From, p.Payload
			r.seats = append(r.seats, &seat{player: p.ID, Seat: stored, presence: restored, graceUsed: away[p.Session]})
		case r.transferring(p.ID): // Redis knows whether the player arrived
			r.seats = append(r.seats, &seat{player: p.ID, Seat: store.Seat{Profile: p.Profile, Generation: 1}, presence: restored, leaving: errSeatLost})
		case config.KeepSeats:
			core.SetConnected(p.ID, false)
		default:
			core.Leave(p.ID)
		}
	}
	for _, session := range slices.Sorted(maps.Keys(held)) {
		switch stored := held[session]; {
		case r.find(session) != nil:
		case stored.Generation == 0:
			r.expected[session] = stored.Profile.Arrival
		default:
			r.undone = append(r.undone, stored)
		}
	}
	r.rejoin(now)
	r.locks = core.Locks()
	return r
}

// Message is an item from a gateway.
type Message struct {
	From    bus.Peer
	Arrived time.Duration
	bus.Item
}

// Receive acts on a message. It fails if the message cannot be read.
func (r *Roster) Receive(now time.Duration, m Message) error {
	from := Route{m.From, m.Stream}
	if m.Kind == bus.Attach || m.Kind == bus.Leave {
		if v := r.Viewers.byRoute[from]; v != nil && v.closing != nil {
			return nil // its close will answer
		}
	}
	switch m.Kind {
	case bus.Attach:
		var a bus.Attachment
		if err := json.Unmarshal(m.Data, &a); err != nil {
			return err
		}
		switch c := r.config; {
		case c.Follows.Epoch != 0 && a.Shown.After(c.Follows) && a.Shown.Epoch < c.Epoch:
			r.emit(Effect{Kind: Forked})
		case a.Player != nil:
			r.attachPlayer(now, from, a)
		default:
			r.Viewers.attachSpectators(now, from, a.Timeline == r.config.Timeline, a)
		}
	case bus.Leave:
		var d bus.Departure
		if err := json.Unmarshal(m.Data, &d); err != nil || d.Reason == nil {
			return cmp.Or(err, errors.New("a departure has no reason"))
		}
		r.leave(now, from, d)
	case bus.Screen, bus.Speak:
		return r.Viewers.receiveSpectator(from, m)
	default:
		r.Viewers.receive(from, m)
	}
	return nil
}

// AfterTick acts on what the rules asked for: kicks, teams, locks and transfers.
func (r *Roster) AfterTick(now time.Duration, report *engine.Report) {
	r.Viewers.afterTick(report)
	for _, id := range report.Overflowed {
		if v := r.Viewers.find(id); v != nil {
			r.Viewers.close(v, errOverflowed)
		}
	}
	r.unseatKicked(now, report.Kicked)
	if report.Regrouped {
		r.regroup(now)
	}
	if locks := r.core.Locks(); locks != r.locks {
		r.locks = locks
		r.change()
		r.emit(Effect{Kind: SaveNow})
		if locks&wire.SpectatorsLocked != 0 {
			r.Viewers.CloseSpectators(errHidden)
		}
	}
	if len(r.core.Transfers()) > 0 {
		for _, s := range r.seats {
			r.advanceTransfer(now, s)
		}
		for _, t := range slices.Clone(r.core.Transfers()) {
			if r.seatOf(t.Player) == nil { // its seat is only kept
				r.core.FailTransfer(t.Player, "the player is away")
			}
		}
	}
	if r.rejoin(now) {
		r.change()
	}
	for _, s := range r.seats {
		if request := s.lastWords; request != nil {
			r.leave(now, request.from, request.Departure)
		}
	}
	r.CloseDelivered(now)
}

// regroup takes the teams that the rules have set. A player hears of its own in a new welcome.
func (r *Roster) regroup(now time.Duration) {
	r.change()
	for _, p := range r.core.Players() {
		if s := r.seatOf(p.ID); s != nil && s.Profile.Team != p.Team {
			if s.Profile.Team = p.Team; s.viewer != nil {
				r.Viewers.attachPlayer(now, s.viewer.route, s)
			}
		}
	}
}

// Fleet is what the worker knows of the world outside the room.
type Fleet struct {
	// Reachable is false during an outage of the bus or Redis. No player can
	// return then, so the grace period stands still.
	Reachable bool
	// Unsaved means that the room's writes have failed for over a second, as they do while only its shard of Redis is down.
	Unsaved bool
	// Silent reports whether a gateway should be taken for dead.
	Silent func(gateway bus.Peer, now time.Duration) bool
	// Elsewhere are seats whose players, Redis says, have sat down in another room.
	Elsewhere []store.Seat
	// Crowded means that the fleet lacks slots, so that no host's grace is given.
	Crowded bool
	// Editing means that the game's author is at work on it, so a lone player keeps the seat.
	Editing bool
}

// TidyDue reports whether it is time to call Tidy.
func (r *Roster) TidyDue(now time.Duration) bool { return now-r.tidied >= tidyEvery }

// Tidy acts on the passing of time, and counts who is left.
func (r *Roster) Tidy(now time.Duration, fleet Fleet) (players, spectators int) {
	// A long pause was this process's own, and is not held against a player.
	elapsed := min(now-r.tidied, tidyEvery+2*r.config.Period)
	r.tidied = now
	spectators = r.Viewers.tidy(now, fleet.Silent)
	for _, gone := range fleet.Elsewhere {
		if s := r.find(gone.Profile.Session); s != nil && s.Generation == gone.Generation {
			r.unseat(now, s, errElsewhere)
		}
	}
	for _, s := range r.seats {
		r.tidySeat(now, s, elapsed, fleet)
	}
	if fleet.Reachable && !fleet.Unsaved {
		r.storedUntil = now - storedWithin
	} else {
		r.callsSince = now
	}
	if r.occupied && len(r.seats) == 0 && !r.calling() {
		r.change()
	}
	if now >= r.listAfter && !bytes.Equal(r.core.Listing(), r.listing) {
		r.listAfter = now + listEvery
		r.change()
	}
	maps.DeleteFunc(r.departed, func(_ string, d departure) bool { return d.at < r.storedUntil && now-d.at > rememberDeparture })
	if now-r.started > rememberDeparture {
		clear(r.expected)
	}
	return len(r.seats), spectators
}

func (r *Roster) tidySeat(now time.Duration, s *seat, elapsed time.Duration, fleet Fleet) {
	if s.presence == restored && now-r.started >= reattachTime {
		s.setPresence(r.core, away)
	}
	switch alone := len(r.seats) == 1; {
	case alone && fleet.Editing:
	case s.presence == connected && s.transfer == staying && r.core.Idle(s.player):
		r.unseat(now, s, errIdle)
	case s.presence != away || !fleet.Reachable:
	case alone && !fleet.Crowded && s.Profile.From == "" && s.hostGraceUsed < r.config.HostGrace:
		s.hostGraceUsed += elapsed
	default:
		s.graceUsed += elapsed
		if s.graceUsed > r.config.Grace+elapsed {
			r.unseat(now, s, errSeatLost)
		}
	}
}

// Players describes the seated players, for operators.
func (r *Roster) Players() (players []bus.PlayerReport) {
	for _, s := range r.seats {
		p := bus.PlayerReport{Player: s.player, Session: s.Profile.Session, Name: s.Profile.Name, Connected: s.viewer != nil}
		if s.viewer != nil {
			p.Gateway = s.viewer.route.Gateway.ID()
			p.RoundTripMs = float64(s.viewer.roundTrip.Microseconds()) / 1000
		}
		players = append(players, p)
	}
	return players
}

// Len returns the number of seated players.
func (r *Roster) Len() int { return len(r.seats) }

// GraceUsed returns, by session, how much of the grace period each absent player has used.
func (r *Roster) GraceUsed() map[string]time.Duration {
	used := map[string]time.Duration{}
	for _, s := range r.seats {
		if s.graceUsed > 0 {
			used[s.Profile.Session] = s.graceUsed
		}
	}
	return used
}
