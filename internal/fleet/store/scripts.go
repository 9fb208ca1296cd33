package store

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

//go:embed lua
var luaFiles embed.FS

type script struct {
	name string
	*redis.Script
}

// newScript joins base.lua, the libraries and the named script. A script takes
// only the libraries that it needs, because the embedded Redis compiles it on every call.
func newScript(name string, libraries ...string) script {
	var source strings.Builder
	parts := []string{"lib/base"}
	for _, library := range libraries {
		parts = append(parts, "lib/"+library)
	}
	for _, part := range append(parts, name) {
		text, err := luaFiles.ReadFile("lua/" + part + ".lua")
		if err != nil {
			panic(err)
		}
		source.Write(text)
	}
	return script{name, redis.NewScript(source.String())}
}

func (s *client) run(ctx context.Context, script script, args ...any) (any, error) {
	start := time.Now()
	reply, err := script.Run(ctx, s.redis, nil, append([]any{s.prefix}, args...)...).Result()
	s.metrics.duration.Observe(time.Since(start).Seconds())
	return reply, s.failed(script.name, err)
}

// failed counts and wraps an error, and passes nil through.
func (s *client) failed(operation string, err error) error {
	if err == nil {
		return nil
	}
	s.metrics.errors.Inc()
	return fmt.Errorf("redis %s: %w", operation, err)
}

// row is a script's reply of strings. Past its end every column is empty.
type row []any

func rowOf(reply any) row {
	columns, _ := reply.([]any)
	return columns
}

func (r row) text(i int) string {
	if i >= len(r) {
		return ""
	}
	s, _ := r[i].(string)
	return s
}

func (r row) uint(i int) uint64 {
	n, _ := strconv.ParseUint(r.text(i), 10, 64)
	return n
}

func (r row) signed(i int) int {
	n, _ := strconv.Atoi(r.text(i))
	return n
}

func (r row) row(i int) row {
	if i >= len(r) {
		return nil
	}
	return rowOf(r[i])
}

func (r row) int(i int) int        { return int(r.uint(i)) }
func (r row) flag(i int) bool      { return r.text(i) == "1" }
func (r row) time(i int) time.Time { return time.UnixMilli(int64(r.uint(i))).UTC() }

func encodeReason(reason *proto.Error) []byte {
	text, err := json.Marshal(reason)
	if err != nil { // only a result that is not JSON can fail
		return encodeReason(wire.Errorf(proto.CodeRoomFailed, "the room's result is not JSON"))
	}
	return text
}

func decodeReason(text string) *proto.Error {
	reason := wire.Errorf(proto.CodeRoomEnded, "the room has ended")
	_ = json.Unmarshal([]byte(text), reason) // an unreadable reason leaves the general one
	return reason
}
