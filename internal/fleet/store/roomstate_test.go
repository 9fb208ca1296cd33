package store

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/fleet/ident"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

func started(r *rig) Write {
	r.worker("a", 1)
	place := r.seat("s")
	w := Write{
		Room: place.Room, Claim: r.claim(place.Room, "a"), Seq: 1, Checkpoint: []byte("one\x00\xff"),
		Roster: &Roster{Seats: []Seat{seated("s", place)}},
	}
	r.equal(r.save("a", w), Outcome{})
	return w
}

func (w Write) journal(seq uint64, text string) Write {
	return Write{Room: w.Room, Claim: w.Claim, Seq: seq, Journal: []byte(text)}
}

func TestTheJournalHasNoRepeatAndNoHole(t *testing.T) {
	onEach(t, func(r *rig) {
		w := started(r)
		r.save("a", w.journal(2, "x"))
		r.save("a", w.journal(2, "x"))
		r.equal(r.save("a", w.journal(4, "z")).Behind, true)
		r.equal(r.saved(w.Room, Latest), "one\x00\xff [x]")

		w.Seq, w.Journal, w.Checkpoint = 3, []byte("y"), []byte("two")
		r.save("a", w)
		r.equal(r.saved(w.Room, Latest), "two []")
		r.equal(r.saved(w.Room, Previous), "one\x00\xff [x y]")
	})
}

// A stable room's plain pieces of journal take a shorter way through the script.
func TestAStableRoomsJournalIsFencedLikeAnyOther(t *testing.T) {
	onEach(t, func(r *rig) {
		w := started(r)
		save := func(worker string, seq uint64, text string, change func(*ident.Fence)) Outcome {
			next := w.journal(seq, text)
			next.Stable = true
			change(&next.Claim.Fence)
			return r.save(worker, next)
		}
		same := func(*ident.Fence) {}
		for _, seq := range []uint64{2, 3, 3} {
			r.equal(save("a", seq, "x", same), Outcome{})
		}
		r.equal(save("a", 5, "hole", same).Behind, true)
		if !r.Store.Sharded() { // a shard knows only the fence
			r.equal(save("b", 4, "stranger", same).Behind, true)
		}
		r.equal(save("a", 4, "older", func(f *ident.Fence) { f.Epoch-- }).Lost, true)
		r.equal(save("a", 4, "rival", func(f *ident.Fence) { f.Nonce-- }).Lost, true)
		r.equal(save("a", 4, "y", same), Outcome{})
		r.equal(r.saved(w.Room, Latest), "one\x00\xff [x x y]")
	})
}

func TestACheckpointWithoutARosterMendsNoHole(t *testing.T) {
	onEach(t, func(r *rig) {
		w := started(r)
		w.Seq, w.Checkpoint, w.Roster = 3, []byte("two"), nil
		r.equal(r.save("a", w).Behind, true)
		w.Seq = 2
		r.equal(r.save("a", w), Outcome{})
		r.equal(r.saved(w.Room, Latest), "two []")
	})
}

func TestADeposedOwnerWritesNothing(t *testing.T) {
	onEach(t, func(r *rig) {
		w := started(r)
		r.lapse("a")
		r.worker("b", 1)
		r.equal(len(r.sweep(SweepRules{})), 0)
		r.equal(r.sweep(enforcing), []ChangeKind{WorkerDied, RoomPlaced})

		w.Seq, w.Checkpoint = 2, []byte("stale")
		r.equal(r.save("a", w).Lost, true)
		_, err := r.End(r.Context(), w.Room, w.Claim, &proto.Error{Result: []byte("1")}, time.Hour)
		r.equal(err, ErrLost)
		_, err = r.Claim(r.Context(), w.Room, Claimant{Worker: "a", Nonce: 5, TakeSuspect: true})
		r.equal(err, ErrLost)
		next := r.claim(w.Room, "b")
		r.equal(r.save("a", w.journal(2, "late")).Lost, true)
		r.equal(r.saved(w.Room, Latest), "one\x00\xff []")
		r.equal([]any{next.Fence.Above(w.Claim.Fence), next.Moved, next.Crashes}, []any{true, false, 1})
	})
}

func TestAnOwnerWritesItsRoomBackToAnEmptyRedis(t *testing.T) {
	onEach(t, func(r *rig) {
		w := started(r)
		r.forget(r.Store.client)
		r.forget(r.Store.stateOf(w.Room))
		_, code := r.ask("s", proto.Join{Room: w.Room, Resume: true})
		r.equal(code, proto.CodeUnavailable)
		r.equal(r.save("a", w.journal(2, "x")).Behind, true)
		w.Seq = 3
		r.equal(r.save("a", w), Outcome{})

		room := r.room(w.Room)
		r.equal([]any{room.Owner, room.Players, room.Created}, []any{ident.Owner{Worker: "a", Fence: w.Claim.Fence}, 1, w.Claim.Created})
		_, code = r.ask("s", proto.Join{Room: w.Room, Resume: true})
		r.equal(code, "")
	})
}

