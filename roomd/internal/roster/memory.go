package roster

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/proto"
)

// Memory is what a roster knows, by session, that the journal does not hold and
// Redis may not yet. Witnesses keep it for the room's next owner.
type Memory struct {
	Seats    map[string]RememberedSeat      `json:"seats,omitempty"`
	Departed map[string]RememberedDeparture `json:"departed,omitempty"`
}

// RememberedSeat has a seat's player and generation, and the last event that the player has acknowledged.
type RememberedSeat struct {
	Player     proto.PlayerID `json:"p"`
	Generation uint64         `json:"g"`
	Event      uint32         `json:"e,omitempty"`
}

// RememberedDeparture is a seat that was given up or refused.
type RememberedDeparture struct {
	Generation uint64       `json:"g"`
	Reason     *proto.Error `json:"reason"`
	Joined     bool         `json:"joined,omitempty"`
	From       string       `json:"from,omitempty"`
}

// vacate takes from held the session's seat that went with this departure. A reservation or a join
// that was granted later stands, but does not bring the same transfer's payload again.
func (d RememberedDeparture) vacate(held map[string]store.Seat, session string) {
	switch stored := held[session]; {
	case stored.Generation > d.Generation:
	case stored.Generation == 0 && stored.Issued > d.Generation:
		if d.From != "" && stored.Profile.From == d.From {
			delete(held, session)
		}
	case d.Reason.Code == bus.CodeTransferred: // Redis has lost the transfer, and the player must follow it
		delete(held, session)
	case stored.Rejoined > d.Generation:
		stored.Generation, stored.Profile.From, stored.Profile.Payload = 0, "", nil
		held[session] = stored
	default:
		delete(held, session)
	}
}

// Remember returns the seats, and the departures since a time.
func (r *Roster) Remember(since time.Duration) Memory {
	m := Memory{Seats: make(map[string]RememberedSeat, len(r.seats)), Departed: map[string]RememberedDeparture{}}
	for _, s := range r.seats {
		m.Seats[s.Profile.Session] = RememberedSeat{s.player, s.Generation, r.core.Acknowledged(s.player)}
	}
	for session, d := range r.departed {
		if d.at >= since {
			m.Departed[session] = RememberedDeparture{d.generation, d.reason, d.joined, d.from}
		}
	}
	return m
}

// Acknowledged adds up the events that the players have acknowledged.
func (r *Roster) Acknowledged() (sum uint64) {
	for _, s := range r.seats {
		sum += uint64(r.core.Acknowledged(s.player))
	}
	return sum
}

// recall returns Redis's seats as they would be if the last owner had lived to save its roster.
func (r *Roster) recall(now time.Duration, held map[string]store.Seat, m Memory) map[string]store.Seat {
	held = maps.Clone(held)
	seated := map[string]bool{}
	for _, p := range r.core.Players() {
		seated[p.Session] = true
		remembered := m.Seats[p.Session]
		if remembered.Player != p.ID { // Redis is ahead of the witnesses, and the session has taken a new seat since
			remembered = RememberedSeat{}
		}
		r.core.Acknowledge(p.ID, remembered.Event)
		stored, ok := held[p.Session]
		stored.Generation = max(stored.Generation, remembered.Generation)
		if p.From != "" && slices.Contains(r.config.Recalled, p.ID) {
			// The offer will come again, even if Redis has dropped its reservation, and must find that it was taken.
			// As a last resort, epochs and generations follow one clock, so this owner's is later than the offer's.
			if kept := m.Departed[p.Session]; kept.Joined { // a reservation is then a later transfer's
				stored.Issued = kept.Generation
			}
			generation := cmp.Or(stored.Generation, stored.Issued, m.Departed[p.Session].Generation, r.config.Epoch)
			held[p.Session] = store.Seat{Profile: p.Profile, Generation: generation}
		} else if ok {
			held[p.Session] = stored
		}
	}
	for session, d := range m.Departed {
		if seated[session] || d.Reason == nil {
			continue
		}
		r.noteDeparture(session, departure{generation: d.Generation, reason: d.Reason, at: now, joined: d.Joined, from: d.From})
		d.vacate(held, session)
	}
	for _, p := range r.config.Left {
		if p.From != "" && !seated[p.Session] && !m.Departed[p.Session].Joined {
			r.recallPassage(now, held, p)
		}
	}
	return held
}

// recallPassage keeps a payload from coming in again, by Redis's seat or by a repeated offer, when
// the witnesses' journal has its player's Leave and the last owner's memory is lost.
func (r *Roster) recallPassage(now time.Duration, held map[string]store.Seat, p engine.Player) {
	stored, ok := held[p.Session]
	generation := stored.Generation
	if slices.Contains(r.config.Recalled, p.ID) { // only then can a reservation be the one that it came by
		generation = cmp.Or(generation, stored.Issued, r.config.Epoch)
	}
	if generation != 0 && (!ok || stored.Profile.From == p.From && bytes.Equal(stored.Profile.Payload, p.Payload)) {
		r.noteDeparture(p.Session, departure{generation: generation, reason: errSeatLost, at: now, joined: true, from: p.From})
		RememberedDeparture{Generation: generation, Reason: errSeatLost, From: p.From}.vacate(held, p.Session)
	}
}
