package store

import (
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/proto"
)

// later moves the time that scripts see.
func (r *rig) later(d time.Duration) {
	last, _ := r.Matchmaking.redis.HGet(r.Context(), r.key("clock"), "last").Int64()
	r.must(r.Matchmaking.redis.HSet(r.Context(), r.key("clock"), "last", max(last, time.Now().UnixMilli())+d.Milliseconds()).Err())
}

// friends makes a party, which the first leads.
func (r *rig) friends(first string, others ...string) {
	r.worker("w", 9)
	code := r.party(CreateParty, first, "", "").Code
	for _, who := range others {
		r.party(JoinParty, who, "", code)
	}
}

func (r *rig) enter(session string, request admission.Request, spec Spec) Place {
	r.Helper()
	place, code := r.admit(session, request, spec, Placement{ReserveFor: time.Hour, MaxSpectators: 9})
	r.equal(code, "")
	return place
}

// play tells Redis that a player has arrived, as its worker would.
func (r *rig) play(session string, p Place) {
	r.save("w", Write{Room: p.Room, Claim: r.claim(p.Room, "w"), Seq: 1, Checkpoint: []byte("c"), Roster: &Roster{Seats: []Seat{seated(session, p)}}})
}

func (r *rig) teamOf(room, session string) int {
	seats := r.seatsIn(room)
	return seats[session].Profile.Team
}

func (r *rig) view(session string) proto.Party { return r.party(ReadParty, session, "", "") }

func TestAPartyFollowsItsLeaderIntoARoomWithSeatsOnOneTeam(t *testing.T) {
	onEach(t, func(r *rig) {
		r.friends("a", "b")
		split := r.enter("x", admission.Request{}, squads).Room
		r.equal(r.enter("y", admission.Request{}, squads).Room, split) // one seat is left on each team

		place := r.enter("a", admission.Request{}, squads)
		r.equal([]any{place.Room != split, place.Changed, r.room(place.Room).Players}, []any{true, "[b]", 2})
		r.equal(r.teamOf(place.Room, "b"), place.Profile.Team)
		r.equal(*r.view("b").Room, proto.PartyRoom{ID: place.Room, Game: "g", Follow: true})
		r.equal(r.enter("b", admission.Request{Join: proto.Join{Room: place.Room}}, squads).Profile.Team, place.Profile.Team)
	})
}

func TestAPartyFollowsIntoAPrivateRoomAsFarAsItsSeatsGo(t *testing.T) {
	onEach(t, func(r *rig) {
		r.friends("a", "b", "c", "d", "e")
		place := r.enter("a", admission.Request{Create: proto.AccessPrivate}, squads)
		r.equal(r.teamOf(place.Room, "b") != place.Profile.Team, true)
		r.equal(*r.view("d").Room, proto.PartyRoom{ID: place.Room, Game: "g", Code: place.Code, Follow: true})
		r.equal(r.view("e").Room.Follow, false)
		r.equal(r.enter("a", admission.Request{Create: proto.AccessPrivate}, squads).Room, place.Room) // a double click
		r.equal(r.enter("d", admission.Request{Join: proto.Join{Code: place.Code}}, squads).Room, place.Room)
	})
}

func TestAMemberGoesAloneAndBringsNobody(t *testing.T) {
	onEach(t, func(r *rig) {
		r.friends("a", "b", "c")
		r.equal([]any{r.seat("b").Changed, r.seatOf("a"), r.seatOf("c"), r.view("c").Room == nil}, "[[]   true]")
	})
}

func TestAMemberWhoIsPlayingKeepsTheSeatAndMayFollow(t *testing.T) {
	onEach(t, func(r *rig) {
		r.friends("a", "b")
		own := r.seat("b")
		r.play("b", own)

		quick := r.enter("a", admission.Request{}, squads)
		r.equal([]any{r.seatOf("b"), *r.view("b").Room}, []any{own.Room, proto.PartyRoom{ID: quick.Room, Game: "g"}})

		match := r.match("", 2, r.enqueue("a", ""))
		r.equal([]any{r.seatOf("b"), r.view("b").Room.ID, r.view("a").Members[1].Playing}, []any{own.Room, match.Room, true})
		r.equal(r.enter("b", admission.Request{Join: proto.Join{Room: match.Room}}, squads).Profile.Team, 2)
	})
}

