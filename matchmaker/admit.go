package matchmaker

import (
	"context"
	"errors"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

var errUnknownRoom = wire.Errorf(proto.CodeUnknownRoom, "there is no such room")

func (m *matchmaker) admit(ctx context.Context, request admission.Request) (admission.Place, *proto.Error) {
	place, err := m.findPlace(ctx, request)
	if err != nil {
		return admission.Place{}, m.refusal(err)
	}
	if place.Created {
		m.host(place.Room, place.Owner)
	}
	m.unseat(store.LeftSeat{Session: request.Profile.Session, Room: place.LeftRoom, Worker: place.LeftWorker, Generation: place.Generation - 1})
	return place.Place, nil
}

// refusal keeps the details of Redis's failures from clients.
func (m *matchmaker) refusal(err error) *proto.Error {
	if refusal, ok := errors.AsType[*proto.Error](err); ok {
		return refusal
	}
	m.Log.Debug("cannot answer a request", "error", err)
	return wire.Errorf(proto.CodeUnavailable, "seats cannot be looked up just now")
}

func (m *matchmaker) findPlace(ctx context.Context, request admission.Request) (place store.Place, err error) {
	var spec store.Spec
	switch {
	case !ident.Valid(request.Profile.Session):
		return place, wire.Errorf(proto.CodeUnauthorized, "the session's id is malformed")
	case request.Room != "" && !ident.Valid(request.Room):
		return place, errUnknownRoom
	case request.Room == "" && request.Resume:
		return place, wire.Errorf(proto.CodeBadRequest, "a resume must name its room")
	case request.Room != "" || request.Code != "":
	case request.Game == "":
		return place, wire.Errorf(proto.CodeBadRequest, "name a game, a room or a code")
	default:
		if spec, err = m.catalog.spec(ctx, request.Game, request.Options, request.Region); err != nil {
			return place, err
		}
		spec.Access = request.Create
	}
	ask := store.Ask{Room: request.Room, Code: request.Code, Guesser: request.Guesser, Resume: request.Resume, Inside: request.Inside}
	if request.Spectator != "" {
		who := store.Spectator{Session: request.Profile.Session, Connection: request.Spectator}
		return m.Store.Directory.Watch(ctx, who, ask, spec.Game, m.flags.MaxSpectators)
	}
	return m.Store.Directory.Seat(ctx, store.SeatRequest{Profile: request.Profile, Ask: ask, Spec: spec, Create: request.Create != "", Placement: m.placement()})
}

func (m *matchmaker) placement() store.Placement {
	return store.Placement{ReserveFor: m.flags.ReserveFor, SpareShare: m.flags.SpareShare}
}

// host tells a worker of a room that is now its own. Its next renewal would too.
func (m *matchmaker) host(room string, owner ident.Owner) {
	m.outbox.Send(bus.Worker(owner.Worker), bus.Room{ID: room, Fence: owner.Fence}, bus.Item{Kind: bus.Host})
}

// unseat tells a worker, if there is one, of a seat that Redis has freed. Its next save would too.
func (m *matchmaker) unseat(left store.LeftSeat) {
	if left.Worker != "" {
		m.outbox.SendJSON(bus.Worker(left.Worker), bus.Room{ID: left.Room}, bus.Leave, 0, bus.Departure{
			Session: left.Session, Generation: left.Generation, Reason: wire.Errorf(proto.CodeSeatLost, "the player joined another room"),
		})
	}
}
