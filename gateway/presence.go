package gateway

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/store"
)

const (
	presenceEvery = 200 * time.Millisecond
	renewEvery    = store.SpectatorTTL / 3
)

// presence keeps Redis's list of this gateway's spectators. Entries expire by
// themselves, so a failed report needs no retry and a dead gateway no clean-up.
type presence struct {
	mu       sync.Mutex
	watching map[store.Spectator]struct{}
	gone     []store.Spectator
	renewed  time.Duration
}

func (c *conn) spectator() store.Spectator {
	return store.Spectator{Room: c.room.id, Session: c.identity.Session, Connection: c.spectatorID()}
}

func (p *presence) set(who store.Spectator, watching bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.watching == nil {
		p.watching = map[store.Spectator]struct{}{}
	}
	if watching {
		p.watching[who] = struct{}{}
	} else {
		delete(p.watching, who)
		p.gone = append(p.gone, who)
	}
}

func (p *presence) take(now time.Duration) (renew, gone []store.Spectator) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now-p.renewed >= renewEvery {
		p.renewed, renew = now, slices.Collect(maps.Keys(p.watching))
	}
	gone, p.gone = p.gone, nil
	return renew, gone
}

func (g *gateway) reportSpectators(ctx context.Context) {
	renew, gone := g.presence.take(g.Clock.Now())
	if g.Store.Directory.ReportSpectators(ctx, gone, false) == nil {
		_ = g.Store.Directory.ReportSpectators(ctx, renew, true) // counted by the store
	}
}
