package probe

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/internal/test/testgame"
	"github.com/roomtide/roomtide/proto"
)

// ParseResult reads what OpEnd ended a room with.
func ParseResult(t testing.TB, text []byte) (result testgame.Result) {
	t.Helper()
	must(t, json.Unmarshal(text, &result))
	return result
}

// EndAll ends the viewers' rooms, whose first viewer must be a player, and checks their results.
func (c *Clients) EndAll(viewers []*Probe) {
	c.t.Helper()
	for _, group := range ByRoom(viewers) {
		_ = group[0].Do(testgame.OpEnd, 2) // it fails if the room has ended already
	}
	c.Reported(viewers)
}

// Reported checks that each room's result is stored once, and is what its viewers are told.
func (c *Clients) Reported(viewers []*Probe) {
	c.t.Helper()
	for room, group := range ByRoom(viewers) {
		told := ParseResult(c.t, c.Closed(group[0], proto.CodeRoomEnded).Result)
		stored := slices.DeleteFunc(c.Admin().Results(), func(r cluster.Result) bool { return r.Room != room })
		if len(stored) != 1 || ParseResult(c.t, stored[0].Result) != told || told.Room != room {
			c.t.Fatalf("room %s announced %+v and stored %s", room, told, stored)
		}
		for _, p := range group {
			if got := ParseResult(c.t, c.Closed(p, proto.CodeRoomEnded).Result); got != told {
				c.t.Fatalf("one viewer was told %+v and another %+v", told, got)
			}
		}
	}
}
