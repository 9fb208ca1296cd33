package relay

import (
	"time"

	"golang.org/x/time/rate"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// speak passes a spectator's command on, once. Nothing here waits for the room's receipt: a client that gets none gives up.
// The room's limit is kept here too, so that a crowd cannot fill the mailbox that it shares with the players' inputs.
func (w *watcher) speak(now time.Duration, message []byte) {
	v := w.viewer
	r := v.stream.room
	if w.commandLimit == nil {
		w.commandLimit = rate.NewLimiter(wire.SpectatorCommandRate, wire.SpectatorCommandBurst)
	}
	if r.commandLimit == nil {
		r.commandLimit = rate.NewLimiter(wire.AudienceCommandRate, wire.AudienceCommandBurst)
	}
	receipt := wire.Receipt{Command: wire.CommandNumber(message)}
	switch at := time.Unix(0, int64(now)); {
	case v.state != active || w.held() || r.worker == "":
		receipt.Error = wire.Errorf(proto.CodeUnavailable, "the room cannot be reached just now")
	case !w.commandLimit.AllowN(at, 1):
		receipt.Error = wire.ErrSpectatorLimit
	case !r.commandLimit.AllowN(at, 1):
		receipt.Error = wire.ErrAudienceLimit
	default:
		w.sendAsSpectator(bus.Speak, message)
		return
	}
	v.flow.metrics.commandsRefused.WithLabelValues(string(receipt.Error.Code)).Inc()
	w.sendReceipt(receipt)
}

func (w *watcher) sendReceipt(receipt wire.Receipt) {
	w.viewer.flow.write(encode(wire.ServerMessage{Receipt: &receipt}), asText)
}
