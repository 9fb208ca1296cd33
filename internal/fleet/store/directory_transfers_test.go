package store

import (
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// sender sends session a on from the room that it sits in.
type sender struct {
	*rig
	admission.Transfer
}

func newSender(r *rig) *sender {
	r.worker("w", 5)
	who := wire.Profile{Session: "a", Arrival: wire.Arrival{From: r.seat("a").Room, Payload: []byte("7")}}
	return &sender{r, admission.Transfer{Profile: who, Player: 1, Tick: 10}}
}

func (s *sender) try() (Place, error) {
	return s.StartTransfer(s.Context(), s.Transfer, spec.Keyed("cellar"), patient)
}

func (s *sender) start() Place {
	place, err := s.try()
	s.must(err)
	return place
}

// finish returns whether the player arrived, or "unknown".
func (s *sender) finish(answered uint64, accepted bool) any {
	arrived, err := s.FinishTransfer(s.Context(), s.Transfer, answered, accepted)
	if refusal, ok := err.(*proto.Error); ok && refusal.Code == proto.CodeUnavailable { //nolint:errorlint // a refusal is never wrapped
		return "unknown"
	}
	s.must(err)
	return arrived
}

// joins has the next room save a roster with the player on it.
func (s *sender) joins(to Place) Outcome {
	return s.save("w", Write{Room: to.Room, Claim: s.claim(to.Room, "w"), Seq: 1, Roster: &Roster{Seats: []Seat{{Profile: to.Profile, Generation: to.Generation}}}})
}

func TestATransferMovesTheSeatOnceOrNotAtAll(t *testing.T) {
	onEach(t, func(r *rig) {
		s := newSender(r)
		from, to := s.Profile.From, s.start()
		r.equal(s.start().Generation, to.Generation)
		r.equal([]any{s.finish(to.Generation, false), s.finish(to.Generation, true), r.seatOf("a"), r.room(to.Room).Players}, []any{false, false, from, 0})

		// The next room's own save completes a transfer whose matchmaker died.
		s.Tick++
		to = s.start()
		r.equal(s.joins(to).Elsewhere, "[]")
		r.equal([]any{s.finish(0, false), r.seatOf("a"), r.room(from).Players}, []any{true, to.Room, 0})

		back, _ := r.ask("a", proto.Join{Room: from, Resume: true})
		r.equal([]string{back.Room, string(back.Profile.Payload)}, []string{to.Room, "7"})
		followed, err := r.FindTransferredSeat(r.Context(), "a", from, 0)
		r.must(err)
		r.equal([]bool{followed.Generation == to.Generation, back.Generation > to.Generation}, "[true true]")
	})
}

func TestATransferIsNotGivenUpWhileTheNextRoomMayHaveThePlayer(t *testing.T) {
	onEach(t, func(r *rig) {
		s := newSender(r)
		to := s.start()
		r.equal(s.finish(0, false), "unknown")
		_, err := r.End(r.Context(), to.Room, r.claim(to.Room, "w"), wire.Errorf(proto.CodeRoomEnded, "over"), 0)
		r.must(err)
		r.equal([]any{s.finish(0, false), r.seatOf("a")}, []any{false, s.Profile.From})
	})
}

func TestAnArrivalCountsThoughThePlayerHasSatDownElsewhere(t *testing.T) {
	onEach(t, func(r *rig) {
		s := newSender(r)
		to := s.start()
		other, err := r.Admit(r.Context(), admission.Request{Profile: wire.Profile{Session: "a"}, Create: proto.AccessPrivate}, spec.Keyed("attic"), patient)
		r.must(err)
		r.equal(s.joins(to).Elsewhere, "[a]")
		r.equal([]any{s.finish(0, false), r.seatOf("a")}, []any{true, other.Room})
	})
}

func TestALateCopyOfAFailedAttemptStartsNothing(t *testing.T) {
	onEach(t, func(r *rig) {
		s := newSender(r)
		r.equal(s.finish(0, false), false)
		if place, err := s.try(); err == nil {
			r.Fatalf("it reserved %+v", place)
		}
	})
}

func TestAnArrivalFromAnEarlierSeatDoesNotDecideALaterTransfer(t *testing.T) {
	onEach(t, func(r *rig) {
		s := newSender(r)
		r.equal(s.finish(s.start().Generation, true), true)
		r.equal(r.seat("a").Room, s.Profile.From)
		s.Player, s.Tick = 2, 50
		r.equal(s.finish(s.start().Generation, false), false)
	})
}

// A join that was granted before the transfer reaches the first room after it, and the rules send the player again.
func TestATransferFromASeatThatRedisNeverHadFails(t *testing.T) {
	onEach(t, func(r *rig) {
		s := newSender(r)
		to := s.start()
		r.equal(s.finish(to.Generation, true), true)
		for _, tick := range []proto.Tick{50, 60} {
			s.Player, s.Tick = 2, tick
			r.equal([]any{s.finish(0, false), s.finish(0, false), r.seatOf("a")}, []any{false, false, to.Room})
		}
	})
}

func TestATransferThatAReleasedWorkerBeganCountsForTheNextOwner(t *testing.T) {
	onEach(t, func(r *rig) {
		s := newSender(r)
		s.Player, s.Tick = 0, 0
		r.equal(s.finish(s.start().Generation, true), true)
		s.Player, s.Tick = 1, 10
		r.equal(s.finish(0, false), true)
	})
}

func TestAReleasedWorkerCanTryAgainAfterAFailure(t *testing.T) {
	onEach(t, func(r *rig) {
		s := newSender(r)
		s.Player, s.Tick = 0, 0
		r.equal(s.finish(s.start().Generation, false), false)
		r.equal([]any{s.finish(s.start().Generation, true), s.finish(0, false)}, []any{true, true})
	})
}

func TestGenerationsStillRiseAfterRedisClockStepsBack(t *testing.T) {
	onEach(t, func(r *rig) {
		const reached = uint64(1e13) // by the clock, before it stepped back
		r.must(r.Store.redis.Set(r.Context(), r.Store.prefix+"generation", reached, 0).Err())
		s := newSender(r)
		r.equal([]uint64{s.start().Generation, r.seat("b").Generation}, []uint64{reached + 2, reached + 3})
	})
}

func TestGenerationsExceedThoseThatAWorkerRemembers(t *testing.T) {
	onEach(t, func(r *rig) {
		const reached = uint64(1e13) // before Redis lost its data, and its clock stepped back
		r.worker("w", 3)
		w := r.playing("w")
		for i, session := range []string{"a", "b"} { // the second write must not take them back
			w.Seq, w.Roster.Generation = w.Seq+1, reached
			r.save("w", w)
			r.equal(r.seat(session).Generation, reached+1+uint64(i))
		}
	})
}

func TestASeatThatRedisNeverGrantedMarksALossWhileNobodySweeps(t *testing.T) {
	for name, c := range map[string]struct {
		lastSweep  time.Duration
		generation uint64
		marked     bool
	}{
		"nobody sweeps":                  {-time.Minute, 7, true},
		"the clock has stepped back":     {time.Minute, 7, true},
		"the seat went on in a transfer": {-time.Minute, 1, false},
	} {
		t.Run(name, func(t *testing.T) {
			onEach(t, func(r *rig) {
				r.worker("w", 1)
				w := r.playing("w")
				r.must(r.Store.redis.HSet(r.Context(), r.key("clock"), "last", time.Now().Add(c.lastSweep).UnixMilli()).Err())
				w.Seq, w.Roster.Seats = 2, append(w.Roster.Seats, Seat{Profile: wire.Profile{Session: "a"}, Generation: c.generation})
				r.save("w", w)
				r.equal(r.Store.redis.HExists(r.Context(), r.key("clock"), "rewound").Val(), c.marked)
			})
		})
	}
}

func TestASeatThatRedisNeverGrantedMarksNoLossJustAfterASweep(t *testing.T) {
	onEach(t, func(r *rig) {
		r.worker("w", 1)
		w := r.playing("w")
		w.Roster.Seats = append(w.Roster.Seats, Seat{Profile: wire.Profile{Session: "a"}, Generation: 7})
		// A real Redis's clock cannot be held, so a write that comes too late after the sweep is made again.
		for late := true; late; {
			swept := time.Now()
			r.must(r.Store.redis.HSet(r.Context(), r.key("clock"), "last", swept.UnixMilli()).Err())
			r.must(r.Store.redis.HDel(r.Context(), r.key("clock"), "rewound").Err())
			w.Seq++
			w.Roster.Seats[len(w.Roster.Seats)-1].Generation++
			r.save("w", w)
			late = time.Since(swept) > 900*time.Millisecond
		}
		r.equal(r.Store.redis.HExists(r.Context(), r.key("clock"), "rewound").Val(), false)
	})
}

func TestAPlayerWhoseNextRoomHasEndedIsToldSo(t *testing.T) {
	onEach(t, func(r *rig) {
		s := newSender(r)
		from, to := s.Profile.From, s.start()
		r.equal(s.finish(to.Generation, true), true)
		over := wire.Errorf(proto.CodeRoomEnded, "over")
		_, err := r.End(r.Context(), to.Room, r.claim(to.Room, "w"), over, 0)
		r.must(err)
		_, err = r.FindTransferredSeat(r.Context(), "a", from, 0)
		r.equal(err, over)
		_, code := r.ask("a", proto.Join{Room: from, Resume: true})
		r.equal(code, proto.CodeRoomEnded)

		// That no longer concerns a player who has sat down again.
		r.equal(r.seat("a").Room, from)
		_, err = r.FindTransferredSeat(r.Context(), "a", from, 0)
		r.equal(err, refusal(proto.CodeSeatLost, ""))
	})
}

func TestTheEndOfANextRoomIsNotToldToAPlayerWithALaterGeneration(t *testing.T) {
	onEach(t, func(r *rig) {
		s := newSender(r)
		from := s.Profile.From
		seats := r.seatsIn(from)
		to := s.start()
		r.equal(s.finish(to.Generation, true), true)
		r.endAs(to.Room, "next")
		_, err := r.FindTransferredSeat(r.Context(), "a", from, seats["a"].Issued)
		r.equal(err, wire.Errorf("next", "the room has ended"))

		found, err := r.FindTransferredSeat(r.Context(), "a", from, to.Generation+1)
		r.must(err)
		r.equal(found.Room, "")
	})
}

func TestAPlayerWhoCameBackInLostWritesIsToldOfTheFirstRoomsEnd(t *testing.T) {
	for name, nextEndsFirst := range map[string]bool{"the next room ends first": true, "the next room ends last": false} {
		t.Run(name, func(t *testing.T) {
			onEach(t, func(r *rig) {
				s := newSender(r)
				from, to := s.Profile.From, s.start()
				r.equal(s.finish(to.Generation, true), true)
				if nextEndsFirst {
					r.endAs(to.Room, "next")
				}
				r.endAs(from, "first", Seat{Profile: wire.Profile{Session: "a"}, Generation: to.Generation + 1})
				if !nextEndsFirst {
					r.endAs(to.Room, "next")
				}
				found, err := r.FindTransferredSeat(r.Context(), "a", from, 0)
				r.must(err)
				r.equal(found.Room, "")
				_, code := r.ask("a", proto.Join{Room: from, Resume: true})
				r.equal(code, proto.Code("first"))
			})
		})
	}
}

func TestAJoinThatCameLateToAnEndingRoomStillLeadsToTheNextRoom(t *testing.T) {
	onEach(t, func(r *rig) {
		s := newSender(r)
		from, to := s.Profile.From, s.start()
		r.equal(s.finish(to.Generation, true), true)
		r.endAs(from, "first", Seat{Profile: wire.Profile{Session: "a"}, Generation: to.Generation - 1})
		found, err := r.FindTransferredSeat(r.Context(), "a", from, to.Generation-1)
		r.must(err)
		r.equal(found.Room, to.Room)
	})
}

func TestAResumeToARoomThatHasEndedWaitsWhileRedisIsRepaired(t *testing.T) {
	onEach(t, func(r *rig) {
		r.worker("w", 1)
		room := r.playing("w").Room
		r.endAs(room, "first")
		r.must(r.Store.redis.HSet(r.Context(), r.key("clock"), "rewound", time.Now().Add(time.Hour).UnixMilli()).Err())
		_, code := r.ask("a", proto.Join{Room: room, Resume: true})
		r.equal(code, proto.CodeUnavailable)

		r.must(r.Store.redis.HDel(r.Context(), r.key("clock"), "rewound").Err())
		_, code = r.ask("a", proto.Join{Room: room, Resume: true})
		r.equal(code, proto.Code("first"))
	})
}

// endAs ends a room for its owner, with a code that tells this end from others.
func (r *rig) endAs(room string, code proto.Code, seated ...Seat) {
	_, err := r.End(r.Context(), room, Claim{Fence: r.room(room).Owner.Fence}, wire.Errorf(code, "the room has ended"), 0, seated...)
	r.must(err)
}

// arrive seats "a" in a room by a transfer with a payload. It returns the place, and a way to save that room's roster.
func arrive(r *rig) (Place, func(Roster)) {
	s := newSender(r)
	to := s.start()
	r.equal(s.finish(to.Generation, true), true)
	write := Write{Room: to.Room, Claim: r.claim(to.Room, "w")}
	return to, func(roster Roster) {
		write.Seq, write.Roster = write.Seq+1, &roster
		r.save("w", write)
	}
}

func TestAJoinBeforeRedisHearsOfTheLeaveKeepsAReservationWithoutThePayload(t *testing.T) {
	onEach(t, func(r *rig) {
		to, save := arrive(r)
		joined, _ := r.ask("a", proto.Join{Room: to.Room})
		resumed, _ := r.ask("a", proto.Join{Room: to.Room, Resume: true})
		r.equal(r.seatsIn(to.Room)["a"].Rejoined, joined.Generation)

		save(Roster{Departed: map[string]uint64{"a": to.Generation}})
		seat := r.seatsIn(to.Room)["a"]
		r.equal([]any{seat.Generation, seat.Issued, seat.Profile.From, len(seat.Profile.Payload)}, []any{0, resumed.Generation, "", 0})
		r.equal(r.seatOf("a"), to.Room)
	})
}

func TestAResumeGoesWithTheSeatThatWasLeft(t *testing.T) {
	onEach(t, func(r *rig) {
		to, save := arrive(r)
		reloaded, _ := r.ask("a", proto.Join{Room: to.Room})
		save(Roster{Seats: []Seat{{Profile: to.Profile, Generation: reloaded.Generation}}})
		r.equal(string(r.seatsIn(to.Room)["a"].Profile.Payload), "7")

		r.ask("a", proto.Join{Room: to.Room, Resume: true})
		save(Roster{Departed: map[string]uint64{"a": reloaded.Generation}})
		r.equal(len(r.seatsIn(to.Room)), 0)
	})
}

func TestAJoinToALockedRoomGoesWithTheSeatThatWasLeft(t *testing.T) {
	onEach(t, func(r *rig) {
		to, save := arrive(r)
		save(Roster{Seats: []Seat{{Profile: to.Profile, Generation: to.Generation}}, Locks: wire.PlayersLocked})
		r.ask("a", proto.Join{Room: to.Room})
		save(Roster{Departed: map[string]uint64{"a": to.Generation}, Locks: wire.PlayersLocked})
		r.equal(len(r.seatsIn(to.Room)), 0)
	})
}

func TestALeaveAndAJoinInOneWriteLeaveNoPayloadInTheSeat(t *testing.T) {
	onEach(t, func(r *rig) {
		to, save := arrive(r)
		joined, _ := r.ask("a", proto.Join{Room: to.Room})
		save(Roster{Seats: []Seat{{Profile: wire.Profile{Session: "a"}, Generation: joined.Generation}}, Departed: map[string]uint64{"a": to.Generation}})
		seat := r.seatsIn(to.Room)["a"]
		r.equal([]any{seat.Generation, seat.Profile.From, len(seat.Profile.Payload)}, []any{joined.Generation, "", 0})
	})
}

func TestATransferThatAnOlderMatchmakerFailedMayBeTriedAgain(t *testing.T) {
	onEach(t, func(r *rig) {
		s := newSender(r)
		first := s.start()
		r.equal(s.start().Generation, first.Generation)
		r.must(r.Store.redis.HDel(r.Context(), r.key("session:a"), "next").Err())
		time.Sleep(3 * time.Millisecond) // generations follow the clock, and a worker asks again no sooner than its next tick
		second := s.start()
		r.equal(second.Generation > first.Generation, true)
		r.equal(s.finish(second.Generation, true), true)
	})
}

func TestAPlayerWhoWasSentOnTwiceResumesWithTheFirstRoom(t *testing.T) {
	onEach(t, func(r *rig) {
		s := newSender(r)
		first, second := s.Profile.From, s.start()
		s.finish(second.Generation, true)
		s.Profile.From = second.Room
		third, err := s.StartTransfer(s.Context(), s.Transfer, spec.Keyed("attic"), patient)
		r.must(err)
		s.finish(third.Generation, true)

		resumed, code := r.ask("a", proto.Join{Room: first, Resume: true})
		r.equal([]any{resumed.Room, code}, []any{third.Room, ""})
		joined, _ := r.ask("a", proto.Join{Room: first})
		r.equal(joined.Room, first)
	})
}

// Redis has lost the transfer, and the player resumes the first seat before either room has written back.
func TestAResumeOfASeatThatWasLeftDoesNotCostThePlayerTheNextOne(t *testing.T) {
	onEach(t, func(r *rig) {
		first := started(r)
		r.worker("w", 1)
		next, _ := r.admit("other", admission.Request{Create: proto.AccessPrivate}, spec, patient)
		arrived := Seat{Profile: wire.Profile{Session: "s", Arrival: wire.Arrival{From: first.Room}}, Generation: first.Roster.Seats[0].Generation + 1}
		time.Sleep(2 * time.Millisecond) // so that the resume's generation is the highest
		r.ask("s", proto.Join{Room: first.Room, Resume: true})
		first.Seq, first.Roster = 5, &Roster{}
		r.save("a", first)
		outcome := r.save("w", Write{Room: next.Room, Claim: r.claim(next.Room, "w"), Seq: 1, Roster: &Roster{Seats: []Seat{arrived}}})
		r.equal([]any{outcome.Elsewhere, r.seatOf("s")}, []any{"[]", next.Room})
	})
}

func TestAnOldEndOfTheNextRoomDoesNotUnseatAPlayerWhoHasComeBack(t *testing.T) {
	onEach(t, func(r *rig) {
		s := newSender(r)
		from, to := s.Profile.From, s.start()
		s.joins(to)
		_, err := r.End(r.Context(), to.Room, Claim{Fence: r.room(to.Room).Owner.Fence}, &proto.Error{Code: proto.CodeRoomEnded}, time.Hour)
		r.must(err)
		// Redis has lost the player's return, and the transfer's record.
		r.must(r.Store.redis.Del(r.Context(), r.key("transfer:"+from+":a")).Err())
		back := Seat{Profile: wire.Profile{Session: "a"}, Generation: to.Generation + 60_000, Player: 2}
		r.equal(r.save("w", Write{Room: from, Claim: r.claim(from, "w"), Seq: 1, Roster: &Roster{Seats: []Seat{back}}}).Elsewhere, "[]")
	})
}

func TestAnArrivalWhoseReservationWasDroppedCountsThoughThePlayerHasResumedTheFirstSeat(t *testing.T) {
	onEach(t, func(r *rig) {
		s := newSender(r)
		from, to := s.Profile.From, s.start()
		resumed, _ := r.ask("a", proto.Join{Room: from, Resume: true})
		r.save("w", Write{Room: from, Claim: r.claim(from, "w"), Seq: 1, Roster: &Roster{Seats: []Seat{seated("a", resumed)}}})
		r.must(r.Store.redis.HDel(r.Context(), r.key("room:"+to.Room+":seats"), "a").Err())
		r.equal(s.joins(to).Elsewhere, "[]")
		r.equal([]any{s.finish(0, false), r.seatOf("a")}, []any{true, to.Room})
	})
}

func TestAnEarlierSeatOnTheNextRoomsRosterIsNoArrival(t *testing.T) {
	onEach(t, func(r *rig) {
		s := newSender(r)
		to := s.start()
		earlier := to
		earlier.Generation--
		r.equal([]any{s.joins(earlier).Elsewhere, r.seatOf("a")}, []any{"[a]", s.Profile.From})
		r.equal([]any{s.finish(to.Generation, true), r.seatOf("a")}, []any{true, to.Room})
	})
}

func TestAnArrivalCountsThoughNoStoredRosterEverHadThePlayer(t *testing.T) {
	onEach(t, func(r *rig) {
		s := newSender(r)
		to := s.start()
		passed := []Passage{{Session: "a", From: s.Profile.From, Generation: to.Generation}}
		r.save("w", Write{Room: to.Room, Claim: r.claim(to.Room, "w"), Seq: 1, Roster: &Roster{Passed: passed}})
		r.equal(s.finish(0, false), true)
	})
}
