package matchmaker

import (
	"context"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// offerTimeout leaves time to settle within the request's own.
const offerTimeout = bus.RequestTimeout * 3 / 4

// transfer moves a player between rooms. Any step may be repeated, by any matchmaker.
func (m *matchmaker) transfer(ctx context.Context, request bus.TransferRequest) (bus.TransferOutcome, *proto.Error) {
	who := request.Profile
	var place store.Place
	refusal := wire.Errorf(proto.CodeUnavailable, "the other room did not answer")
	if !request.GiveUp {
		var err error
		if place, err = m.offer(ctx, request); err == nil {
			refusal = nil
		} else if refusal = m.refusal(err); refusal.Code == proto.CodeUnavailable {
			return bus.TransferOutcome{}, refusal
		}
	}
	moved, err := m.Store.Directory.FinishTransfer(ctx, who.Session, who.From, refusal == nil)
	switch {
	case err != nil:
		return bus.TransferOutcome{}, m.refusal(err)
	case moved:
		m.metrics.transfers.WithLabelValues(transferDone).Inc()
		return bus.TransferOutcome{}, nil
	case refusal == nil: // the player left meanwhile, or Redis lost the held seat
		m.unseat(store.LeftSeat{Session: who.Session, Room: place.Room, Worker: place.Owner.Worker, Generation: place.Generation})
		refusal = wire.Errorf(proto.CodeSeatLost, "the seat in the other room was lost")
	}
	m.metrics.transfers.WithLabelValues(transferRefused).Inc()
	return bus.TransferOutcome{Refusal: refusal}, nil
}

// offer holds a seat, and has the room's game take the player in.
func (m *matchmaker) offer(ctx context.Context, request bus.TransferRequest) (place store.Place, err error) {
	var spec store.Spec
	switch to := request.To; {
	case to.Room == "":
		if spec, err = m.catalog.spec(ctx, to.Game, to.Options, request.Region); err != nil {
			return place, err
		}
		if to.Key != "" {
			spec = spec.Keyed(to.Key)
		}
	case !ident.Valid(to.Room):
		return place, errUnknownRoom
	}
	// The hold must outlast the worker's patience, whatever the operator's reservations do.
	placement := m.placement()
	placement.ReserveFor = max(placement.ReserveFor, 10*time.Second)
	if place, err = m.Store.Directory.StartTransfer(ctx, request.Profile, request.To.Room, spec, placement); err != nil {
		return place, err
	}
	if place.Owner.Worker == "" {
		return place, wire.Errorf(proto.CodeUnavailable, "the room is between workers")
	}
	ctx, cancel := context.WithTimeout(ctx, offerTimeout)
	defer cancel()
	offer := bus.OfferRequest{Room: place.Room, Profile: place.Profile, Generation: place.Generation}
	if _, refusal := bus.Offer.Request(ctx, m.Bus, bus.Worker(place.Owner.Worker), offer); refusal != nil {
		return place, refusal
	}
	return place, nil
}
