package probe

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/proto"
)

// Eventually is cluster.Eventually.
func (c *Clients) Eventually(what string, done func() bool) {
	c.t.Helper()
	cluster.Eventually(c.t, what, done)
}

// Await waits until each probe has seen something. None may be closed first.
func (c *Clients) Await(what string, seen func(Seen) bool, probes ...*Probe) {
	c.t.Helper()
	for _, p := range probes {
		deadline := time.Now().Add(cluster.Patience)
		for !seen(p.Seen()) {
			if status := p.Status(); status.State == client.Closed || time.Now().After(deadline) {
				w := p.Welcome()
				c.t.Fatalf("%s %d of room %s waited in vain for %s; it is %v and has seen %+v", w.Role, w.Player, w.Room, what, status, p.Seen())
			}
			time.Sleep(10 * time.Millisecond)
		}
	}
}

// Playing waits until each probe is live, gets new snapshots and events, and has
// had an input applied that it sent after the call.
func (c *Clients) Playing(probes ...*Probe) {
	c.t.Helper()
	before, sent := make([]Seen, len(probes)), make([]int, len(probes))
	for i, p := range probes {
		before[i], sent[i] = p.Seen(), p.Sent()
	}
	for i, p := range probes {
		c.Await("play to go on", func(s Seen) bool {
			return s.Snapshots > before[i].Snapshots+3 && s.Events > before[i].Events &&
				(sent[i] == 0 || s.Me.Last > sent[i]) && p.Status().State == client.Live
		}, p)
	}
}

// Recovered waits until each probe plays in its nth timeline, or a later one.
func (c *Clients) Recovered(n int, probes ...*Probe) {
	c.t.Helper()
	c.Await("a new timeline", func(s Seen) bool { return len(s.Timelines) >= n }, probes...)
	c.Playing(probes...)
}

// Rewelcomed runs what costs the probes their worker. It checks that each is welcomed again, and has lost
// no socket, no event and no tick.
func (c *Clients) Rewelcomed(failure func(), probes ...*Probe) {
	c.t.Helper()
	before := make([]Seen, len(probes))
	for i, p := range probes {
		before[i] = p.Seen()
	}
	failure()
	for i, p := range probes {
		c.Await("a welcome from the next worker", func(s Seen) bool { return s.Welcomes > before[i].Welcomes }, p)
	}
	c.Playing(probes...)
	for i, p := range probes {
		was, is := before[i], p.Seen()
		if is.Disconnects != was.Disconnects || len(is.Timelines) != len(was.Timelines) || is.EventsLost != was.EventsLost || is.Undone != was.Undone || len(is.Faults) > 0 {
			c.t.Fatalf("a viewer of room %s had seen %+v\nand has now seen %+v", p.RoomID(), was, is)
		}
	}
}

// Undisturbed checks that the probes play on their first socket and in their first timeline.
func (c *Clients) Undisturbed(probes ...*Probe) {
	c.t.Helper()
	c.Playing(probes...)
	for _, p := range probes {
		if s := p.Seen(); s.Disconnects > 0 || len(s.Timelines) != 1 || s.EventsLost > 0 {
			c.t.Fatalf("a viewer of room %s was disturbed: %+v", p.Welcome().Room, s)
		}
	}
}

// Seated checks that no player has left or joined twice.
func (c *Clients) Seated(viewers ...*Probe) {
	c.t.Helper()
	for _, p := range viewers {
		if s := p.Seen(); s.Leaves != 0 || s.Reseated != 0 {
			c.t.Fatalf("room %s lost a seat: %+v", p.RoomID(), s)
		}
	}
}

// Echo sends a command and waits for its event, by which time the room has obeyed all earlier ones.
func (c *Clients) Echo(p *Probe, n int) {
	c.t.Helper()
	must(c.t, p.Do(testgame.OpEcho, n))
	want := testgame.Echo{Player: p.Welcome().Player, N: n}
	c.Await("an echo", func(s Seen) bool { return slices.Contains(s.Echoes, want) }, p)
}

// Closed waits until the probe is closed for good, which must be with the given code.
func (c *Clients) Closed(p *Probe, code proto.Code) proto.Error {
	c.t.Helper()
	c.Eventually("a close with "+string(code), func() bool { return p.Status().State == client.Closed })
	reason := reasonOf(c.t, p.Status().Err)
	if reason.Code != code || reason.Message == "" {
		c.t.Fatalf("closed with %q, want %s and a message", reason, code)
	}
	return *reason
}

// Refused checks that err is a refusal with the given code and a message.
func (c *Clients) Refused(err error, code proto.Code) {
	c.t.Helper()
	if reason := reasonOf(c.t, err); reason.Code != code || reason.Message == "" {
		c.t.Fatalf("got %q, want %s and a message", reason, code)
	}
}

// HasCode reports whether err is a refusal or a close with the given code.
func HasCode(err error, code proto.Code) bool {
	var reason *proto.Error
	return errors.As(err, &reason) && reason.Code == code
}

func reasonOf(t testing.TB, err error) (reason *proto.Error) {
	t.Helper()
	if !errors.As(err, &reason) {
		t.Fatalf("got %v, want a refusal", err)
	}
	return reason
}
