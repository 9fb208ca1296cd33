package gametest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/roomd/game"
)

// spectator is what a gateway keeps for a client without a seat.
type spectator struct {
	profile     wire.Profile
	limit       *rate.Limiter
	following   game.Player
	senders     []game.Player // its ids in the next tick
	undelivered []error
}

// WatchAs is Watch for a spectator who has a Name, a Session or Claims, and may be turned
// away. The error then has the text that the game's AdmitSpectator gave.
func (r *Room[W, I]) WatchAs(who Arrival) (*Client[W, I], error) {
	r.tb.Helper()
	profile := wire.Profile{Session: cmp.Or(who.Session, fmt.Sprint("session-", len(r.clients))), Name: who.Name, Claims: r.encode(who.Claims)}
	if err := r.screen(profile); err != nil {
		return nil, err
	}
	c := r.newClient()
	c.spectator = spectator{profile: profile, limit: rate.NewLimiter(wire.SpectatorCommandRate, wire.SpectatorCommandBurst)}
	c.Resume()
	return c, nil
}

func (r *Room[W, I]) screen(who wire.Profile) (err error) {
	r.tb.Helper()
	if !r.core.Screens() {
		return nil
	}
	r.twinned(func() {
		switch refusal, answered := r.core.Screen(who); {
		case !answered:
			err = errors.New("the room has ended, or has been asked about too many spectators since the last Step")
		case refusal != nil:
			err = errors.New(refusal.Message)
		}
	})
	return err
}

// speak sends a spectator's command, under the limits that a gateway and a worker keep.
func (c *Client[W, I]) speak(message []byte) {
	s := &c.spectator
	if !c.connected {
		s.undelivered = append(s.undelivered, errors.New("the spectator has no connection"))
	} else if !s.limit.AllowN(time.Unix(0, int64(c.room.now)), 1) {
		s.undelivered = append(s.undelivered, wire.ErrSpectatorLimit)
	} else if sender, refusal := c.room.core.Hear(s.profile, message); refusal != nil {
		s.undelivered = append(s.undelivered, refusal)
	} else {
		s.senders = append(s.senders, sender)
	}
}

// Undelivered returns why each of a spectator's commands was refused, since the last call:
// it is not open to spectators, or it was over a limit.
func (c *Client[W, I]) Undelivered() []error {
	undelivered := c.spectator.undelivered
	c.spectator.undelivered = nil
	return undelivered
}

// Follow has a spectator shown what is around a player from the next Step on, or with
// game.Nobody the common view again. After a refusal it follows nobody.
func (c *Client[W, I]) Follow(p game.Player) error {
	if c.player != game.Nobody || !c.connected {
		return errors.New("only a connected spectator can follow a player")
	}
	c.room.core.Detach(c.id)
	c.spectator.following, c.started = p, false
	return c.watch(&c.lastEvent)
}

// Following returns whom a spectator follows. It is game.Nobody again once that player has left.
func (c *Client[W, I]) Following() game.Player { return c.spectator.following }

// watch starts a spectator's stream: the one that it wants, or failing that the common one.
func (c *Client[W, I]) watch(lastEvent *uint32) (err error) {
	if s := &c.spectator; s.following != game.Nobody {
		cursors, refusal := c.room.core.Follow(c.id, s.following, lastEvent)
		if refusal == nil {
			c.lastEvent = cursors.Event
			return nil
		}
		s.following, err = game.Nobody, refusal
	}
	c.lastEvent = c.room.core.Watch(c.id, lastEvent).Event
	return err
}

// tellSpectators acts on a tick's report.
func (r *Room[W, I]) tellSpectators(report *engine.Report) {
	for _, id := range report.Unfollowed {
		_ = r.clients[id].Follow(game.Nobody) // the common view is never refused
	}
	for _, c := range r.clients {
		for _, kick := range report.Kicked {
			if slices.Contains(c.spectator.senders, kick.Player) {
				r.core.Detach(c.id)
				c.connected, c.kicked, c.reason = false, true, kick.Reason
			}
		}
		c.spectator.senders = nil
	}
}
