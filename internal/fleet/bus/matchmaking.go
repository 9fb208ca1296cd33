package bus

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// Enqueue asks a matchmaker for a ticket.
var Enqueue = Method[EnqueueRequest, proto.Ticket]{"enqueue"}

// EnqueueRequest is a proto.TicketRequest whose token the gateway has checked.
type EnqueueRequest struct {
	proto.TicketRequest
	Profile wire.Profile    `json:"profile"`
	Rating  json.RawMessage `json:"rating,omitempty"`
}

// Notify tells gateways that these sessions' tickets or parties have changed.
func (o *Outbox) Notify(sessions []string) {
	for some := range slices.Chunk(sessions, 1000) {
		o.Send(Gateways, Room{}, Item{Kind: Changed, Data: []byte(strings.Join(some, ","))})
	}
}
