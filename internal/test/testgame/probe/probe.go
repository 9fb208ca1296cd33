// Package probe plays and watches the recorder game, and keeps an account of what
// was lost, doubled or out of order on the way.
package probe

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame"
)

// Period is the length of the recorder's tick.
const Period = time.Second / testgame.TickRate

// Binary builds Roomtide with the recorder. The tag nextbuild gives its next release.
func Binary(t cluster.T, tags ...string) string {
	t.Helper()
	return cluster.Build(t, "./internal/test/testgame/roomtide", tags...)
}

// Config is a client's Config, whose callbacks run after the probe's own.
type Config struct {
	client.Config
	// Idle players send no inputs.
	Idle bool
	// After is the number of the last input that an earlier probe sent from this seat.
	After int
	// Ledger, if not nil, compares this probe's room with what others saw of it.
	Ledger *Ledger
}

// Options returns the recorder's room options. Only equal groups meet in a quick join.
func Options(seats, group int) []byte {
	return fmt.Appendf(nil, `{"seats":%d,"group":%d}`, seats, group)
}

// Probe is one viewer of a recorder. A player sends a numbered input on every tick.
type Probe struct {
	*client.Room
	sent    atomic.Int64
	playing sync.WaitGroup

	mu      sync.Mutex
	account account
}

// Join is client.Join for the recorder.
func Join(ctx context.Context, config Config) (*Probe, error) {
	p := &Probe{account: account{ledger: config.Ledger}}
	p.sent.Store(int64(config.After))
	c := config.Config
	if c.Game == "" && c.Room == "" {
		c.Game = testgame.Name
	}
	c.OnWelcome = observe(p, p.account.welcome, c.OnWelcome)
	c.OnSnapshot = observe(p, func(s *client.Snapshot) { p.account.snapshot(s.Header, s) }, c.OnSnapshot)
	c.OnEvent = observe(p, p.account.event, c.OnEvent)
	c.OnStatus = observe(p, p.account.status, c.OnStatus)
	c.OnDecodeError = observe(p, p.account.decodeError, c.OnDecodeError)
	var err error
	if p.Room, err = client.Join(ctx, c); err != nil {
		return nil, err
	}
	if !config.Idle && !c.Spectate {
		p.playing.Go(p.play)
	}
	return p, nil
}

func observe[T any](p *Probe, own, theirs func(T)) func(T) {
	return func(v T) {
		p.mu.Lock()
		own(v)
		p.mu.Unlock()
		if theirs != nil {
			theirs(v)
		}
	}
}

func (p *Probe) play() {
	ticker := time.NewTicker(Period)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			p.Input(func(in client.Fields) { in.SetInt("n", p.sent.Add(1)) })
		case <-p.Done():
			return
		}
	}
}

// RoomID returns the id of the probe's room.
func (p *Probe) RoomID() string { return p.Welcome().Room }

// Sent returns the number of the last input.
func (p *Probe) Sent() int { return int(p.sent.Load()) }

// Do sends a command, such as testgame.OpEcho.
func (p *Probe) Do(op, n int) error {
	return p.Send("do", func(f client.Fields) {
		f.SetInt("op", int64(op))
		f.SetInt("n", int64(n))
	})
}

// Close drops the connection without leaving, and waits for the last input.
func (p *Probe) Close() {
	p.Room.Close()
	p.playing.Wait()
}

// Seen returns a copy of the account.
func (p *Probe) Seen() Seen {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.account.copy()
}

// Lap returns the timings since the last Lap, or since joining, and starts anew.
func (p *Probe) Lap() Lap {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.account.endLap()
}
