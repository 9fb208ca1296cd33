package wire

import "github.com/roomtide/roomtide/proto"

// The commands that one spectator may send, and all of a room's together: so many at once, and so many a second after that.
const (
	SpectatorCommandBurst = 5
	SpectatorCommandRate  = 1
	AudienceCommandBurst  = 32
	AudienceCommandRate   = 16
)

// SpectatorCommandBase is below the number of any spectator's command, and above any of a seat's.
// So what a player sent just before stepping out is never taken for the spectator's.
const SpectatorCommandBase = 1 << 30

// The refusals of a spectator's command that is over one of those limits.
var (
	ErrSpectatorLimit = Errorf(proto.CodeRateLimited, "a spectator may send %d commands at once, and then %d a second", SpectatorCommandBurst, SpectatorCommandRate)
	ErrAudienceLimit  = Errorf(proto.CodeOverloaded, "the room takes %d commands a second from all its spectators", AudienceCommandRate)
)

// ErrNoFollowing refuses a spectator who asks to follow a player where nobody can.
var ErrNoFollowing = Errorf(proto.CodeRefused, "players cannot be followed in this room")

// Receipt answers a spectator's command. Without an Error, the rules have had it.
type Receipt struct {
	Command uint32       `json:"command"`
	Error   *proto.Error `json:"error,omitempty"`
}

// NotFollowing tells a spectator why it cannot follow a player, or can no longer.
type NotFollowing struct {
	Player proto.PlayerID `json:"player"`
	Error  *proto.Error   `json:"error"`
}
