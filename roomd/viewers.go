package roomd

import (
	"encoding/json"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

const (
	// idleAfter is when a quiet stream repeats its last number.
	idleAfter = 700 * time.Millisecond
	// gatewaySilence is when a gateway's viewers are dropped. It speaks once a second.
	gatewaySilence = 3 * time.Second
)

// route is where a stream goes.
type route struct {
	gateway *gateway
	stream  uint64
}

// viewer is a player's connection, or the spectators of one gateway.
type viewer struct {
	id engine.ViewerID
	route
	seat       *seat // nil for spectators
	spectators int
	roundTrip  time.Duration
	number     uint32 // of the last snapshot
	spoke      time.Duration
}

// audience is soft state: gateways rebuild it by attaching again.
type audience struct {
	viewers map[engine.ViewerID]*viewer
	routes  map[route]*viewer
	lastID  engine.ViewerID
	now     time.Duration // of the Emit in progress
}

func newAudience() audience {
	return audience{viewers: map[engine.ViewerID]*viewer{}, routes: map[route]*viewer{}}
}

func (r *room) readMail(now time.Duration) {
	for _, l := range r.mail.take() {
		from := route{l.from, l.Stream}
		if l.Kind == bus.Attach || l.Kind == bus.Leave {
			r.readRequest(from, l, now)
		} else if v := r.routes[from]; v != nil {
			r.readFromViewer(v, l)
		}
	}
}

func (r *room) readRequest(from route, l letter, now time.Duration) {
	var attachment bus.Attachment
	var departure bus.Departure
	switch {
	case l.Kind == bus.Leave && json.Unmarshal(l.Data, &departure) == nil && departure.Reason != nil:
		r.leave(from, departure, now)
	case l.Kind == bus.Leave || json.Unmarshal(l.Data, &attachment) != nil:
		r.log.Warn("unreadable bus record", "kind", l.Kind, "from", from.gateway.peer)
	case attachment.Player != nil:
		r.attachPlayer(from, attachment, now)
	default:
		r.attachSpectators(from, attachment, now)
	}
}

func (r *room) readFromViewer(v *viewer, l letter) {
	switch l.Kind {
	case bus.Client:
		if err := r.core.Receive(v.id, l.Data, l.arrived); err != nil {
			r.close(v, wire.Errorf(proto.CodeBadRequest, "%v", err))
		}
	case bus.Resync:
		r.core.Resync(v.id)
	case bus.RoundTrip:
		v.roundTrip = time.Duration(l.Number) * time.Microsecond
		r.core.SetRoundTrip(v.id, v.roundTrip)
	case bus.Audience:
		v.spectators = int(l.Number)
	case bus.Detach:
		r.drop(v)
	}
}

func (r *room) viewerAt(at route, now time.Duration) *viewer {
	v := r.routes[at]
	if v == nil {
		r.lastID++
		v = &viewer{id: r.lastID, route: at}
		r.viewers[v.id], r.routes[at] = v, v
	}
	v.spoke = now
	return v
}

func (r *room) attachSpectators(from route, a bus.Attachment, now time.Duration) {
	if r.core.Locks()&wire.SpectatorsLocked != 0 {
		r.refuse(from, errHidden)
		return
	}
	v := r.viewerAt(from, now)
	var lastEvent *uint32
	if a.Timeline == r.timeline {
		lastEvent = &a.Event
	}
	r.welcome(v, r.core.Watch(v.id, lastEvent))
}

func (r *room) welcome(v *viewer, at engine.Cursors) {
	w := proto.Welcome{
		Room: r.id, Game: r.game.name, Role: proto.RoleSpectator, TickRate: r.game.rate, Seats: r.claim.Seats,
		Build: r.game.build, Timeline: r.timeline, Input: at.Input, Command: at.Command, Event: at.Event,
		Options: r.claim.Options, Schema: r.game.Schema(), Code: r.claim.Code, Region: r.claim.Region,
	}
	if v.seat != nil {
		w.Role, w.Player, w.Team = proto.RolePlayer, v.seat.player, v.seat.Profile.Team
	}
	r.worker.outbox.SendJSON(v.gateway.peer, r.address, bus.Welcome, v.stream, w)
}

// Frame implements engine.Sink.
func (r *room) Frame(id engine.ViewerID, kind wire.FrameKind, number uint32, message []byte) {
	v := r.viewers[id]
	if v == nil || r.ending != nil {
		return
	}
	if len(message) > bus.MaxFrame {
		r.fail("a snapshot grew to %d bytes, and the limit is %d", len(message), bus.MaxFrame)
		return
	}
	switch kind {
	case wire.Delta:
		r.game.metrics.deltaBytes.Observe(float64(len(message)))
		v.number, v.spoke = number, r.now
	case wire.Keyframe:
		r.game.metrics.keyframeBytes.Observe(float64(len(message)))
		v.number, v.spoke = number, r.now
	default:
		r.game.metrics.eventBytes.Add(float64(len(message)))
	}
	r.usage.filling.bytes += len(message)
	r.checkpoints.shown = true
	r.worker.outbox.Send(v.gateway.peer, r.address, bus.Item{Kind: bus.Kind(kind), Stream: v.stream, Number: uint64(number), Data: message})
}

// drop forgets a viewer. A player keeps the seat, and the grace period starts.
func (r *room) drop(v *viewer) {
	r.forget(v)
	if v.seat != nil {
		r.setPresence(v.seat, absent)
	}
}

func (r *room) forget(v *viewer) {
	r.core.Detach(v.id)
	delete(r.viewers, v.id)
	delete(r.routes, v.route)
	if v.seat != nil {
		v.seat.viewer = nil
	}
}

func (r *room) close(v *viewer, reason *proto.Error) {
	r.refuse(v.route, reason)
	r.drop(v)
}

func (r *room) refuse(to route, reason *proto.Error) {
	r.worker.outbox.SendJSON(to.gateway.peer, r.address, bus.Closed, to.stream, reason)
}

// tidyViewers drops those of silent gateways, keeps quiet streams alive, and counts spectators.
func (r *room) tidyViewers(now time.Duration) (spectators int) {
	listening := time.Duration(r.worker.busSince.Load())
	for _, v := range r.viewers {
		if listening != 0 && now-max(listening, time.Duration(v.gateway.heard.Load())) > gatewaySilence {
			r.drop(v)
			continue
		}
		if now-v.spoke >= idleAfter {
			v.spoke = now
			r.worker.outbox.Send(v.gateway.peer, r.address, bus.Item{Kind: bus.Idle, Stream: v.stream, Number: uint64(v.number)})
		}
		spectators += v.spectators
	}
	return spectators
}
