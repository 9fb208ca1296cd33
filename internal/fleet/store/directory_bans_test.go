package store

import (
	"testing"
	"time"
)

func TestBansAreListedInPagesWithTheirReasonsAndEnds(t *testing.T) {
	onEach(t, func(r *rig) {
		r.worker("w", 1)
		r.seat("innocent")
		for session, length := range map[string]time.Duration{"c": 0, "a": 0, "b": time.Hour, "d": 0} {
			r.must(r.Ban(r.Context(), session, "for "+session, length))
		}
		_, err := r.Unban(r.Context(), "d")
		r.must(err)

		bans, next, err := r.Bans(r.Context(), "", 2)
		r.must(err)
		r.equal([]any{len(bans), next}, []any{2, "b"})
		r.equal(bans[0], Ban{Session: "a", Reason: "for a"})
		r.equal(time.Until(bans[1].ExpiresAt).Round(time.Minute), time.Hour)

		bans, next, err = r.Bans(r.Context(), next, 1)
		r.must(err)
		r.equal([]any{bans, next}, []any{[]Ban{{Session: "c", Reason: "for c"}}, ""})
	})
}
