package roster

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// fakeCore has three seats, turns away the session "banned", and prints what the rules would hear.
type fakeCore struct {
	engine.Room
	printf           func(format string, args ...any)
	players          []engine.Player
	lastID           proto.PlayerID
	viewers          map[engine.ViewerID]string
	locks            wire.Locks
	idle             []proto.PlayerID
	transfers        []engine.Transfer
	kicks            []engine.Kick
	unread           proto.PlayerID
	listing          json.RawMessage
	waiting, running int // backend calls
	// owed is the viewers that have an event to acknowledge.
	owed map[engine.ViewerID]bool
}

func (c *fakeCore) id(session string) proto.PlayerID {
	return c.players[slices.IndexFunc(c.players, func(p engine.Player) bool { return p.Session == session })].ID
}

// session is empty for a player who has left.
func (c *fakeCore) session(id proto.PlayerID) string {
	if i := slices.IndexFunc(c.players, func(p engine.Player) bool { return p.ID == id }); i >= 0 {
		return c.players[i].Session
	}
	return ""
}

func (c *fakeCore) seat(who wire.Profile) proto.PlayerID {
	c.lastID++
	c.players = append(c.players, engine.Player{ID: c.lastID, Profile: who})
	return c.lastID
}

func (c *fakeCore) unseat(id proto.PlayerID) {
	c.players = slices.DeleteFunc(c.players, func(p engine.Player) bool { return p.ID == id })
	c.forgetTransfer(id)
}

func (c *fakeCore) forgetTransfer(id proto.PlayerID) {
	c.transfers = slices.DeleteFunc(c.transfers, func(t engine.Transfer) bool { return t.Player == id })
}

func (c *fakeCore) Join(who wire.Profile) (proto.PlayerID, error) {
	switch {
	case len(c.players) == 3:
		return 0, errors.New("full")
	case who.Session == "banned":
		c.printf("rules: refuse %s", who.Session)
		return 0, engine.Refusal("not you")
	}
	if who.From != "" {
		c.printf("rules: %s joins with %s", who.Session, who.Payload)
	} else {
		c.printf("rules: %s joins", who.Session)
	}
	return c.seat(who), nil
}

func (c *fakeCore) Leave(id proto.PlayerID) {
	if session := c.session(id); session != "" {
		c.printf("rules: %s leaves", session)
		c.unseat(id)
	}
}

func (c *fakeCore) SetConnected(id proto.PlayerID, connected bool) {
	c.printf("rules: %s connected=%v", c.session(id), connected)
}

func (c *fakeCore) FailTransfer(id proto.PlayerID, reason string) {
	if slices.ContainsFunc(c.transfers, func(t engine.Transfer) bool { return t.Player == id }) {
		c.printf("rules: %s stays: %s", c.session(id), reason)
		c.forgetTransfer(id)
	}
}

func (c *fakeCore) PlayerOf(session string) (engine.Player, bool) {
	if i := slices.IndexFunc(c.players, func(p engine.Player) bool { return p.Session == session }); i >= 0 {
		return c.players[i], true
	}
	return engine.Player{}, false
}

func (c *fakeCore) Players() []engine.Player     { return c.players }
func (c *fakeCore) Locks() wire.Locks            { return c.locks }
func (c *fakeCore) Idle(id proto.PlayerID) bool  { return slices.Contains(c.idle, id) }
func (c *fakeCore) Transfers() []engine.Transfer { return c.transfers }
func (c *fakeCore) Detach(v engine.ViewerID)     { delete(c.viewers, v) }
func (c *fakeCore) Resync(v engine.ViewerID)     { c.printf("core: keyframe for %s", c.viewers[v]) }

func (c *fakeCore) Listing() json.RawMessage { return c.listing }
func (c *fakeCore) Slept() time.Duration     { return 0 }

func (c *fakeCore) OpenCalls() (waiting, running int) { return c.waiting, c.running }

func (c *fakeCore) Screens() bool                      { return false }
func (c *fakeCore) Unread(id proto.PlayerID) bool      { return c.unread == id }
func (c *fakeCore) Undelivered(v engine.ViewerID) bool { return c.owed[v] }

func (c *fakeCore) Attach(v engine.ViewerID, id proto.PlayerID) engine.Cursors {
	c.viewers[v] = c.session(id)
	return engine.Cursors{}
}

// Watch starts at event 100, which stands for the present, unless it is told where to go on.
func (c *fakeCore) Watch(v engine.ViewerID, lastEvent *uint32) engine.Cursors {
	c.viewers[v] = "spectators"
	if lastEvent != nil {
		return engine.Cursors{Event: *lastEvent}
	}
	return engine.Cursors{Event: 100}
}

func (c *fakeCore) Receive(v engine.ViewerID, message []byte, _ time.Duration) error {
	if string(message) == "ack" {
		delete(c.owed, v)
		return nil
	} else if string(message) != "input" {
		return fmt.Errorf("unknown message %s", message)
	}
	c.printf("core: input from %s", c.viewers[v])
	return nil
}

func (c *fakeCore) SetRoundTrip(v engine.ViewerID, rtt time.Duration) {
	c.printf("core: round trip of %s is %v", c.viewers[v], rtt)
}

func (c *fakeCore) Acknowledged(p proto.PlayerID) uint32 { return 10 * uint32(p) }

func (c *fakeCore) Acknowledge(p proto.PlayerID, event uint32) {
	if event != 0 {
		c.printf("core: player %d has the events up to %d", p, event)
	}
}

func (c *fakeCore) UnreportedKicks() []engine.Kick { return c.kicks }
