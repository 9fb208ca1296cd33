package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

// Ban is a session whose joins are refused.
type Ban struct {
	Session string `json:"session"`
	Reason  string `json:"reason"`
	// ExpiresAt is zero for a ban that lasts for good.
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// Bans reads up to limit bans in order of session, after the one that cursor names.
// next is empty on the last page. It scans every key, in steps that hold nobody up:
// bans are seldom listed, and an index would have to follow their expiry.
func (s Directory) Bans(ctx context.Context, cursor string, limit int) (bans []Ban, next string, err error) {
	const step = 1000
	prefix := s.prefix + "ban:"
	var sessions []string
	keys := s.redis.Scan(ctx, 0, prefix+"*", step).Iterator()
	for key := range keys.Vals(ctx) {
		if session := key[len(prefix):]; session > cursor {
			sessions = append(sessions, session)
		}
	}
	if err := keys.Err(); err != nil {
		return nil, "", s.failed("list bans", err)
	}
	slices.Sort(sessions)
	if sessions = slices.Compact(sessions); len(sessions) > limit { // a scan may repeat a key
		sessions, next = sessions[:limit], sessions[limit-1]
	}

	pipe := s.redis.TxPipeline()
	now := pipe.Time(ctx)
	reasons, lives := make([]*redis.StringCmd, len(sessions)), make([]*redis.DurationCmd, len(sessions))
	for i, session := range sessions {
		reasons[i], lives[i] = pipe.Get(ctx, prefix+session), pipe.PTTL(ctx, prefix+session)
	}
	if _, err := pipe.Exec(ctx); err != nil && !errors.Is(err, redis.Nil) {
		return nil, "", s.failed("list bans", err)
	}
	bans = []Ban{}
	for i, session := range sessions {
		if reasons[i].Err() != nil {
			continue // it lapsed since the scan
		}
		ban := Ban{Session: session, Reason: reasons[i].Val()}
		if life := lives[i].Val(); life >= 0 {
			ban.ExpiresAt = now.Val().Add(life).Round(time.Second).UTC()
		}
		bans = append(bans, ban)
	}
	return bans, next, nil
}
