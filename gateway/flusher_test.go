package gateway

import (
	"testing"

	"github.com/coder/websocket"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/roomtide/roomtide/internal/service"
	"github.com/roomtide/roomtide/proto"
)

// heldLink reports each system call, and does not return from it until that is read.
type heldLink struct {
	link
	calls chan string
}

func (l heldLink) tryWrite(p []byte) (int, error) {
	l.calls <- string(p)
	return len(p), nil
}

func TestACrowdThatIsBehindSharesCallsAndHoldsUpNoPlayer(t *testing.T) {
	g := &gateway{metrics: newMetrics(prometheus.NewRegistry()), framer: testFramer(t)}
	all, loops := newFlushers()
	defer service.Background(t.Context(), loops...)()
	r := &room{gateway: g}
	client := func(role proto.Role) (send func(string), calls chan string) {
		c := &conn{gateway: g, room: r, role: role}
		calls = make(chan string)
		c.flusher, c.socket.link = all.of(c), heldLink{calls: calls}
		return func(message string) { c.inPlace(func() { c.write(websocket.MessageBinary, []byte(message)) }) }, calls
	}
	sendFirst, first := client(proto.RoleSpectator)
	sendSecond, second := client(proto.RoleSpectator)
	sendPlayer, player := client(proto.RolePlayer)

	sendFirst("a") // which keeps the spectators' flusher busy
	for _, message := range []string{"a", "b", "c"} {
		sendSecond(message)
		if sendPlayer(message); <-player != "\x82\x01"+message {
			t.Fatalf("the player did not get %q", message)
		}
	}
	<-first
	if got := <-second; got != "\x82\x01a\x82\x01b\x82\x01c" {
		t.Errorf("the second spectator's first call was %q", got)
	}
}
