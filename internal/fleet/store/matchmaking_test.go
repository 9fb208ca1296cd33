package store

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

var (
	patient = Placement{ReserveFor: time.Hour}
	squads  = Spec{Game: "g", Seats: 4, Teams: 2, Options: []byte(`{}`)}
)

func codeOf(err error) proto.Code {
	if refusal, ok := errors.AsType[*proto.Error](err); ok {
		return refusal.Code
	}
	return proto.Code(fmt.Sprint(err))
}

func applicant(session, rating string) Applicant {
	return Applicant{wire.Profile{Session: session, Name: session}, []byte(rating)}
}

func (r *rig) enqueue(session, rating string) proto.Ticket {
	r.Helper()
	ticket, _, err := r.Enqueue(r.Context(), TicketRequest{Applicant: applicant(session, rating), Spec: squads, DefaultRating: 1000, MaxQueue: 9})
	r.must(err)
	return ticket
}

func (r *rig) party(action PartyAction, session, rating, code string) proto.Party {
	r.Helper()
	party, _, err := r.Party(r.Context(), action, applicant(session, rating), Ask{Code: code, Guesser: session})
	r.must(err)
	return party
}

func (r *rig) queue() *Queue {
	r.Helper()
	q, _, err := r.ClaimQueue(r.Context(), 0)
	r.must(err)
	return q
}

func (r *rig) match(room string, team int, tickets ...proto.Ticket) Seating {
	r.Helper()
	group, spec := Group{Room: room, Rating: 5}, squads
	for _, t := range tickets {
		group.Tickets = append(group.Tickets, Assignment{Waiting{ID: t.ID}, team})
	}
	spec.Access = proto.AccessMatch
	seatings, _, err := r.Match(r.Context(), spec, []Group{group}, patient)
	r.must(err)
	return seatings[0]
}

func (r *rig) seatOf(session string) string {
	room, err := r.SeatOf(r.Context(), session)
	r.must(err)
	return room
}

func TestAPrivateRoomDoesNotExistWithoutItsCode(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.worker("w", 5)
		request := SeatRequest{Profile: wire.Profile{Session: "a"}, Spec: spec, Create: true, Placement: patient}
		request.Spec.Access = proto.AccessPrivate
		made, err := r.Seat(r.Context(), request)
		r.must(err)
		again, _ := r.Seat(r.Context(), request)
		r.equal(again.Room, made.Room)

		listed, _, err := r.Browse(r.Context(), "", "", 10, func(proto.RoomInfo) bool { return true })
		r.equal(fmt.Sprint(listed, err), "[] <nil>")
		for _, ask := range []Ask{{}, {Room: made.Room}, {Room: made.Room, Resume: true}} {
			_, err = r.Watch(r.Context(), Spectator{Session: "s"}, ask, "g", 9)
			r.equal(codeOf(err), proto.CodeUnknownRoom)
		}
		_, code := r.ask("b", SeatRequest{Ask: Ask{Room: made.Room}})
		r.equal(code, proto.CodeUnknownRoom)
		r.equal(r.seat("b").Room == made.Room, false)

		for range 20 {
			_, code = r.ask("c", SeatRequest{Ask: Ask{Room: made.Room, Code: "wrong", Guesser: "x"}})
			r.equal(code, proto.CodeUnknownCode)
		}
		_, err = r.LookUp(r.Context(), made.Code, "x")
		r.equal(codeOf(err), proto.CodeRateLimited)
		friend, _ := r.ask("d", SeatRequest{Ask: Ask{Code: made.Code, Guesser: "y"}})
		r.equal(friend.Room, made.Room)
	})
}

func TestNewRoomsPreferWorkersOfTheirRegion(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.worker("anywhere", 9)
		r.renew(Lease{Worker: "eu", Region: "eu", Slots: 2, Length: time.Hour})
		var workers []string
		for _, session := range []string{"a", "b", "c"} {
			request := SeatRequest{Profile: wire.Profile{Session: session}, Spec: spec, Create: true, Placement: patient}
			request.Spec.Region = "eu"
			place, err := r.Seat(r.Context(), request)
			r.must(err)
			workers = append(workers, place.Owner.Worker)
		}
		r.equal(workers, "[eu eu anywhere]")
		r.equal(r.seat("d").Created, true)
	})
}

