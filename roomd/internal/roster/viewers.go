package roster

import (
	"cmp"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// keepAliveAfter is when a quiet stream repeats its last number.
const keepAliveAfter = 700 * time.Millisecond

// Route is where a stream goes.
type Route struct {
	Gateway bus.Peer
	Stream  uint64
}

// viewer is a player's connection, or the spectators of one gateway.
type viewer struct {
	id         engine.ViewerID
	route      Route
	seat       *seat // nil for spectators, and once closing
	spectators int
	roundTrip  time.Duration
	number     uint32 // of the last snapshot
	lastSent   time.Duration

	closing      *closing
	askedToLeave bool
}

// Viewers are a room's streams. They are never saved: gateways rebuild them by attaching again.
type Viewers struct {
	core    engine.Room
	out     *output
	all     []*viewer // by rising id
	byRoute map[Route]*viewer
	lastID  engine.ViewerID
	unheard []unheard
}

// RouteFrame notes that a frame goes to a viewer, and returns where to send it.
func (vs *Viewers) RouteFrame(now time.Duration, id engine.ViewerID, kind wire.FrameKind, number uint32) (Route, bool) {
	v := vs.find(id)
	if v == nil {
		return Route{}, false
	}
	if kind == wire.Delta || kind == wire.Keyframe {
		v.number = number
		v.lastSent = now
	}
	return v.route, true
}

func (vs *Viewers) find(id engine.ViewerID) *viewer {
	if i, ok := slices.BinarySearchFunc(vs.all, id, func(v *viewer, id engine.ViewerID) int { return cmp.Compare(v.id, id) }); ok {
		return vs.all[i]
	}
	return nil
}

// open returns the viewer at a route, which is new unless its gateway has repeated itself.
func (vs *Viewers) open(now time.Duration, at Route) *viewer {
	v := vs.byRoute[at]
	if v == nil {
		vs.lastID++
		v = &viewer{id: vs.lastID, route: at}
		vs.all = append(vs.all, v)
		vs.byRoute[at] = v
	}
	v.lastSent = now
	return v
}

func (vs *Viewers) attachPlayer(now time.Duration, from Route, s *seat) {
	s.viewer = vs.open(now, from)
	s.viewer.seat = s
	s.setPresence(vs.core, connected)
	cursors := vs.core.Attach(s.viewer.id, s.player)
	vs.out.emit(Effect{Kind: Welcome, To: from, Player: engine.Player{ID: s.player, Profile: s.Profile}, Cursors: cursors})
}

func (vs *Viewers) receive(from Route, m Message) {
	v := vs.byRoute[from]
	if v == nil {
		return
	}
	switch m.Kind {
	case bus.Client:
		if err := vs.core.Receive(v.id, m.Data, m.Arrived); err != nil {
			vs.close(v, wire.Errorf(proto.CodeBadRequest, "%v", err))
		}
	case bus.Resync:
		vs.core.Resync(v.id)
	case bus.RoundTrip:
		v.roundTrip = time.Duration(m.Number) * time.Microsecond
		vs.core.SetRoundTrip(v.id, v.roundTrip)
	case bus.Audience:
		v.spectators = int(m.Number)
	case bus.Detach:
		vs.drop(v)
	}
}

// remove forgets a viewer, and leaves its seat's presence to the caller.
func (vs *Viewers) remove(v *viewer) {
	vs.core.Detach(v.id)
	vs.all = without(vs.all, v)
	delete(vs.byRoute, v.route)
	if v.seat != nil {
		v.seat.viewer = nil
	}
}

// drop removes a viewer whose connection is gone. A player keeps the seat, and the grace period starts.
func (vs *Viewers) drop(v *viewer) {
	vs.remove(v)
	if v.seat != nil {
		v.seat.setPresence(vs.core, away)
	}
}

// close drops a viewer and tells its gateway why.
func (vs *Viewers) close(v *viewer, reason *proto.Error) {
	vs.out.closeStream(v.route, reason)
	vs.drop(v)
}

// CloseSpectators ends every stream that is no player's.
func (vs *Viewers) CloseSpectators(reason *proto.Error) {
	for _, v := range vs.all {
		if v.seat == nil && v.closing == nil {
			vs.close(v, reason)
		}
	}
}

// tidy drops the viewers of silent gateways, keeps quiet streams alive, and counts spectators.
func (vs *Viewers) tidy(now time.Duration, silent func(bus.Peer, time.Duration) bool) (spectators int) {
	for _, v := range vs.all {
		if silent(v.route.Gateway, now) {
			vs.drop(v)
			continue
		}
		if now-v.lastSent >= keepAliveAfter {
			v.lastSent = now
			vs.out.emit(Effect{Kind: KeepAlive, To: v.route, Number: v.number})
		}
		spectators += v.spectators
	}
	return spectators
}
