package store

import (
	"testing"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/ident"
)

// onTrial returns a room that has come from worker a, of release 6278f7a, to b of release v2, and its write there.
func onTrial(r *rig) Write {
	r.releases = map[string]string{"b": "v2", "c": "v2", "fixed": "v3"}
	w := started(r)
	r.worker("b", 1)
	w = r.handOver(w, "a", "b")
	r.equal(w.Claim.Trial, true)
	w.Checkpoint, w.Journal, w.Trial = []byte(`{"epoch":2} spoilt`), []byte("x"), true
	r.save("b", w)
	return w
}

// handOver returns the next owner's first write.
func (r *rig) handOver(w Write, from, to string) Write {
	r.Helper()
	w.Seq++
	next, err := r.Handover(r.Context(), from, time.Hour, w, Destination{MayWait: true})
	r.must(err)
	r.equal(next.Worker, to)
	w.Claim, w.Seq = r.claim(w.Room, to), 1
	return w
}

func TestWhatATrialKeptIsForgottenOnceTheFirstReleaseHasPlayedOn(t *testing.T) {
	onOneServer(t, func(r *rig) {
		w := onTrial(r)
		r.equal(r.saved(w.Room, Kept), "one\x00\xff [x]")
		back, err := r.Return(r.Context(), "b", w.Room, w.Claim, false)
		r.must(err)
		r.equal(back.Worker, "a")

		// That release knows none of a trial's keys and fields.
		key := r.key("room:") + w.Room
		r.must(r.Store.redis.Set(r.Context(), key+":checkpoint", "much later", 0).Err())
		r.lapse("a")
		r.worker("fixed", 1)
		r.sweep(enforcing)
		claim := r.claim(w.Room, "fixed")
		r.equal([]any{claim.FailedEpoch, claim.Trial, r.saved(w.Room, Kept)}, []any{uint64(0), true, "much later []"})
	})
}

func TestAReturnCondemnsTheCheckpointsOfAClaimThatRedisHasLostButNotTheNextOwners(t *testing.T) {
	onEach(t, func(r *rig) {
		w := onTrial(r)
		key := r.key("room:") + w.Room
		older := r.Store.redis.HGetAll(r.Context(), key).Val()
		r.worker("c", 1)
		r.lapse("b")
		r.sweep(enforcing)
		lost := r.claim(w.Room, "c").Fence.Epoch
		r.must(r.Store.redis.Del(r.Context(), key).Err())
		r.must(r.Store.redis.HSet(r.Context(), key, older).Err())
		r.later(time.Second) // epochs that were issued within a millisecond are ahead of the clock

		back, err := r.Return(r.Context(), "b", w.Room, w.Claim, false)
		r.must(err)
		next := r.claim(w.Room, back.Worker)
		if next.FailedEpoch < lost || next.FailedEpoch >= next.Fence.Epoch {
			r.Errorf("epochs up to %d are condemned, but %d was the release's last, and %d is the next", next.FailedEpoch, lost, next.Fence.Epoch)
		}
	})
}

func TestCrashesOnTrialCountAgainstTheReleaseAndNotAgainstTheNext(t *testing.T) {
	onEach(t, func(r *rig) {
		w := onTrial(r)
		for crashes := 1; crashes <= 3; crashes++ {
			w.Claim = r.claim(w.Room, "b")
			r.equal(w.Claim.FailedTrial, crashes == 3)
			r.save("b", Write{Room: w.Room, Claim: w.Claim, Seq: 1, Journal: []byte("y"), Stable: true})
		}
		r.claim(w.Room, "b")
		r.claim(w.Room, "b")
		r.lapse("b")
		r.sweep(enforcing)
		claim := r.claim(w.Room, "a")
		r.equal([]any{claim.Crashes, claim.FailedTrial}, []any{1, false})
	})
}

func TestAReleaseThatHasFailedARoomDoesNotTakeItAgain(t *testing.T) {
	onEach(t, func(r *rig) {
		w := onTrial(r)
		r.worker("c", 1)
		r.lapse("a")
		waiting, err := r.Return(r.Context(), "b", w.Room, w.Claim, false)
		r.must(err)
		r.equal([]any{waiting.Worker, r.sweep(SweepRules{})}, "[ []]")

		// A matchmaker of release 6278f7a assigns it all the same.
		r.must(r.Store.redis.HSet(r.Context(), r.key("room:")+w.Room, "worker", "c").Err())
		_, err = r.Claim(r.Context(), w.Room, Claimant{Worker: "c", Release: "v2", Nonce: ident.NewNonce()})
		r.equal([]any{err, r.room(w.Room).Owner.Worker}, []any{ErrLost, ""})
	})
}

func TestARoomThatIsGivenBackToAnOlderRedisIsRecoveredAndNotTakenAsMoved(t *testing.T) {
	onEach(t, func(r *rig) {
		w := onTrial(r)
		w.Claim.Fence.Epoch++ // a claim that Redis has lost
		_, err := r.Return(r.Context(), "b", w.Room, w.Claim, true)
		r.must(err)
		r.equal(r.claim(w.Room, "a").Moved, false)
	})
}
