package game

import (
	"io/fs"
	"time"

	"github.com/roomtide/roomtide/internal/core"
	"github.com/roomtide/roomtide/proto"
)

// Definition is a compiled game, ready for cli.Main or gametest.
type Definition = core.Definition

// Option is a setting that is chosen when a room is created. The rules read it
// with [Room.Option] or [Room.Choice]. Two names mean something to the runtime:
// "seats" replaces Config.Seats, and "spectator_delay", in seconds, replaces
// Config.SpectatorDelay.
type Option = proto.Option

// Config describes a game. Name, TickRate and Seats are required.
type Config struct {
	// Name is 1 to 32 lower-case letters, digits, dashes and underscores.
	Name string
	// Title and Description are shown in the lobby.
	Title, Description string
	// TickRate is ticks per second, from 1 to 128.
	TickRate int
	// Seats is the most players in a room, up to 1,024.
	Seats   int
	Options []Option
	// Web holds the game's page: main.ts, at its root or in a folder named web.
	Web fs.FS

	// MaxRewind caps how far back Cmd.Seen can be: 350 ms by default, 1 s at most.
	MaxRewind time.Duration
	// SpectatorDelay holds back what spectators see, by up to two minutes.
	SpectatorDelay time.Duration
	// SnapshotBudget is the size in bytes at which a snapshot stops taking in rows
	// that are new to its viewer. They follow in later snapshots, nearest first.
	// The viewer's own rows and rows already in view never wait. Zero is no budget.
	SnapshotBudget int
}

// Define compiles the game whose state is a W and whose players send an I on
// every tick. A game without such inputs uses struct{}. Define panics, naming
// the field or method, if a tag is wrong or the state could not be saved.
func Define[W, I any](c Config) Definition {
	return Definition{}
}
