package gateway

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

func FuzzClientMessage(f *testing.F) {
	for _, seed := range []string{`{"join":{"token":"t","game":"g","role":"spectator"}}`, `{"leave":{}}`, "\x01\x05abc", "\x04\x01", "\x05", ""} {
		f.Add([]byte(seed), len(seed) > 8)
	}
	g := &gateway{metrics: newMetrics(prometheus.NewRegistry())}
	f.Fuzz(func(t *testing.T, data []byte, text bool) {
		kind := websocket.MessageBinary
		if text {
			kind = websocket.MessageText
		}
		if join, refusal := parseJoin(kind, data); refusal == nil && join.Role != proto.RolePlayer && join.Role != proto.RoleSpectator {
			t.Fatalf("a join as %q passed", join.Role)
		}
		var message wire.ClientMessage
		if len(data) > wire.MaxClientMessage || text && json.Unmarshal(data, &message) == nil && message.Become != "" {
			return // the socket refuses the first, and the second needs a fleet
		}

		// A player whose room waits for a worker, so that nothing leaves the gateway.
		c := &conn{gateway: g, role: proto.RolePlayer, room: &room{gateway: g}, synced: true, flow: flow{pings: []ping{{id: 1}}}}
		c.stream = &stream{room: c.room, player: c}
		refusal := c.handle(kind, data, time.Hour)
		if refusal != nil && refusal.Code != proto.CodeBadRequest {
			t.Fatalf("refused with %v", refusal)
		}
		kept := slices.Concat(slices.Collect(c.recent.all(time.Hour))...)
		if isInput := !text && len(data) > 0 && data[0] == wire.UpInput; isInput != (len(kept) > 0) || isInput && !bytes.Equal(kept, data) {
			t.Fatalf("of %x it kept %x", data, kept)
		}
	})
}
