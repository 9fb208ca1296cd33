package room

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// resyncEvery is how often a viewer's requests for a keyframe are granted. One that
// comes sooner waits.
const resyncEvery = 200 * time.Millisecond

// viewer is one outgoing stream: a player's, or a gateway's for its spectators.
type viewer struct {
	connection
	player *player     // nil for spectators
	shares *sharedView // nil for a player
	events eventCursor

	wantsKeyframe bool
	nextKeyframe  proto.Tick // the first tick at which it may have one

	// A player's own snapshots. Spectators share theirs.
	stream state.Stream
	number uint32
}

// cutOff reports whether the viewer can be sent nothing more: its player has lost
// events that the viewer needed, or has left and is owed none.
func (v *viewer) cutOff() bool {
	p := v.player
	return p != nil && (p.connection != &v.connection || p.left && p.events.len() == 0)
}

func (v *viewer) keyframeDue(tick proto.Tick) bool { return v.wantsKeyframe && tick >= v.nextKeyframe }

func (v *viewer) grantKeyframe(sim *simulation) {
	v.wantsKeyframe = false
	v.nextKeyframe = sim.tick + proto.Tick(sim.game.ticks(resyncEvery))
}

// replication sends a simulation to its viewers, and passes on what they send back.
// It changes nothing that the rules can observe. Its viewers end with this copy of
// the room.
type replication struct {
	sim     *simulation
	inputs  *pacer
	encoder *encoder

	viewers       map[engine.ViewerID]*viewer
	playerViewers []*viewer // by player id
	spectators    *spectators

	reported engine.Report // what Emit last returned
	buffer   []byte        // scratch for events and acknowledgements
}

func newReplication(sim *simulation, inputs *pacer) *replication {
	schema := sim.game.schema.Wire
	e := &encoder{Encoder: codec.NewEncoder(schema), sim: sim, frame: schema.NewFrame()}
	delay := sim.game.ticks(sim.SpectatorDelay())
	return &replication{sim: sim, inputs: inputs, encoder: e, viewers: map[engine.ViewerID]*viewer{}, spectators: newSpectators(e, proto.Tick(delay))}
}

// Attach implements engine.Room. It ignores a player who has no seat.
func (r *replication) Attach(id engine.ViewerID, who proto.PlayerID) engine.Cursors {
	r.Detach(id)
	p := r.sim.players.get(who)
	if p == nil {
		return engine.Cursors{}
	}
	if p.connection != nil {
		r.Detach(p.connection.id)
	}
	v := r.add(id, p.events.dropped)
	v.player = p
	// Above any number of this player's last stream, so that a gateway which misses the start of this one sees a gap.
	v.number = uint32(r.sim.tick)
	v.stream.View = r.encoder.NewView(who)
	v.stream.Budget = r.sim.game.spec.Budget
	r.playerViewers = append(r.playerViewers, v)
	slices.SortFunc(r.playerViewers, func(a, b *viewer) int { return cmp.Compare(a.player.ID, b.player.ID) })

	p.connection = &v.connection
	p.inputs.waiting = p.inputs.waiting[:0]
	// The client numbers its commands afresh from the last that was applied.
	p.commands = queue{dropped: p.commands.dropped}
	p.commandAckDue = false
	return engine.Cursors{Input: p.inputs.taken, Command: p.commands.dropped, Event: p.events.dropped}
}

// Watch implements engine.Room.
func (r *replication) Watch(id engine.ViewerID, lastEvent *uint32) engine.Cursors {
	lastEvent = r.lastEventOf(id, lastEvent)
	r.Detach(id)
	return r.watch(id, &r.spectators.common, lastEvent)
}

// lastEventOf returns where a viewer's events go on, or nil for a new viewer that names none. A gateway may repeat its
// request while the first welcome is on its way, and a late one names an event that it has since got past.
func (r *replication) lastEventOf(id engine.ViewerID, named *uint32) *uint32 {
	if v := r.viewers[id]; v != nil && (named == nil || *named < v.events.acked) {
		return &v.events.acked
	}
	return named
}

func (r *replication) watch(id engine.ViewerID, view *sharedView, lastEvent *uint32) engine.Cursors {
	event := r.spectators.released
	if lastEvent != nil && *lastEvent >= r.sim.spectatorEvents.dropped && *lastEvent <= event {
		event = *lastEvent
	}
	v := r.add(id, event)
	v.wantsKeyframe = true
	v.shares = view
	view.viewers = append(view.viewers, v)
	r.spectators.viewers = append(r.spectators.viewers, v)
	return engine.Cursors{Event: event}
}

func (r *replication) add(id engine.ViewerID, lastEvent uint32) *viewer {
	r.viewers[id] = &viewer{connection: connection{id: id}, events: eventCursor{acked: lastEvent, sent: lastEvent}}
	return r.viewers[id]
}

// Detach implements engine.Room.
func (r *replication) Detach(id engine.ViewerID) {
	v := r.viewers[id]
	if v == nil {
		return
	}
	if v.player != nil && !v.cutOff() {
		v.player.connection = nil
	}
	delete(r.viewers, id)
	r.playerViewers = slices.DeleteFunc(r.playerViewers, func(other *viewer) bool { return other == v })
	if v.shares != nil {
		r.spectators.remove(v)
	}
}

// Receive implements engine.Room. A message from an unknown viewer is ignored.
func (r *replication) Receive(id engine.ViewerID, message []byte, now time.Duration) error {
	if len(message) == 0 {
		return errors.New("empty message")
	}
	switch v, kind := r.viewers[id], message[0]; {
	case len(message) > wire.MaxClientMessage:
		return fmt.Errorf("a message of %d bytes is over the limit of %d", len(message), wire.MaxClientMessage)
	case kind != wire.UpInput && kind != wire.UpCommand && kind != wire.UpEventAck:
		return fmt.Errorf("unknown message type %#02x", kind)
	case v == nil || v.cutOff():
		return nil
	case kind == wire.UpEventAck:
		return r.receiveAck(v, message)
	case v.player == nil || v.player.left:
		return nil
	case kind == wire.UpInput:
		return r.inputs.receiveInput(v.player, message, now)
	default:
		return r.inputs.receiveCommand(v.player, message)
	}
}

// SetRoundTrip implements engine.Room.
func (r *replication) SetRoundTrip(id engine.ViewerID, rtt time.Duration) {
	if v := r.viewers[id]; v != nil {
		v.roundTrip = min(max(rtt, 0), time.Minute)
		v.measured = true
	}
}

// Resync implements engine.Room.
func (r *replication) Resync(id engine.ViewerID) {
	if v := r.viewers[id]; v != nil {
		v.wantsKeyframe = true
	}
}

// Sample implements engine.Room.
func (r *replication) Sample(dst []byte, pick uint64) (engine.ViewerID, []byte, bool) {
	players, spectators := r.playerViewers, r.spectators.viewers
	if len(players)+len(spectators) == 0 {
		return 0, dst, false
	}
	i := int(pick % uint64(len(players)+len(spectators)))
	if i < len(players) {
		return players[i].id, players[i].stream.AppendStart(dst), true
	}
	v := spectators[i-len(players)]
	return v.id, v.shares.stream.AppendStart(dst), true
}

// RemoveDelay shows spectators the present, as those of a recording may see it. Call it before the first Watch.
func (r *replication) RemoveDelay() {
	r.spectators = newSpectators(r.encoder, 0)
	r.spectators.released = r.sim.spectatorEvents.last()
}

// Refresh makes the next Emit send a snapshot even if no tick has run.
func (r *replication) Refresh() { r.sim.snapshotDue = true }
