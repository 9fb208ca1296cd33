package bus

import (
	"github.com/roomtide/roomtide/internal/fleet/admission"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// CodeTransferred closes the stream of a player whom a game has sent on. Its gateway
// follows, so no client sees it.
const CodeTransferred proto.Code = "transferred"

// Transfer asks a matchmaker to send a player to another room. An error means that
// the outcome is unknown, and that the worker must ask again.
var Transfer = Method[TransferRequest, TransferOutcome]{"transfer"}

// TransferRequest is from the worker of Profile.From.
type TransferRequest struct {
	admission.Transfer
	Region string `json:"region,omitempty"`
	// GiveUp fails the transfer, unless the next room may have taken the player in.
	GiveUp bool `json:"give_up,omitempty"`
}

// TransferOutcome says why the player stays, or nothing if it has arrived.
type TransferOutcome struct {
	Refusal *proto.Error `json:"refusal,omitempty"`
}

// Offer asks a worker to seat a player for whom Redis holds a seat in its room.
var Offer = Method[OfferRequest, struct{}]{"offer"}

// OfferRequest is a player on its way from another room.
type OfferRequest struct {
	Room       string       `json:"room"`
	Profile    wire.Profile `json:"profile"`
	Generation uint64       `json:"generation"`
	// Final makes a room that has no seat free just now refuse for good.
	Final bool `json:"final,omitempty"`
}
