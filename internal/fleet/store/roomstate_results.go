package store

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

var endScript = newScript("roomstate/end_room", "index", "removal")

// End removes a room and stores reason.Result, if there is one, for resultTTL.
// It returns the reason that stands, which is an earlier one if the room had
// already ended, or ErrLost if the room has a higher owner.
func (s RoomState) End(ctx context.Context, room string, owner Claim, reason *proto.Error, resultTTL time.Duration) (*proto.Error, error) {
	reply, err := s.run(ctx, endScript, room, owner.Fence.Epoch, owner.Fence.Nonce, owner.Game,
		encodeReason(reason), []byte(reason.Result), resultTTL.Milliseconds(), tombstoneTTL.Milliseconds())
	if err != nil {
		return nil, err
	}
	if stands, _ := reply.(string); stands != "" {
		return decodeReason(stands), nil
	}
	return nil, ErrLost
}

// Result is what a game ended a room with.
type Result struct {
	Cursor  string          `json:"cursor"`
	Room    string          `json:"room"`
	Game    string          `json:"game"`
	EndedAt time.Time       `json:"ended_at"`
	Result  json.RawMessage `json:"result"`
}

var resultCursor = regexp.MustCompile(`^\d{1,18}-\d{1,18}$`)

// Results reads up to limit results after a cursor, oldest first, and returns the
// cursor to go on from. A malformed cursor is a *proto.Error.
func (s RoomState) Results(ctx context.Context, cursor string, limit int) (results []Result, next string, err error) {
	if cursor != "" && !resultCursor.MatchString(cursor) {
		return nil, "", wire.Errorf(proto.CodeBadRequest, "cursor must be one that an earlier answer gave")
	}
	now, err := s.redis.Time(ctx).Result()
	if err != nil {
		return nil, "", s.failed("read results", err)
	}
	results = []Result{}
	// Expired results are trimmed only when one is added, so skip them here.
	for len(results) < limit {
		start := "-"
		if cursor != "" {
			start = "(" + cursor
		}
		entries, err := s.redis.XRangeN(ctx, s.prefix+"results", start, "+", int64(limit-len(results))).Result()
		if err != nil {
			return nil, "", s.failed("read results", err)
		}
		if len(entries) == 0 {
			break
		}
		for _, e := range entries {
			cursor = e.ID
			ms, _, _ := strings.Cut(e.ID, "-")
			r := row{ms, e.Values["expires"], e.Values["room"], e.Values["game"], e.Values["result"]}
			if r.time(1).After(now) {
				results = append(results, Result{Cursor: e.ID, EndedAt: r.time(0), Room: r.text(2), Game: r.text(3), Result: []byte(r.text(4))})
			}
		}
	}
	return results, cursor, nil
}
