package gateway

import (
	"context"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	keepEvery = 100 * time.Millisecond
	// callEvery spaces the calls to an owner that has not answered.
	callEvery = 400 * time.Millisecond
	// silentAfter is when a stream counts as interrupted. A quiet one still speaks once a second.
	silentAfter = 1500 * time.Millisecond
	// missingFor is how long a silent room may be absent from Redis, as it is until
	// its worker has written it back to one that came back empty.
	missingFor = 10 * time.Second
)

// keeper does all that is due by the clock: pings, timeouts, and repeating whatever
// the bus may have lost. One timer serves every socket.
type keeper struct {
	*gateway
	silent chan []*room // to locate

	// Owned by keep.
	rooms          []*room
	workers        map[bus.Peer]bool
	greeted, asked time.Duration
}

func newKeeper(g *gateway) *keeper {
	return &keeper{gateway: g, silent: make(chan []*room), workers: map[bus.Peer]bool{}}
}

func (k *keeper) keep(context.Context) {
	var silent []*room
	k.rooms = k.appendRooms(k.rooms[:0])
	for _, r := range k.rooms {
		r.mu.Lock()
		now, answering := k.Clock.Now(), true
		for _, s := range r.streams {
			answering = s.keep(now) && answering
		}
		if !answering {
			silent = append(silent, r)
		}
		if r.worker != "" {
			k.workers[r.worker] = true
		}
		r.unlock()
	}
	clear(k.rooms)

	now := k.Clock.Now()
	if now-k.greeted >= time.Second-keepEvery/2 {
		k.greeted = now
		for worker := range k.workers {
			k.outbox.Send(worker, bus.Room{}, bus.Item{Kind: bus.Alive})
		}
		clear(k.workers)
	}
	if len(silent) > 0 && now-k.asked >= callEvery {
		select {
		case k.silent <- silent:
			k.asked = now
		default: // Redis has yet to answer the last time
		}
	}
}

// keep reports whether the room's owner is answering this stream.
func (s *stream) keep(now time.Duration) bool {
	silent := now-s.heard > silentAfter
	leaving := s.player != nil && s.player.leaving != 0
	unanswered := silent || (!s.open || leaving) && now-s.called >= callEvery
	if unanswered && now-s.called >= callEvery {
		s.call(now)
	}
	s.askForKeyframe(now)
	if s.player == nil && (len(s.conns) != s.shared.audience || now-s.shared.reported > 2*time.Second) {
		s.reportAudience(now)
	}
	for _, c := range s.conns {
		c.keepFlowing(now)
		switch {
		case leaving && now-c.leaving > joinTimeout:
			c.close(errLeft) // the grace period frees the seat instead
		case s.room.waiting && (silent || !s.open):
			c.tell(wire.RoomWaiting)
			c.entered = now
		case !c.welcomed.Load() && now-c.entered > joinTimeout:
			c.close(wire.Errorf(proto.CodeUnavailable, "the room's worker did not answer"))
		case silent && c.welcomed.Load():
			c.tell(wire.RoomRecovering)
		}
	}
	return !unanswered
}

// locate asks Redis about rooms that have fallen silent, in case word of their
// move or their end was lost.
func (k *keeper) locate(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case silent := <-k.silent:
			for rooms := range slices.Chunk(silent, store.MaxPage) {
				ids := make([]string, len(rooms))
				for i, r := range rooms {
					ids[i] = r.id
				}
				records, _ := k.Store.Directory.Locate(ctx, ids...) // asked again while they stay silent
				for i, record := range records {
					rooms[i].located(record)
				}
			}
		}
	}
}

func (r *room) located(record store.Room) {
	r.mu.Lock()
	defer r.unlock()
	now := r.gateway.Clock.Now()
	switch {
	case record.Ended != nil:
		r.closeAll(record.Ended)
	case record.Missing:
		// Silence proves nothing while the bus is down.
		if r.missing == 0 || r.gateway.Bus.Ready() != nil {
			r.missing = now
		} else if now-r.missing > missingFor {
			r.closeAll(wire.Errorf(proto.CodeRoomFailed, "the room was lost, with both its worker and its saved state"))
		}
	case r.owner.Above(record.Owner.Fence):
		// Either this answer is older than a move, or Redis has lost the owner that
		// fell silent. In that case the worker that it names must start a new epoch.
		if record.Owner.Worker != "" {
			r.depose(bus.Worker(record.Owner.Worker), now)
		}
	default:
		r.follow(record.Owner, now)
		r.waiting, r.missing = record.Owner.Worker == "", 0
	}
}
