package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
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
	party, _, err := r.Party(r.Context(), action, applicant(session, rating), PartyCode{Code: code, Guesser: session})
	r.must(err)
	return party
}

func (r *rig) queue() *Queue {
	r.Helper()
	q, _, err := r.ClaimQueue(r.Context(), 0)
	r.must(err)
	return q
}

func (r *rig) match(room string, team int, tickets ...proto.Ticket) Match {
	r.Helper()
	group, spec := Group{Room: room, Rating: 5}, squads
	for _, t := range tickets {
		group.Tickets = append(group.Tickets, Assignment{Waiting{ID: t.ID}, team})
	}
	spec.Access = proto.AccessMatch
	outcomes, _, err := r.Match(r.Context(), spec, []Group{group}, patient)
	r.must(err)
	return *cmp.Or(outcomes[0].Match, &Match{})
}

func (r *rig) seatOf(session string) string {
	room, err := r.SeatOf(r.Context(), session)
	r.must(err)
	return room
}

func TestAPartyQueuesAsOneWithItsMeanRating(t *testing.T) {
	onEach(t, func(r *rig) {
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
		place, _ := r.ask("b", proto.Join{Room: room})
		r.equal(place.Profile.Team, 2)
		_, refused := r.ask("c", proto.Join{Room: room})
		r.equal(refused, proto.CodeRoomLocked)

		late := r.enqueue("c", "")
		r.equal(r.queue().Vacancies, []Vacancy{{room, 5, []int{0, 2}}})
		r.equal([]string{r.match(room, 2, late).Room, r.match(room, 1, late).Room}, []string{"", room})

		r.party(LeaveParty, "a", "", "")
		r.equal(r.party(ReadParty, "b", "", "").Members, "[{b true false false}]")
		r.party(LeaveParty, "b", "", "")
		r.equal(r.keys("party*"), "[]")
		_, err = r.LookUp(r.Context(), code, "x")
		r.equal(codeOf(err), proto.CodeUnknownCode)
	})
}

func TestATicketThatNobodyAsksAfterExpires(t *testing.T) {
	onEach(t, func(r *rig) {
		r.worker("w", 5)
		ticket, key := r.enqueue("a", ""), r.key("queue:")+squads.pool()
		r.must(r.Store.redis.ZAdd(r.Context(), key, redis.Z{Score: 1, Member: r.Store.redis.ZRange(r.Context(), key, 0, 0).Val()[0]}).Err())
		r.equal(r.match("", 1, ticket).Room, "")
		r.equal(r.queue() == nil, true)
		ticket, _ = r.Ticket(r.Context(), "a", ticket.ID)
		r.equal(ticket.State, proto.TicketExpired)
		r.equal(r.keys("queue[s:]*"), "[]")
	})
}

func TestAQueuesVacanciesComeInOrderOfRoom(t *testing.T) {
	onEach(t, func(r *rig) {
		r.worker("w", 20)
		var want, got []string
		for i := range 20 {
			want = append(want, r.match("", 1, r.enqueue(fmt.Sprint("s", i), "")).Room)
		}
		r.enqueue("late", "")
		for _, v := range r.queue().Vacancies {
			got = append(got, v.Room)
		}
		r.equal(got, slices.Sorted(slices.Values(want)))
	})
}
