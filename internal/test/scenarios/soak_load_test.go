//go:build soak

package scenarios

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/internal/test/testgame/probe"
	"github.com/roomtide/roomtide/proto"
)

// load is the soak's load: visitors who play, watch, reload, switch rooms, end
// matches, leave and vanish.
type load struct {
	*fleet
	urls []string

	mu    sync.Mutex
	told  map[string]string // the result that viewers were told, by room
	tally map[string]int
}

func (c *load) count(what string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tally[what]++
}

func (c *load) errorf(format string, args ...any) {
	c.t.Helper()
	c.t.Errorf(time.Now().Format(time.TimeOnly)+" "+format, args...)
}

// visitor makes one visit after another. Every sixth visitor only watches.
func (c *load) visitor(ctx context.Context, id int, random *rand.Rand) {
	var next probe.Config
	for visit := 0; ctx.Err() == nil; visit++ {
		config := next
		first := random.IntN(len(c.urls))
		config.URLs, config.Ledger = slices.Concat(c.urls[first:], c.urls[:first]), &c.Ledger
		// A name belongs to one session, so two of it in a room are two seats for one player.
		config.Name, config.Spectate = fmt.Sprintf("v%d-%d", id, visit), id%6 == 0
		if config.Room == "" && !config.Spectate {
			config.Options = probe.Options(6, random.IntN(3))
		}
		next = c.visit(ctx, config, between(random, time.Second, 40*time.Second), random.IntN(20))
	}
}

// visit stays for a while, goes in the way that choice picks, and returns how to come back.
func (c *load) visit(ctx context.Context, config probe.Config, stay time.Duration, choice int) (next probe.Config) {
	patient, cancel := context.WithTimeout(c.t.Context(), cluster.Patience)
	p, err := probe.Join(patient, config)
	cancel()
	if err != nil {
		if !probe.HasCode(err, proto.CodeRoomEnded) && (!config.Spectate || !probe.HasCode(err, proto.CodeUnknownRoom)) {
			c.errorf("%s, for room %q: %v", config.Name, config.Room, err)
		}
		time.Sleep(100 * time.Millisecond)
		return next
	}
	defer c.settle(p)
	c.count("visits")
	select {
	case <-p.Done():
		return next
	case <-time.After(stay):
	case <-ctx.Done():
		choice = -1
	}

	patient, cancel = context.WithTimeout(c.t.Context(), cluster.Patience)
	defer cancel()
	// Whatever has failed meanwhile, the room must come back.
	for sent, seen := p.Sent(), p.Seen().Snapshots; p.Seen().Snapshots == seen || !config.Spectate && p.Seen().Me.Last <= sent; {
		if p.Status().State == client.Closed {
			return next
		} else if patient.Err() != nil {
			c.errorf("room %s is stuck for a viewer that is %v and has seen %+v", p.RoomID(), p.Status(), p.Seen())
			return next
		}
		time.Sleep(50 * time.Millisecond)
	}
	switch {
	case config.Spectate || choice < 0 || choice >= 10:
		if err := p.Leave(patient); errors.Is(err, context.DeadlineExceeded) {
			c.errorf("could not leave room %s: %v", p.RoomID(), err)
		}
	case choice == 0: // vanishes
	case choice == 1:
		_ = p.Do(testgame.OpEnd, p.Sent()) // the room may have ended already
		select {
		case <-p.Done():
		case <-time.After(10 * time.Second): // a crash may undo the command
		}
	case choice < 6: // reloads
		p.Close()
		next.Token, next.Room, next.Resume, next.After = p.Token(), p.RoomID(), true, p.Sent()
	default: // joins another room without leaving this one, which may also be the same
		p.Close()
		next.Token, next.After = p.Token(), p.Sent()
	}
	return next
}

// settle closes a visit and checks its account.
func (c *load) settle(p *probe.Probe) {
	p.Close()
	seen, room := p.Seen(), p.RoomID()
	for _, fault := range seen.Faults {
		c.errorf("%s", fault)
	}
	if seen.Namesakes > 0 {
		c.errorf("a player has held two seats of room %s", room)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tally["snapshots"] += seen.Snapshots
	c.tally["joins undone"] += seen.Reseated
	c.tally["sockets lost"] += seen.Disconnects
	c.tally["new timelines"] += len(seen.Timelines) - 1

	var reason *proto.Error
	switch err := p.Status().Err; {
	case err == nil:
	case !errors.As(err, &reason) || reason.Code != proto.CodeRoomEnded || reason.Result == nil && p.Welcome().Role == proto.RolePlayer:
		c.errorf("%s %d was put out of room %s: %v; it has seen %+v", p.Welcome().Role, p.Welcome().Player, room, err, seen)
	case reason.Result == nil: // a spectator's room ran empty
	case c.told[room] != "" && c.told[room] != string(reason.Result):
		c.errorf("room %s announced both %s and %s", room, c.told[room], reason.Result)
	default:
		c.told[room] = string(reason.Result)
	}
}

// checkResults compares what was announced with what is stored.
func (c *load) checkResults() {
	stored := map[string]string{}
	for _, r := range c.Admin().Results() {
		if stored[r.Room] != "" {
			c.errorf("room %s has two results", r.Room)
		}
		stored[r.Room] = string(r.Result)
	}
	for room, told := range c.told {
		if stored[room] != told {
			c.errorf("room %s announced %s and stored %q", room, told, stored[room])
		}
	}
	c.t.Logf("%d results were announced and %d stored", len(c.told), len(stored))
}