func TestASlowWorkerGetsBackARoomThatFoundNoOtherOwner(t *testing.T) {
	onEach(t, func(r *rig) {
		w := started(r)
		r.lapse("a")
		r.sweep(enforcing)
		r.equal(r.room(w.Room).Owner.Worker, "")
		w.Seq = 2
		r.equal(r.save("a", w), Outcome{})
		r.equal(r.room(w.Room).Owner.Worker, "a")
	})
}

func TestOnlyTheFirstClaimAfterAHandoverContinuesTheTimeline(t *testing.T) {
	onEach(t, func(r *rig) {
		w := started(r)
		r.worker("older", 9)
		r.worker("newest", 1)
		w.Seq = 2
		next, err := r.Handover(r.Context(), "a", time.Hour, w, Destination{MayWait: true})
		r.must(err)
		r.equal(next.Worker, "newest")
		_, err = r.Handover(r.Context(), "a", time.Hour, w, Destination{MayWait: true})
		r.equal(err, ErrLost)

		first := r.claim(w.Room, "newest")
		repeat, err := r.Claim(r.Context(), w.Room, Claimant{Worker: "newest", Nonce: first.Fence.Nonce})
		r.must(err)
		r.equal(repeat, first)
		r.equal([]any{first.Moved, first.Crashes}, []any{true, 0})
		second := r.claim(w.Room, "newest")
		r.equal([]any{second.Moved, second.Crashes}, []any{false, 1})

		_, err = r.Claim(r.Context(), w.Room, Claimant{Worker: "newest", Nonce: 2})
		r.equal(err, SuspectError(1))
		r.save("newest", Write{Room: w.Room, Claim: second, Seq: 1, Stable: true, Journal: []byte("x"), Roster: w.Roster})
		r.equal(r.claim(w.Room, "newest").Crashes, 1)
	})
}

func TestAResultIsStoredOnceAndExpires(t *testing.T) {
	onEach(t, func(r *rig) {
		w := started(r)
		end := func(room, result string, ttl time.Duration) string {
			stands, err := r.End(r.Context(), room, w.Claim, &proto.Error{Code: proto.CodeRoomEnded, Result: []byte(result)}, ttl)
			r.must(err)
			return string(stands.Result)
		}
		r.equal(end(w.Room, `{"won":1}`, time.Hour), `{"won":1}`)
		r.equal(end(w.Room, `{"won":2}`, time.Hour), `{"won":1}`)
		r.must(r.Store.redis.Del(r.Context(), r.key("ended:")+w.Room).Err())
		end(w.Room, `{"won":3}`, time.Hour)
		end("other", `2`, time.Hour)

		first, cursor, err := r.Results(r.Context(), "", 1)
		r.must(err)
		r.equal(string(first[0].Result), `{"won":1}`)
		rest, cursor, err := r.Results(r.Context(), cursor, 10)
		r.must(err)
		r.equal([]any{len(rest), rest[0].Room}, []any{1, "other"})

		end("brief", `3`, 20*time.Millisecond)
		r.must(r.Store.redis.Persist(r.Context(), r.key("results")).Err())
		time.Sleep(30 * time.Millisecond)
		rest, _, err = r.Results(r.Context(), cursor, 10)
		r.must(err)
		r.equal(len(rest), 0)
	})
}

func TestAResultSaysHowItsRoomEndedAfterTheTombstoneHasExpired(t *testing.T) {
	onEach(t, func(r *rig) {
		w := started(r)
		_, err := r.End(r.Context(), w.Room, w.Claim, wire.GameOver([]byte(`{"won":1}`)), time.Hour)
		r.must(err)
		r.must(r.Store.redis.Del(r.Context(), r.key("ended:")+w.Room).Err())
		ended := r.room(w.Room).Ended
		r.equal([]any{ended.Code, string(ended.Result)}, []any{proto.CodeRoomEnded, `{"won":1}`})

		r.must(r.Store.redis.Set(r.Context(), r.key("result:")+w.Room, 1, 0).Err()) // as release 6278f7a marks it
		r.equal(r.room(w.Room).Ended == nil, true)
	})
}

