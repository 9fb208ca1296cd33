package store

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

func TestRacingJoinsFillRoomsOneByOneOnTheLeastLoadedWorkers(t *testing.T) {
	onEach(t, func(r *rig) {
		r.worker("big", 30)
		r.worker("small", 10)
		var joining sync.WaitGroup
		for i := range 40 {
			joining.Go(func() { r.seat(fmt.Sprint("s", i)) })
		}
		joining.Wait()
		workers, err := r.Workers(r.Context())
		r.must(err)
		r.equal([]int{workers[0].Rooms, workers[1].Rooms}, []int{15, 5})

		var ids []string
		for cursor, more := "", true; more; more = cursor != "" {
			var page []Room
			page, cursor, err = r.Rooms(r.Context(), "g", cursor, 7)
			r.must(err)
			for _, room := range page {
				r.equal(room.Players, 2)
				ids = append(ids, room.ID)
			}
		}
		r.equal(len(ids), 20)
		r.equal(len(slices.Compact(slices.Sorted(slices.Values(ids)))), 20)
	})
}

func TestASessionHoldsOneSeat(t *testing.T) {
	onEach(t, func(r *rig) {
		r.worker("w", 5)
		first := r.seat("a")
		again := r.seat("a")
		r.equal(again.Room, first.Room)
		r.equal(again.Generation > first.Generation, true)
		r.seat("b")
		second := r.seat("c")

		moved, _ := r.ask("a", proto.Join{Room: second.Room})
		r.equal(*moved.Left, LeftSeat{Session: "a", Room: first.Room, Worker: "w", Generation: moved.Generation - 1})
		r.equal(r.room(first.Room).Players, 1)
		_, code := r.ask("a", proto.Join{Room: first.Room, Resume: true})
		r.equal(code, proto.CodeSeatLost)
		// A refused join leaves the seat where it was.
		_, code = r.ask("b", proto.Join{Room: second.Room})
		r.equal(code, proto.CodeRoomFull)
		r.equal(r.room(first.Room).Players, 1)

		outcome := r.save("w", Write{Room: first.Room, Claim: r.claim(first.Room, "w"), Seq: 1, Roster: &Roster{Seats: []Seat{seated("a", first)}}})
		r.equal(outcome.Elsewhere, []string{"a"})
	})
}

func TestARequestTakesAwayOnlyTheSeatThatItNames(t *testing.T) {
	onEach(t, func(r *rig) {
		r.worker("w", 5)
		create := func(replaces string) proto.Code {
			_, code := r.admit("a", admission.Request{Create: proto.AccessPrivate, Replaces: replaces}, spec, patient)
			return code
		}
		earlier, later := r.seat("a"), r.seat("a")
		r.equal(create(admission.NoSeat), admission.CodeSeated)
		r.equal(create(fmt.Sprint(earlier.Generation)), admission.CodeSeated)
		r.equal(r.room(later.Room).Players, 1)
		r.equal(create(fmt.Sprint(later.Generation)), "")
		r.equal(r.room(later.Room).Players, 0)
	})
}

func TestSpareSlotsAndOrphansComeBeforeNewRooms(t *testing.T) {
	onEach(t, func(r *rig) {
		r.worker("old", 4)
		sparing := Placement{ReserveFor: time.Hour, SpareShare: 0.4}
		for i := range 6 {
			_, code := r.admit(fmt.Sprint("s", i), admission.Request{}, spec, sparing)
			r.equal(code, "")
		}
		_, code := r.admit("late", admission.Request{}, spec, sparing)
		r.equal(code, proto.CodeFleetFull)

		r.lapse("old")
		r.equal(r.sweep(enforcing), []ChangeKind{WorkerDied})
		r.worker("new", 3)
		_, code = r.ask("late", proto.Join{})
		r.equal(code, proto.CodeFleetFull)
		r.equal(len(r.sweep(SweepRules{})), 3)
	})
}

