package matchmaker

import (
	"context"
	"errors"

	"github.com/roomtide/roomtide/internal/bus"
	"github.com/roomtide/roomtide/internal/ident"
	"github.com/roomtide/roomtide/internal/store"
	"github.com/roomtide/roomtide/proto"
)

func (m *matchmaker) admit(ctx context.Context, request bus.AdmitRequest) (bus.Admission, *proto.Error) {
	place, err := m.findPlace(ctx, request)
	if refusal, ok := errors.AsType[*proto.Error](err); ok {
		return bus.Admission{}, refusal
	} else if err != nil {
		m.Log.Debug("cannot admit", "error", err)
		return bus.Admission{}, proto.Errorf(proto.CodeUnavailable, "seats cannot be looked up just now")
	}
	if place.Created {
		m.host(place.Room, place.Owner)
	}
	if place.LeftWorker != "" {
		m.outbox.SendJSON(bus.Worker(place.LeftWorker), bus.Room{ID: place.LeftRoom}, bus.Leave, 0, bus.Departure{
			Session: request.Profile.Session, Generation: place.Generation - 1,
			Reason: proto.Errorf(proto.CodeSeatLost, "the player joined another room"),
		})
	}
	return bus.Admission{Room: place.Room, Game: place.Game, Owner: place.Owner, Generation: place.Generation}, nil
}

func (m *matchmaker) findPlace(ctx context.Context, request bus.AdmitRequest) (place store.Place, err error) {
	var spec store.Spec
	switch {
	case !ident.Valid(request.Profile.Session):
		return place, proto.Errorf(proto.CodeUnauthorized, "the session's id is malformed")
	case request.Room != "" && !ident.Valid(request.Room):
		return place, proto.Errorf(proto.CodeUnknownRoom, "there is no such room")
	case request.Room != "":
	case request.Resume:
		return place, proto.Errorf(proto.CodeBadRequest, "a resume must name its room")
	case request.Game == "":
		return place, proto.Errorf(proto.CodeBadRequest, "name a game or a room")
	default:
		if spec, err = m.catalog.spec(ctx, request.Game, request.Options); err != nil {
			return place, err
		}
	}
	if request.Spectator != "" {
		who := store.Spectator{Room: request.Room, Session: request.Profile.Session, Connection: request.Spectator}
		return m.Store.Watch(ctx, who, spec.Game, request.Resume, m.flags.MaxSpectators)
	}
	return m.Store.Seat(ctx, store.SeatRequest{
		Profile: request.Profile, Room: request.Room, Resume: request.Resume, Spec: spec,
		ReserveFor: m.flags.ReserveFor, SpareShare: m.flags.SpareShare,
	})
}

// host tells a worker of a room that is now its own. Its next renewal would too.
func (m *matchmaker) host(room string, owner ident.Owner) {
	m.outbox.Send(bus.Worker(owner.Worker), bus.Room{ID: room, Fence: owner.Fence}, bus.Record{Kind: bus.Host})
}
