package matchmaker

import (
	"cmp"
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

// transfer sends a player to another room. Any step may be repeated, by any matchmaker.
func (m *matchmaker) transfer(ctx context.Context, request bus.TransferRequest) (bus.TransferOutcome, *proto.Error) {
	var answered uint64
	refusal := wire.Errorf(proto.CodeUnavailable, "the other room did not answer")
	if place, err := m.reserve(ctx, request); err != nil {
		refusal = m.refusal(err)
	} else if place.Owner.Worker != "" {
		ctx, cancel := context.WithTimeout(ctx, offerTimeout)
		defer cancel()
		offer := bus.OfferRequest{Room: place.Room, Profile: place.Profile, Generation: place.Generation, Final: request.GiveUp}
		_, refusal = bus.Offer.Request(ctx, m.Bus, bus.Worker(place.Owner.Worker), offer)
		if !unknown(refusal) {
			answered = place.Generation
		}
	}
	if unknown(refusal) && !request.GiveUp { // so the worker asks again
		return bus.TransferOutcome{}, refusal
	}
	arrived, err := m.Store.Directory.FinishTransfer(ctx, request.Transfer, answered, refusal == nil)
	switch {
	case err != nil:
		return bus.TransferOutcome{}, m.refusal(err)
	case arrived:
		m.metrics.transfers.WithLabelValues(transferDone).Inc()
		return bus.TransferOutcome{}, nil
	}
	m.metrics.transfers.WithLabelValues(transferRefused).Inc()
	return bus.TransferOutcome{Refusal: cmp.Or(refusal, wire.Errorf(proto.CodeSeatLost, "the seat in the other room was lost"))}, nil
}

func unknown(refusal *proto.Error) bool {
	return refusal != nil && refusal.Code == proto.CodeUnavailable
}

// reserve finds the next room, and holds a seat there.
func (m *matchmaker) reserve(ctx context.Context, request bus.TransferRequest) (place store.Place, err error) {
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
	return waking(ctx, m, nil, func() (store.Place, error) {
		return m.Store.Directory.StartTransfer(ctx, request.Transfer, spec, placement)
	})
}
