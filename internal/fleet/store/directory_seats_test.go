package store

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/roomtide/roomtide/proto"
)

func TestRacingJoinsFillRoomsOneByOneOnTheLeastLoadedWorkers(t *testing.T) {
	onBoth(t, func(r *rig) {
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
	onBoth(t, func(r *rig) {
		r.worker("w", 5)
		first := r.seat("a")
		again := r.seat("a")
		r.equal(again.Room, first.Room)
		r.equal(again.Generation > first.Generation, true)
		r.seat("b")
		second := r.seat("c")

		moved, _ := r.ask("a", SeatRequest{Ask: Ask{Room: second.Room}})
		r.equal(moved.LeftRoom, first.Room)
		r.equal(r.room(first.Room).Players, 1)
		_, code := r.ask("a", SeatRequest{Ask: Ask{Room: first.Room, Resume: true}})
		r.equal(code, proto.CodeSeatLost)
		// A refused join leaves the seat where it was.
		_, code = r.ask("b", SeatRequest{Ask: Ask{Room: second.Room}})
		r.equal(code, proto.CodeRoomFull)
		r.equal(r.room(first.Room).Players, 1)

		outcome := r.save("w", Write{Room: first.Room, Claim: r.claim(first.Room, "w"), Seq: 1, Roster: &Roster{Seats: []Seat{seated("a", first)}}})
		r.equal(outcome.Elsewhere, []string{"a"})
	})
}

func TestSpareSlotsAndOrphansComeBeforeNewRooms(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.worker("old", 4)
		for i := range 6 {
			_, code := r.ask(fmt.Sprint("s", i), SeatRequest{Placement: Placement{SpareShare: 0.4}})
			r.equal(code, "")
		}
		_, code := r.ask("late", SeatRequest{Placement: Placement{SpareShare: 0.4}})
		r.equal(code, proto.CodeFleetFull)

		r.lapse("old")
		r.equal(r.sweep(judging), []ChangeKind{WorkerDied})
		r.worker("new", 3)
		_, code = r.ask("late", SeatRequest{})
		r.equal(code, proto.CodeFleetFull)
		r.equal(len(r.sweep(SweepRules{})), 3)
	})
}

func TestTheWorkerFreesOnlySeatsThatNobodyIsComingFor(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.worker("w", 1)
		a := r.seat("a")
		r.ask("never", SeatRequest{Placement: Placement{ReserveFor: -time.Second}})
		write := Write{Room: a.Room, Claim: r.claim(a.Room, "w"), Seq: 1, Roster: &Roster{Seats: []Seat{seated("a", a)}}}
		r.save("w", write)
		seats, err := r.Seats(r.Context(), a.Room)
		r.must(err)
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

		r.equal(r.sweep(SweepRules{Judge: true}), []ChangeKind{RoomEmptied})
		_, code := r.ask("a", SeatRequest{Ask: Ask{Room: a.Room}})
		r.equal(code, proto.CodeRoomEnded)
		r.must(r.Retire(r.Context(), "w"))
		r.equal(slices.Sorted(slices.Values(r.Store.redis.Keys(r.Context(), "*").Val())), []string{"t:born", "t:ended:" + a.Room, "t:games", "t:games:seen"})
	})
}

func TestSpectatorsAreCappedAndTakeNoSeat(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.worker("w", 1)
		room := r.seat("a").Room
		one := Spectator{Session: "s", Connection: "1"}
		place, err := r.Watch(r.Context(), one, Ask{}, "g", 1)
		r.must(err)
		r.equal(place.Room, room)
		_, err = r.Watch(r.Context(), Spectator{room, "s", "2"}, Ask{Room: room}, "", 1)
		refusal, _ := errors.AsType[*proto.Error](err)
		r.equal(refusal.Code, proto.CodeSpectatorsFull)
		r.equal([]int{r.room(room).Players, r.room(room).Spectators}, []int{1, 1})
		one.Room = room
		r.must(r.ReportSpectators(r.Context(), []Spectator{one}, false))
		r.equal(r.room(room).Spectators, 0)
	})
}

func TestABanRefusesJoinsUntilLifted(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.worker("w", 1)
		r.must(r.Ban(r.Context(), "a", "", 0))
		_, code := r.ask("a", SeatRequest{})
		r.equal(code, proto.CodeBanned)
		was, err := r.Unban(r.Context(), "a")
		r.must(err)
		r.equal(was, true)
		r.seat("a")
	})
}
