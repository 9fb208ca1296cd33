package overload

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/roomtide/roomtide/client"
)

// player has a room to itself, and tries until it gets in.
type player struct {
	mu        sync.Mutex
	room      *client.Room // nil until then
	snapshots int
	last      time.Time
	gap       time.Duration
}

type players []*player

// offer starts n joins at once.
func (t *trial) offer(n int, game, options string) (offered players) {
	ctx, cancel := context.WithCancel(t.ctx)
	var joins sync.WaitGroup
	for range n {
		p := new(player)
		offered = append(offered, p)
		config := client.Config{URLs: t.URLs(), Game: game, Options: []byte(options), OnSnapshot: p.count}
		joins.Go(func() {
			room, err := client.Join(ctx, config)
			if err != nil {
				return // it is never seated
			}
			defer room.Close()
			p.mu.Lock()
			p.room = room
			p.mu.Unlock()
			<-ctx.Done()
		})
	}
	t.Cleanup(func() { cancel(); joins.Wait() })
	return offered
}

func (p *player) count(*client.Snapshot) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if !p.last.IsZero() {
		p.gap = max(p.gap, now.Sub(p.last))
	}
	p.last = now
	p.snapshots++
}

func (ps players) seated() players {
	return slices.DeleteFunc(slices.Clone(ps), func(p *player) bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return p.room == nil || p.room.Status().State == client.Closed
	})
}

// lap is what some players got in a span of time.
type lap struct {
	slowest, fastest float64 // snapshots a second
	gap              time.Duration
}

func (l lap) String() string {
	return fmt.Sprintf("%.1f to %.1f Hz, longest gap %v", l.slowest, l.fastest, l.gap.Round(time.Millisecond))
}

// during returns a lap for each group.
func during(wait func(), groups ...players) (laps []lap) {
	for _, p := range slices.Concat(groups...) {
		p.mu.Lock()
		p.snapshots, p.gap = 0, 0
		p.mu.Unlock()
	}
	began := time.Now()
	wait()
	seconds := time.Since(began).Seconds()
	for _, group := range groups {
		var l lap
		for i, p := range group {
			p.mu.Lock()
			rate := float64(p.snapshots) / seconds
			l.gap = max(l.gap, p.gap, time.Since(p.last))
			p.mu.Unlock()
			if i == 0 || rate < l.slowest {
				l.slowest = rate
			}
			l.fastest = max(l.fastest, rate)
		}
		laps = append(laps, l)
	}
	return laps
}

func (t *trial) watch(d time.Duration, groups ...players) []lap {
	return during(func() { t.sleep(d) }, groups...)
}