func TestAMemberWhoSitsWithTheLeaderKeepsTheSeatAndHasOneHeld(t *testing.T) {
	onEach(t, func(r *rig) {
		r.friends("a", "b")
		hall := r.seat("a")
		seats := []Seat{seated("a", hall), seated("b", r.seat("b"))}
		r.save("w", Write{Room: hall.Room, Claim: r.claim(hall.Room, "w"), Seq: 1, Checkpoint: []byte("c"), Roster: &Roster{Seats: seats}})
		r.equal(r.view("a").Members[1].Playing, true)
		match := r.match("", 1, r.enqueue("a", ""))
		r.equal([]any{r.seatOf("b"), len(match.Left), r.room(match.Room).Players}, []any{hall.Room, 1, 2})
	})
}

func TestAPartyFollowsALeaderWhoWatches(t *testing.T) {
	onEach(t, func(r *rig) {
		r.friends("a", "b")
		room := r.seat("x").Room
		r.equal(r.enter("a", admission.Request{Spectator: "c1"}, spec).Changed, "[b]")
		r.equal(*r.view("b").Room, proto.PartyRoom{ID: room, Game: "g", Watching: true, Follow: true})
		_, err := r.ReportSpectators(r.Context(), []Spectator{{room, "a", "c1"}}, false)
		r.must(err)
		r.equal(r.view("b").Room == nil, true)
	})
}

func TestTheNextMemberLeadsWhileTheLeaderIsAway(t *testing.T) {
	onEach(t, func(r *rig) {
		r.friends("a", "b", "c")
		r.later(6 * time.Second)
		r.view("c")
		r.equal(r.view("b").Members[0].Name, "a")
		r.later(2 * time.Second)
		r.equal(r.view("b").Members, []proto.PartyMember{{Name: "b", You: true}, {Name: "c"}, {Name: "a", Away: true}})
		r.equal(r.enqueue("b", "").Players, 2)
		r.equal(r.view("a").Members[0], proto.PartyMember{Name: "a", You: true})
	})
}

func TestALeaderWhoPlaysIsAwayOnlyIfItsPageHasStoppedAsking(t *testing.T) {
	onEach(t, func(r *rig) {
		r.friends("a", "b")
		r.play("a", r.seat("a"))
		r.later(time.Minute)
		r.equal(r.view("b").Members[0].Name, "a")
		r.view("a")
		r.later(8 * time.Second)
		r.equal(r.view("b").Members[0].Name, "b")
	})
}

func TestALeaderWhoWaitsOnATicketIsNotAwayAndOneWhoIsGetsNoSeat(t *testing.T) {
	onEach(t, func(r *rig) {
		r.friends("a", "b")
		ticket := r.enqueue("a", "")
		r.later(8 * time.Second)
		_, err := r.Ticket(r.Context(), "a", ticket.ID)
		r.must(err)
		r.equal(r.room(r.seat("a").Room).Players, 1)
		r.equal(r.view("b").Members[0].Name, "a")
	})
}

func TestALeaderWhoReturnsToItsSeatBringsTheParty(t *testing.T) {
	onEach(t, func(r *rig) {
		r.friends("a")
		first := r.seat("a")
		r.party(JoinParty, "b", "", r.view("a").Code)
		r.equal([]any{r.seat("a").Room, r.view("b").Room.Follow}, []any{first.Room, true})
	})
}

func TestAMembersPrivateRoomStaysPrivateWhenItComesToLead(t *testing.T) {
	onEach(t, func(r *rig) {
		r.friends("a", "b", "c")
		r.enter("b", admission.Request{Create: proto.AccessPrivate}, spec)
		r.later(8 * time.Second)
		seen := r.view("c")
		r.equal([]any{seen.Members[0].Name, seen.Room == nil}, "[b true]")
	})
}

func TestATicketSaysHowManyOthersItNeeds(t *testing.T) {
	onEach(t, func(r *rig) {
		r.friends("a", "b")
		r.equal(r.enqueue("a", "").Needs, 1) // an opponent
		four := squads
		four.MinPlayers = 4
		ticket, _, err := r.Enqueue(r.Context(), TicketRequest{Applicant: applicant("x", ""), Spec: four, MaxQueue: 9})
		r.must(err)
		r.equal(ticket.Needs, 3)
	})
}
