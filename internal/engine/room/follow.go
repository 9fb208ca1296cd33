package room

import (
	"slices"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// maxFollowed bounds Config.MaxFollowed.
const maxFollowed = 256

// CanFollow implements engine.Following. A delayed room keeps only the common view of the past.
func (r *replication) CanFollow() bool {
	return r.sim.game.spec.MaxFollowed > 0 && r.spectators.delay.ticks == 0
}

// Followed implements engine.Following.
func (r *replication) Followed() int { return len(r.spectators.followed) }

// IsFollowed reports whether a player has followers.
func (r *replication) IsFollowed(p proto.PlayerID) bool { return r.spectators.viewOf(p) != nil }

// Follow implements engine.Following.
func (r *replication) Follow(id engine.ViewerID, p proto.PlayerID, lastEvent *uint32) (engine.Cursors, *proto.Error) {
	s, limit := r.spectators, r.sim.game.spec.MaxFollowed
	switch {
	case !r.CanFollow():
		return engine.Cursors{}, wire.ErrNoFollowing
	case r.sim.players.get(p) == nil:
		return engine.Cursors{}, wire.Errorf(proto.CodeNotFound, "the room has no player %d", p)
	case s.viewOf(p) == nil && len(s.followed) >= limit:
		return engine.Cursors{}, wire.Errorf(proto.CodeOverloaded, "%d players are being followed, which is this game's limit", limit)
	}
	lastEvent = r.lastEventOf(id, lastEvent)
	r.Detach(id)
	view := s.viewOf(p)
	if view == nil {
		// The encoder's viewer is nobody, so the stream can hold no owner's field.
		view = &sharedView{stream: state.Stream{View: r.encoder.NewView(0), Following: p}}
		view.number = uint32(r.sim.tick) // as in Attach
		view.stream.Budget = r.sim.game.spec.Budget
		s.followed = append(s.followed, view)
	}
	return r.watch(id, view, lastEvent), nil
}

func (s *spectators) viewOf(p proto.PlayerID) *sharedView {
	for _, view := range s.followed {
		if view.stream.Following == p {
			return view
		}
	}
	return nil
}

// emitToFollowers encodes each followed player's view once, and detaches the followers of those who have left.
func (r *replication) emitToFollowers(out engine.Sink) {
	for _, view := range slices.Backward(r.spectators.followed) {
		if r.sim.players.get(view.stream.Following) == nil {
			for _, v := range slices.Backward(view.viewers) {
				r.sim.report.Unfollowed = append(r.sim.report.Unfollowed, v.id)
				r.Detach(v.id)
			}
			continue
		}
		r.encoder.show(&view.stream, 0)
		r.emitShared(view, out)
	}
}
