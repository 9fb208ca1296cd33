package gametest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/roomd/game"
)

// ErrLocked is how Arrive fails in a locked room.
var ErrLocked = errors.New("the room is locked")

// Arrival is a player as a matchmaker or another room sends it. Claims and Payload become JSON.
type Arrival struct {
	Name, From      string
	Team            int
	Claims, Payload any
}

// Arrive is Join for a player who may be turned away. The error is then ErrLocked,
// or has the text that the game's Admit gave.
func (r *Room[W, I]) Arrive(who Arrival) (c *Client[W, I], err error) {
	r.tb.Helper()
	if r.core.Locks()&wire.PlayersLocked != 0 {
		return nil, ErrLocked
	}
	profile := wire.Profile{
		Session: fmt.Sprint("session-", len(r.clients)), Name: who.Name, Claims: r.encode(who.Claims),
		Arrival: wire.Arrival{Team: who.Team, From: who.From, Payload: r.encode(who.Payload)},
	}
	var player game.Player
	if r.twinned(func() { player, err = r.core.Join(profile) }); err != nil {
		return nil, err
	}
	c = r.newClient()
	c.player = player
	c.Resume()
	return c, nil
}

func (r *Room[W, I]) encode(value any) json.RawMessage {
	if value == nil {
		return nil
	}
	text, err := json.Marshal(value)
	r.check(err)
	return text
}

// Transfer returns where the game is sending the player and with what, if it is.
// Complete the transfer with Leave, or fail it with FailTransfer.
func (c *Client[W, I]) Transfer() (to game.Destination, payload json.RawMessage, ok bool) {
	transfers := c.room.core.Transfers()
	i := slices.IndexFunc(transfers, func(t engine.Transfer) bool { return t.Player == c.player })
	if i < 0 {
		return to, nil, false
	}
	t := transfers[i]
	if to = (game.Destination{Room: t.To.Room, Game: t.To.Game, Key: t.To.Key}); t.To.Options != nil {
		c.room.check(json.Unmarshal(t.To.Options, &to.Options))
	}
	return to, t.Payload, true
}

// FailTransfer has the other room turn the player away.
func (c *Client[W, I]) FailTransfer(reason string) {
	c.room.tb.Helper()
	c.room.twinned(func() { c.room.core.FailTransfer(c.player, reason) })
}

// Idle reports whether a worker would now make the player a spectator.
func (c *Client[W, I]) Idle() bool { return c.room.core.Idle(c.player) }
