package engine

import (
	"encoding/json"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// Refusal is the reason for which the rules turned a player away.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Transfer is a player whom the rules want in another room.
type Transfer struct {
	Player  proto.PlayerID
	To      wire.Destination
	Payload json.RawMessage
}