func TestTheWorkerFreesOnlySeatsThatNobodyIsComingFor(t *testing.T) {
	onEach(t, func(r *rig) {
		r.worker("w", 1)
		a := r.seat("a")
		r.admit("never", admission.Request{}, spec, Placement{ReserveFor: -time.Second})
		write := Write{Room: a.Room, Claim: r.claim(a.Room, "w"), Seq: 1, Roster: &Roster{Seats: []Seat{seated("a", a)}}}
		r.save("w", write)
		seats := r.seatsIn(a.Room)
		r.equal(len(seats), 1)
		r.equal(seats["a"].Generation, a.Generation)
		r.equal(seats["a"].Profile.Name, "a:b")

		// The player is on the way back while the worker reports the old connection gone.
		back := r.seat("a")
		write.Seq, write.Roster = 2, &Roster{Departed: map[string]uint64{"a": a.Generation}}
		r.save("w", write)
		r.equal(r.room(a.Room).Players, 1)
		write.Seq, write.Roster = 3, &Roster{Departed: map[string]uint64{"a": back.Generation}}
		r.save("w", write)
		r.equal(r.room(a.Room).Players, 0)

		r.equal(r.sweep(SweepRules{EnforceTimeouts: true}), []ChangeKind{RoomEmptied})
		_, code := r.ask("a", proto.Join{Room: a.Room})
		r.equal(code, proto.CodeRoomEnded)
		r.must(r.Retire(r.Context(), "w"))
		r.must(r.DiscardEnded(r.Context()))
		r.equal(r.keys("*"), []string{"born", "clock", "describer:g", "ended:" + a.Room, "games", "games:seen", "generation", "made:a", "sweeper:"})
	})
}

func TestSpectatorsAreCappedAndTakeNoSeat(t *testing.T) {
	onEach(t, func(r *rig) {
		r.worker("w", 1)
		room := r.seat("a").Room
		place, _ := r.watch("1", proto.Join{}, 1)
		r.equal(place.Room, room)
		_, code := r.watch("2", proto.Join{Room: room}, 1)
		r.equal(code, proto.CodeSpectatorsFull)
		r.equal([]int{r.room(room).Players, r.room(room).Spectators}, []int{1, 1})
		_, err := r.ReportSpectators(r.Context(), []Spectator{{room, "s", "1"}}, false)
		r.must(err)
		r.equal(r.room(room).Spectators, 0)
	})
}

func TestABanRefusesJoinsUntilLifted(t *testing.T) {
	onEach(t, func(r *rig) {
		r.worker("w", 1)
		r.must(r.Ban(r.Context(), "a", "", 0))
		_, code := r.ask("a", proto.Join{})
		r.equal(code, proto.CodeBanned)
		was, err := r.Unban(r.Context(), "a")
		r.must(err)
		r.equal(was, true)
		r.seat("a")
	})
}

func TestAPrivateRoomDoesNotExistWithoutItsCode(t *testing.T) {
	onEach(t, func(r *rig) {
		r.worker("w", 5)
		request := admission.Request{Create: proto.AccessPrivate}
		made, code := r.admit("a", request, spec, patient)
		r.equal(code, "")
		again, _ := r.admit("a", request, spec, patient)
		r.equal(again.Room, made.Room)

		listed, err := r.Browse(r.Context(), Browsing{Limit: 10, Most: 10, Keep: func(proto.RoomInfo) bool { return true }})
		r.equal(fmt.Sprint(listed.Rooms, err), "[] <nil>")
		for _, join := range []proto.Join{{}, {Room: made.Room}, {Room: made.Room, Resume: true}} {
			_, code = r.watch("1", join, 9)
			r.equal(code, proto.CodeUnknownRoom)
		}
		_, code = r.ask("b", proto.Join{Room: made.Room})
		r.equal(code, proto.CodeUnknownRoom)
		r.equal(r.seat("b").Room == made.Room, false)

		for range 20 {
			_, code = r.admit("c", admission.Request{Join: proto.Join{Room: made.Room, Code: "wrong"}, Guesser: "x"}, spec, patient)
			r.equal(code, proto.CodeUnknownCode)
		}
		_, err = r.LookUp(r.Context(), made.Code, "x")
		r.equal(codeOf(err), proto.CodeRateLimited)
		friend, _ := r.admit("d", admission.Request{Join: proto.Join{Code: made.Code}, Guesser: "y"}, spec, patient)
		r.equal(friend.Room, made.Room)
	})
}

