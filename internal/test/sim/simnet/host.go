package simnet

import (
	"context"
	"slices"
	"time"
)

// Host is one process on a machine of its own. It implements clock.Clock.
//
// Go cannot stop a goroutine, so a freeze or a kill acts on a host's edges. While it
// is frozen nothing arrives or leaves and no Sleep ends. Once it is killed, nothing
// that it does reaches anyone.
type Host struct {
	Name string
	net  *Net
	// skew is how far ahead the wall clock was at the start, which Now keeps for good.
	skew, latency time.Duration

	stepped             time.Duration
	freezes, isolations int
	dead, diedFrozen    bool
	listeners           map[string]*listener
	conns               []*conn
	onKill              []func()
	// overdue holds the wake-ups that fell due during a freeze.
	overdue queue
}

// Machine describes where a host runs.
type Machine struct {
	// Skew is how far ahead of the true time its clock is.
	Skew time.Duration
	// Latency is added to all that it sends or receives.
	Latency time.Duration
}

// Host adds a host, which takes the name over from any earlier one.
func (n *Net) Host(name string, m Machine) *Host {
	n.mu.Lock()
	defer n.mu.Unlock()
	h := &Host{Name: name, net: n, skew: m.Skew, latency: m.Latency, listeners: map[string]*listener{}}
	h.overdue.link = n.link(h, h)
	n.hosts[name] = h
	return h
}

// Now implements clock.Clock.
func (h *Host) Now() time.Duration { return time.Duration(time.Now().UnixNano()) + h.skew }

// Wall implements clock.Clock.
func (h *Host) Wall() time.Time {
	h.net.mu.Lock()
	defer h.net.mu.Unlock()
	return time.Now().Add(h.skew + h.stepped)
}

// StepClock makes the wall clock jump.
func (h *Host) StepClock(by time.Duration) {
	h.net.mu.Lock()
	defer h.net.mu.Unlock()
	h.stepped += by
}

// Sleep implements clock.Clock.
func (h *Host) Sleep(ctx context.Context, d time.Duration) bool {
	woken := make(chan struct{})
	h.net.mu.Lock()
	h.after(d, func() { close(woken) })
	h.net.mu.Unlock()
	select {
	case <-woken:
		return true
	case <-ctx.Done():
		return false
	}
}

// Alarm implements clock.Clock.
func (h *Host) Alarm(ctx context.Context) func(time.Duration) {
	return func(at time.Duration) { h.Sleep(ctx, at-h.Now()) }
}

// after calls f in d, or else when the host thaws. It is late by under a microsecond,
// so that it does not fall due together with one of Go's own timers.
func (h *Host) after(d time.Duration, f func()) {
	late := time.Duration(1 + h.overdue.random.IntN(999))
	h.net.schedule(h.net.Elapsed()+d+late, func() {
		if h.frozen() {
			h.overdue.send(f)
		} else {
			f()
		}
	})
}

func (h *Host) frozen() bool { return h.freezes > 0 && !h.dead }

// Freeze stops the host, as SIGSTOP does, until thaw is called.
func (h *Host) Freeze() (thaw func()) { return h.net.nest(func(by int) { h.freezes += by }) }

// Isolate partitions the host from all others until heal is called.
func (h *Host) Isolate() (heal func()) { return h.net.nest(func(by int) { h.isolations += by }) }

// Kill closes the host's connections, as the kernel does for a process that has
// died. What it had sent still arrives.
func (h *Host) Kill() {
	h.net.mu.Lock()
	defer h.net.mu.Unlock()
	if h.dead {
		return
	}
	h.diedFrozen, h.dead = h.frozen(), true
	for _, l := range h.listeners {
		l.close()
	}
	h.closeConns()
	for _, f := range h.onKill {
		f()
	}
	h.net.unblock()
}

// Dead reports whether the host has been killed.
func (h *Host) Dead() bool {
	h.net.mu.Lock()
	defer h.net.mu.Unlock()
	return h.dead
}

// ResetConnections breaks the host's streams, as a proxy that restarts does.
func (h *Host) ResetConnections() {
	h.net.mu.Lock()
	defer h.net.mu.Unlock()
	h.closeConns()
}

func (h *Host) closeConns() {
	for _, c := range slices.Clone(h.conns) {
		c.close()
	}
}
