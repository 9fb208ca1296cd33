package gateway

import (
	"sync"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// room is a room that has viewers on this gateway. It follows the highest owner
// that the gateway has heard of, from whatever source.
type room struct {
	gateway *gateway
	id      string
	users   int // guarded by the gateway's lock

	// mu also guards the room's streams and their conns. Release it with unlock.
	mu         sync.Mutex
	owner      ident.Owner
	worker     bus.Peer // empty if owner.Worker is
	waiting    bool     // Redis says that the room has no worker
	missing    time.Duration
	warned     time.Duration // when a stale owner was last told
	streams    map[uint64]*stream
	spectators *stream
	unflushed  []*conn
	written    int
}

// unlock has what was written under the lock sent, with one system call a client.
func (r *room) unlock() {
	for _, c := range r.unflushed {
		c.flusher.add(&c.socket)
	}
	if r.written > 0 {
		r.gateway.metrics.sentBytes.Add(float64(r.written))
	}
	clear(r.unflushed)
	r.unflushed, r.written = r.unflushed[:0], 0
	r.mu.Unlock()
}

func (r *room) address() bus.Room { return bus.Room{ID: r.id, Fence: r.owner.Fence} }

// follow turns to an owner, unless a higher one is known.
func (r *room) follow(owner ident.Owner, now time.Duration) {
	if !owner.Above(r.owner.Fence) && (owner.Fence != r.owner.Fence || r.owner.Worker != "" || owner.Worker == "") {
		return
	}
	if owner.Worker != "" && !ident.Valid(owner.Worker) {
		return
	}
	sameWorker := owner.Worker == r.owner.Worker
	r.owner, r.worker, r.waiting = owner, "", owner.Worker == ""
	if !r.waiting {
		r.worker = bus.Worker(owner.Worker)
	}
	for _, s := range r.streams {
		// A worker raises the epoch as it claims a room, and keeps the calls that came before.
		if s.open || !sameWorker {
			s.open = false
			s.call(now)
		}
	}
}

// depose tells a worker that the room has a higher owner.
func (r *room) depose(worker bus.Peer, now time.Duration) {
	if now-r.warned > 250*time.Millisecond {
		r.warned = now
		r.gateway.outbox.Send(worker, r.address(), bus.Item{Kind: bus.Deposed})
	}
}

func (r *room) closeAll(reason *proto.Error) {
	for _, s := range r.streams {
		s.closeAll(reason)
	}
}

// enter adds the conn to its room, and asks the room's worker for its stream.
func (c *conn) enter(place admission.Place) {
	g := c.gateway
	g.mu.Lock()
	r := g.rooms[place.Room]
	if r == nil {
		r = &room{gateway: g, id: place.Room, streams: map[uint64]*stream{}}
		g.rooms[r.id] = r
	}
	r.users++
	g.mu.Unlock()

	r.mu.Lock()
	defer r.unlock()
	now := g.Clock.Now()
	r.follow(place.Owner, now)
	c.room, c.entered, c.state, c.profile, c.generation = r, now, wire.RoomLive, place.Profile, place.Generation
	c.flusher = g.flushers.of(c)
	if c.resumeToken != "" {
		c.writeJSON(wire.ServerMessage{ResumeToken: c.resumeToken})
		c.resumeToken = ""
	}
	if c.role == proto.RolePlayer {
		c.own = stream{room: r, id: g.lastID.Add(1), player: c, heard: now}
		c.stream, c.own.conns = &c.own, c.own.only[:0]
	} else {
		g.presence.set(c.spectator(), true)
		if r.spectators == nil {
			r.spectators = &stream{room: r, id: g.lastID.Add(1), heard: now, shared: new(sharedState)}
		}
		c.stream = r.spectators
	}
	r.streams[c.stream.id] = c.stream
	c.stream.add(c, now)
	c.ping(now)
}

// exit takes the conn out of its room, under its placing lock. A player keeps the seat for the grace period.
func (c *conn) exit() {
	r, s, g := c.room, c.stream, c.gateway
	r.mu.Lock()
	if s.remove(c); len(s.conns) == 0 {
		s.send(bus.Detach, 0, nil)
		delete(r.streams, s.id)
		if r.spectators == s {
			r.spectators = nil
		}
	}
	r.unlock()
	if c.role == proto.RoleSpectator {
		g.presence.set(c.spectator(), false)
	}
	c.room, c.stream = nil, nil

	g.mu.Lock()
	defer g.mu.Unlock()
	if r.users--; r.users == 0 {
		delete(g.rooms, r.id)
	}
}

func (g *gateway) findRoom(id []byte) *room {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.rooms[string(id)]
}

func (g *gateway) appendRooms(dst []*room) []*room {
	g.mu.RLock()
	defer g.mu.RUnlock()
	for _, r := range g.rooms {
		dst = append(dst, r)
	}
	return dst
}
