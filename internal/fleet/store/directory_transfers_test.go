package store

import (
	"testing"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

func TestATransferMovesTheSeatOnceOrNotAtAll(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.worker("w", 5)
		from := r.seat("a").Room
		start := func() Place {
			who := wire.Profile{Session: "a", Arrival: wire.Arrival{From: from, Payload: []byte("7")}}
			place, err := r.StartTransfer(r.Context(), who, "", spec.Keyed("cellar"), patient)
			r.must(err)
			return place
		}
		finish := func(accepted bool) bool {
			moved, err := r.FinishTransfer(r.Context(), "a", from, accepted)
			r.must(err)
			return moved
		}
		to := start()
		r.equal(start().Generation, to.Generation)
		r.equal([]any{finish(false), finish(true), r.seatOf("a"), r.room(to.Room).Players}, []any{false, false, from, 0})

		// The next room's own save completes a transfer whose matchmaker died.
		to = start()
		write := Write{Room: to.Room, Claim: r.claim(to.Room, "w"), Seq: 1, Roster: &Roster{Seats: []Seat{seated("a", to)}}}
		r.equal(r.save("w", write).Elsewhere, "[]")
		r.equal([]any{finish(false), r.seatOf("a"), r.room(from).Players}, []any{true, to.Room, 0})

		back, _ := r.ask("a", proto.Join{Room: from, Resume: true})
		r.equal([]string{back.Room, string(back.Profile.Payload)}, []string{to.Room, "7"})
		followed, _, err := r.FollowTransfer(r.Context(), "a", from)
		r.must(err)
		r.equal([]bool{followed.Generation == to.Generation, back.Generation > to.Generation}, "[true true]")
	})
}