func TestAPartyQueuesAsOneWithItsMeanRating(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.worker("w", 5)
		code := r.party(CreateParty, "a", "", "").Code
		alone := r.enqueue("a", "")
		r.party(JoinParty, "b", `{"g":-200,"other":9}`, code)
		alone, _ = r.Ticket(r.Context(), "a", alone.ID)
		r.equal(alone.State, proto.TicketCancelled)
		_, _, err := r.Enqueue(r.Context(), TicketRequest{Applicant: applicant("b", ""), Spec: squads})
		r.equal(codeOf(err), proto.CodeNotLeader)

		r.must(r.SetRating(r.Context(), "a", "g", 600, time.Hour))
		ticket := r.enqueue("a", "9999")
		r.equal(r.enqueue("a", "9999").ID, ticket.ID)
		waiting := r.queue().Tickets
		r.equal([]int{len(waiting), waiting[0].Players, waiting[0].Rating}, "[1 2 200]")
		_, err = r.Ticket(r.Context(), "stranger", ticket.ID)
		r.equal(codeOf(err), proto.CodeNotFound)

		room := r.match("", 2, ticket).Room
		r.equal(r.match("", 2, ticket).Room, "")
		r.equal(r.enqueue("a", "").ID, ticket.ID)
		r.equal(r.party(ReadParty, "b", "", "").Ticket.Room, room)
		place, _ := r.ask("b", SeatRequest{Ask: Ask{Room: room}})
		r.equal(place.Profile.Team, 2)
		_, refused := r.ask("c", SeatRequest{Ask: Ask{Room: room}})
		r.equal(refused, proto.CodeRoomLocked)

		late := r.enqueue("c", "")
		r.equal(r.queue().Vacancies, []Vacancy{{room, 5, []int{0, 2}}})
		r.equal([]string{r.match(room, 2, late).Room, r.match(room, 1, late).Room}, []string{"", room})

		r.party(LeaveParty, "a", "", "")
		r.equal(r.party(ReadParty, "b", "", "").Members, "[{b true}]")
		r.party(LeaveParty, "b", "", "")
		r.equal(r.Store.redis.Keys(r.Context(), "t:party*").Val(), "[]")
		_, err = r.LookUp(r.Context(), code, "x")
		r.equal(codeOf(err), proto.CodeUnknownCode)
	})
}

func TestATicketThatNobodyAsksAfterExpires(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.worker("w", 5)
		ticket, key := r.enqueue("a", ""), "t:queue:"+squads.pool()
		r.must(r.Store.redis.ZAdd(r.Context(), key, redis.Z{Score: 1, Member: r.Store.redis.ZRange(r.Context(), key, 0, 0).Val()[0]}).Err())
		r.equal(r.match("", 1, ticket).Room, "")
		r.equal(r.queue() == nil, true)
		ticket, _ = r.Ticket(r.Context(), "a", ticket.ID)
		r.equal(ticket.State, proto.TicketExpired)
		r.equal(r.Store.redis.Keys(r.Context(), "t:queue[s:]*").Val(), "[]")
	})
}

func TestATransferMovesTheSeatOnceOrNotAtAll(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.worker("w", 5)
		from := r.seat("a").Room
		hold := func() Place {
			who := wire.Profile{Session: "a", Arrival: wire.Arrival{From: from, Payload: []byte("7")}}
			place, err := r.StartTransfer(r.Context(), who, "", spec.Keyed("cellar"), patient)
			r.must(err)
			return place
		}
		settle := func(accepted bool) bool {
			moved, err := r.FinishTransfer(r.Context(), "a", from, accepted)
			r.must(err)
			return moved
		}
		to := hold()
		r.equal(hold().Generation, to.Generation)
		r.equal([]any{settle(false), settle(true), r.seatOf("a"), r.room(to.Room).Players}, []any{false, false, from, 0})

		// The next room's own save completes a transfer whose matchmaker died.
		to = hold()
		write := Write{Room: to.Room, Claim: r.claim(to.Room, "w"), Seq: 1, Roster: &Roster{Seats: []Seat{seated("a", to)}}}
		r.equal(r.save("w", write).Elsewhere, "[]")
		r.equal([]any{settle(false), r.seatOf("a"), r.room(from).Players}, []any{true, to.Room, 0})

		back, _ := r.ask("a", SeatRequest{Ask: Ask{Room: from, Resume: true}})
		r.equal([]string{back.Room, string(back.Profile.Payload)}, []string{to.Room, "7"})
		followed, _, err := r.FollowTransfer(r.Context(), "a", from)
		r.must(err)
		r.equal([]bool{followed.Generation == to.Generation, back.Generation > to.Generation}, "[true true]")
	})
}
