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

const (
	// offerTimeout leaves time to finish the transfer before the request times out.
	offerTimeout = bus.RequestTimeout * 3 / 4
	// minTransferReservation outlasts the sending worker's retries, however short the operator's reservations are.
	minTransferReservation = 10 * time.Second
)

// transfer moves a player between rooms. Any step may be repeated, by any matchmaker.
func (m *matchmaker) transfer(ctx context.Context, request bus.TransferRequest) (bus.TransferOutcome, *proto.Error) {
	who := request.Profile
	var place store.Place
	refusal := wire.Errorf(proto.CodeUnavailable, "the other room did not answer")
	if !request.GiveUp {
		var err error
		place, err = m.offer(ctx, request)
		refusal = m.refusal(err)
		if refusal != nil && refusal.Code == proto.CodeUnavailable { // the outcome is unknown, so the worker asks again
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
	case refusal == nil: // the player left meanwhile, or Redis lost the reserved seat
		m.announceLeft(store.LeftSeat{Session: who.Session, Room: place.Room, Worker: place.Owner.Worker, Generation: place.Generation})
		refusal = wire.Errorf(proto.CodeSeatLost, "the seat in the other room was lost")
	}
	m.metrics.transfers.WithLabelValues(transferRefused).Inc()
	return bus.TransferOutcome{Refusal: refusal}, nil
}

// offer reserves a seat in the next room, and asks that room's game to accept the player.
func (m *matchmaker) offer(ctx context.Context, request bus.TransferRequest) (place store.Place, err error) {
	var spec store.Spec
	switch to := request.To; {
	case to.Room == "":
		spec, err = m.catalog.spec(ctx, to.Game, to.Options, request.Region)
		if err != nil {
			return place, err
		}
		if to.Key != "" {
			spec = spec.Keyed(to.Key)
		}
	case !ident.Valid(to.Room):
		return place, errUnknownRoom
	}
	placement := m.placement()
	placement.ReserveFor = max(placement.ReserveFor, minTransferReservation)
	place, err = m.Store.Directory.StartTransfer(ctx, request.Profile, request.To.Room, spec, placement)
	if err != nil {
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
