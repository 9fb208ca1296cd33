package release

import (
	"errors"
	"slices"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/internal/test/cluster"
	"github.com/roomtide/roomtide/proto"
)

// tallyResult is what end has a room end with.
const tallyResult = `{"n":42}`

// end ends the room of some viewers, and checks that its result is stored once and told to them all.
func (f *fleet) end(viewers ...*viewer) {
	f.t.Helper()
	room := viewers[0].Welcome().Room
	viewers[0].order("end", "", 42)
	for _, v := range viewers {
		cluster.Eventually(f.t, "room "+room+" to end", func() bool { return v.Status().State == client.Closed })
		reason, ok := errors.AsType[*proto.Error](v.Status().Err)
		if !ok || reason.Code != proto.CodeRoomEnded || string(reason.Result) != tallyResult {
			f.t.Fatalf("a viewer of room %s was closed with %#v", room, v.Status().Err)
		}
	}
	f.checkResult(room)
}

func (f *fleet) checkResult(room string) {
	f.t.Helper()
	stored := slices.DeleteFunc(f.first(cluster.Matchmaker).Results(), func(r cluster.Result) bool { return r.Room != room })
	if len(stored) != 1 || stored[0].Game != tally || string(stored[0].Result) != tallyResult {
		f.t.Fatalf("room %s has the results %s", room, stored)
	}
}
