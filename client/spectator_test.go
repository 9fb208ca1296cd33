package client

import (
	"encoding/json"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

func TestASpectatorsCommandIsSentOnceAndItsLossReported(t *testing.T) {
	stepped(t, func(t *testing.T, f *fake) {
		f.schema.Commands[0].Spectators = true
		undelivered := make(chan error, 8)
		room, s := f.join(Config{OnUndelivered: func(_ string, why error) { undelivered <- why }})
		schema, _ := json.Marshal(f.schema)
		s.text(wire.ServerMessage{Welcome: &proto.Welcome{Room: "r", Role: proto.RoleSpectator, Schema: schema}})
		synctest.Wait()
		if room.Send("buy", nil) == nil || room.Follow(t.Context(), 1) == nil {
			t.Error("the spectator could do what its welcome does not offer")
		}
		for range 3 {
			must(t, room.Send("say", nil))
		}
		s.text(wire.ServerMessage{Receipt: &wire.Receipt{Command: wire.SpectatorCommandBase + 1}})
		s.text(wire.ServerMessage{Receipt: &wire.Receipt{Command: wire.SpectatorCommandBase + 3, Error: wire.ErrSpectatorLimit}})
		if refusal, _ := errors.AsType[*proto.Error](<-undelivered); refusal == nil || refusal.Code != proto.CodeRateLimited {
			t.Errorf("the refusal came as %v", refusal)
		}
		for range 6 {
			time.Sleep(time.Second)
			s.send(wire.DownPing, 1, 0)
		}
		synctest.Wait()
		if len(undelivered) != 1 || !errors.Is(<-undelivered, ErrUnanswered) {
			t.Error("the command without a receipt was not given up")
		}
		commands := 0
		for range len(s.received) {
			if message := <-s.received; message[0] == wire.UpCommand {
				commands++
			}
		}
		same(t, commands, "3")

		must(t, room.Send("say", nil))
		s.refuse(proto.CodeKicked)
		if why := <-undelivered; !errors.Is(why, ErrUnanswered) {
			t.Errorf("the end of the socket gave %v", why)
		}
	})
}