func TestNewRoomsPreferWorkersOfTheirRegion(t *testing.T) {
	onEach(t, func(r *rig) {
		r.worker("anywhere", 9)
		r.renew(Lease{Worker: "eu", Region: "eu", Slots: 2, Length: time.Hour})
		european := spec
		european.Region = "eu"
		var workers []string
		for _, session := range []string{"a", "b", "c"} {
			place, code := r.admit(session, admission.Request{Create: proto.AccessPublic}, european, patient)
			r.equal(code, "")
			workers = append(workers, place.Owner.Worker)
		}
		r.equal(workers, "[eu eu anywhere]")
		r.equal(r.seat("d").Created, true)
	})
}

func TestAPlaceIsWholeHoweverItIsGranted(t *testing.T) {
	onEach(t, func(r *rig) {
		r.worker("w", 5)
		from := r.seat("a").Room
		who := wire.Profile{Session: "a", Name: `Zoë "\\`, Claims: []byte(`{"n":12345678901234567890}`), Arrival: wire.Arrival{From: from, Payload: []byte(`[]`)}}
		started, err := r.StartTransfer(r.Context(), admission.Transfer{Profile: who}, squads.Keyed("cellar"), patient)
		r.must(err)
		_, err = r.FinishTransfer(r.Context(), admission.Transfer{Profile: who}, started.Generation, true)
		r.must(err)

		who.Team = 1
		want := admission.Place{Room: started.Room, Game: "g", Code: started.Code, Owner: r.room(started.Room).Owner, Generation: started.Generation, Profile: who}
		r.equal(len(want.Code), ident.CodeLength)
		r.equal(started.Place, want)
		followed, err := r.FindTransferredSeat(r.Context(), "a", from, 0)
		r.must(err)
		r.equal(followed.Place, want)
		watching, _ := r.admit("s", admission.Request{Join: proto.Join{Room: want.Room}, Inside: true, Spectator: "1"}, Spec{}, Placement{MaxSpectators: 1})
		r.equal(watching.Place, admission.Place{Room: want.Room, Game: "g", Code: want.Code, Owner: want.Owner})
	})
}

func TestTheSpectatorFieldDecidesTheRoleWithOrWithoutRole(t *testing.T) {
	onEach(t, func(r *rig) {
		r.worker("w", 1)
		room := r.seat("a").Room
		for _, c := range []struct{ body, playersAndSpectators string }{
			{`{"profile":{"session":"b","name":""},"game":"g","spectator":"g.1"}`, "[1 1]"},
			{`{"profile":{"session":"c","name":""},"game":"g","spectator":"g.2","role":"spectator"}`, "[1 2]"},
			{`{"profile":{"session":"d","name":""},"game":"g"}`, "[2 2]"},
		} {
			var request admission.Request
			r.must(json.Unmarshal([]byte(c.body), &request))
			_, err := r.Admit(r.Context(), request, spec, Placement{ReserveFor: time.Hour, MaxSpectators: 9})
			r.must(err)
			r.equal([]int{r.room(room).Players, r.room(room).Spectators}, c.playersAndSpectators)
		}
	})
}

func TestASpectatorGetsTheGamesFullestRoomInAnyRegion(t *testing.T) {
	onEach(t, func(r *rig) {
		r.worker("w", 2)
		european := spec
		european.Region = "eu"
		r.admit("a", admission.Request{}, european, patient)
		r.seat("b")
		fullest := r.seat("c").Room
		place, _ := r.admit("s", admission.Request{Spectator: "1"}, european, Placement{MaxSpectators: 1})
		r.equal(place.Room, fullest)
	})
}

func TestAllWhoAskForARematchMeetInOnePrivateRoom(t *testing.T) {
	onEach(t, func(r *rig) {
		r.worker("w", 9)
		rematch := func(session, of string) (Place, proto.Code) {
			return r.admit(session, admission.Request{Create: proto.AccessPrivate, Rematch: of}, spec, patient)
		}
		first, _ := rematch("a", "old")
		second, _ := rematch("b", "old")
		again, _ := rematch("a", "old")
		_, third := rematch("c", "old")
		other, _ := rematch("c", "older")
		r.equal([]any{second.Room, second.Code, again.Room, third}, []any{first.Room, first.Code, first.Room, proto.CodeRoomFull})
		r.equal([]any{len(first.Code), other.Room != first.Room}, []any{ident.CodeLength, true})
	})
}
