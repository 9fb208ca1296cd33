package bus

import "github.com/roomtide/roomtide/internal/wire"

// These concern one spectator, whom their Number names. The gateway chooses it.
const (
	// From a worker, with no Stream. Data is a wire.Receipt.
	Screened = Kind(20) // answers Screen: without an error, the spectator may watch
	Heard    = Kind(21) // answers Speak

	// To a worker. Data is a Spectator.
	Screen = Kind(80) // may this viewer watch?
	Speak  = Kind(81) // the spectator has sent a command
)

// WelcomeScreens is set in the Number of a Welcome if each spectator needs a Screen before it is sent anything.
const WelcomeScreens = 1

// Spectator is who asks to watch, or who has sent a Command.
type Spectator struct {
	Profile wire.Profile `json:"profile"`
	Command []byte       `json:"command,omitempty"`
}
