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

// End removes a room and stores reason.Result, if there is one, for resultTTL.
// It returns the reason that stands, which is an earlier one if the room had
// already ended, or ErrLost if the room has a higher owner. Seated are those who stayed to the end, if that is known.
func (s RoomState) End(ctx context.Context, room string, owner Claim, reason *proto.Error, resultTTL time.Duration, seated ...Seat) (*proto.Error, error) {
	players := make([]args, len(seated))
	for i, seat := range seated {
		players[i] = args{"session": seat.Profile.Session, "generation": seat.Generation}
	}
	text, err := json.Marshal(reason)
	if err != nil { // only a result that is not JSON can fail
		text, _ = json.Marshal(wire.Errorf(proto.CodeRoomFailed, "the room's result is not JSON"))
	}
	stands, err := run[string](ctx, s.client, endRoom, args{
		"room": room, "game": owner.Game, "fence": fenceArgs(owner.Fence),
		"reason": string(text), "result": string(reason.Result), "result_ms": resultTTL.Milliseconds(),
		"sleeps": owner.SleepsAfter(reason), "stateless": owner.Stateless, "seated": players,
	})
	if err != nil {
		return nil, err
	}
	return decodeReason(stands), nil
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
// cursor to go on from. It refuses a malformed cursor.
func (s RoomState) Results(ctx context.Context, cursor string, limit int) (results []Result, next string, err error) {
	if cursor != "" && !resultCursor.MatchString(cursor) {
		return nil, "", wire.Errorf(proto.CodeBadRequest, "cursor must be one that an earlier answer gave")
	}
	node, err := s.directoryNode(ctx)
	if err != nil {
		return nil, "", s.failed("read results", err)
	}
	now, err := node.Time(ctx).Result()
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
			ended, _, _ := strings.Cut(e.ID, "-")
			stored, err := decodeAs[struct {
				Result
				Expires time.Time
			}](map[string]any{
				"Cursor": e.ID, "EndedAt": ended, "Room": e.Values["room"], "Game": e.Values["game"],
				"Result": e.Values["result"], "Expires": e.Values["expires"],
			})
			if err != nil {
				return nil, "", s.failed("read results", err)
			}
			if stored.Expires.After(now) {
				results = append(results, stored.Result)
			}
		}
	}
	return results, cursor, nil
}

// SleepsAfter reports whether End, for this reason, puts the room to sleep if it has ever been saved.
func (c Claim) SleepsAfter(reason *proto.Error) bool {
	return reason.Code == proto.CodeRoomFailed && (c.Lasting || c.Life.Keep > 0)
}