func TestARoomIsNotEmptyUntilItsWorkerKnowsThatTheLastPlayerHasGone(t *testing.T) {
	onEach(t, func(r *rig) {
		w, hasty := started(r), SweepRules{EnforceTimeouts: true, WaitForWorker: time.Hour}
		r.worker("b", 1)
		_, code := r.admit("s", admission.Request{Create: proto.AccessPrivate}, spec.Keyed("attic"), patient)
		r.equal([]any{code, r.room(w.Room).Players, r.sweep(hasty)}, []any{"", 0, "[]"})
		w.Seq++
		r.equal([]any{r.save("a", w).Elsewhere, r.sweep(hasty)}, "[[s] []]")
		w.Seq, w.Roster = w.Seq+1, &Roster{}
		r.save("a", w)
		r.equal(r.sweep(hasty), []ChangeKind{RoomEmptied})
	})
}

func TestAMalformedURLIsExplainedWithoutItsPassword(t *testing.T) {
	for _, url := range []string{"http://:hunter2@host", "redis://:hunter2@host:port", "redis://:hunter2@host?nonsense=1", "redis://"} {
		if err := (Config{URL: url}).Check(); err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "--redis") {
			t.Errorf("%s gave %v", url, err)
		}
	}
}

func TestAPieceOfJournalCostsRedisThreeCommands(t *testing.T) {
	onOneServer(t, func(r *rig) {
		next := started(r).journal(2, "x")
		next.Stable = true
		if strings.HasSuffix(r.Name(), "/embedded") {
			return // it does not count commands by name
		}
		r.must(r.Store.redis.ConfigResetStat(r.Context()).Err())
		r.equal(r.save("a", next), Outcome{})
		stats := r.Store.redis.Info(r.Context(), "commandstats").Val()
		counts := regexp.MustCompile(`\w+:calls=\d+`).FindAllString(stats, -1)
		// One HMGET, one HSET and the RPUSH are the room's. The rest come once for all the rooms of a save.
		r.equal(slices.Sorted(slices.Values(counts)), "[cmdstat_del:calls=1 cmdstat_evalsha:calls=1 cmdstat_exists:calls=1 cmdstat_hmget:calls=2 cmdstat_hset:calls=2 cmdstat_rpush:calls=1 cmdstat_time:calls=1 resetstat:calls=1]")
	})
}

func TestARosterThatOverfillsItsRoomIsSeatedInOrder(t *testing.T) {
	onEach(t, func(r *rig) {
		w := started(r)
		w.Seq = 2
		for _, session := range strings.Fields("z y x w v u") {
			w.Roster.Seats = append(w.Roster.Seats, Seat{Profile: wire.Profile{Session: session}, Generation: 1})
		}
		r.save("a", w)
		seats := r.seatsIn(w.Room)
		r.equal(slices.Sorted(maps.Keys(seats)), "[s z]")
	})
}

func TestAnEpochKeepsMoreThanFourteenDigits(t *testing.T) {
	onEach(t, func(r *rig) {
		w := started(r)
		w.Claim.Fence.Epoch = 1<<52 + 1
		r.equal(r.save("a", w), Outcome{})
		r.equal(r.room(w.Room).Owner.Fence, w.Claim.Fence)
		r.equal(r.claim(w.Room, "a").Fence.Epoch, uint64(1<<52+2))
	})
}

func TestASeatedPlayerWinsOverAReservationOfTheLastSeat(t *testing.T) {
	onEach(t, func(r *rig) {
		w := started(r)
		_, err := r.Admit(r.Context(), admission.Request{Join: proto.Join{Room: w.Room}, Profile: wire.Profile{Session: "promised"}}, Spec{}, patient)
		r.must(err)
		w.Seq = 2
		w.Roster.Seats = append(w.Roster.Seats, Seat{Profile: wire.Profile{Session: "z"}, Generation: 1})
		r.save("a", w)
		seats := r.seatsIn(w.Room)
		r.equal(slices.Sorted(maps.Keys(seats)), "[s z]")
	})
}

func TestARepeatedHandoverToAnEmptyRedisDoesNotDeposeTheRoomsNextOwner(t *testing.T) {
	onOneServer(t, func(r *rig) {
		last := started(r)
		r.worker("b", 1)
		next := r.handOver(last, "a", "b")
		r.forget(r.Store.client)
		r.worker("c", 1)
		last.Seq++
		_, err := r.Handover(r.Context(), "a", time.Hour, last, Destination{Unsure: true})
		r.equal(err, ErrOutdated)
		r.equal(r.save("b", next), Outcome{})
	})
}

func TestAPlannedMoveEndsARunOfCrashes(t *testing.T) {
	onEach(t, func(r *rig) {
		w := started(r)
		w.Claim = r.claim(w.Room, "a")
		r.worker("b", 1)
		r.equal([]int{w.Claim.Crashes, r.handOver(w, "a", "b").Claim.Crashes}, "[1 0]")
	})
}
