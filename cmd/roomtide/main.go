// Roomtide runs rooms for real-time games. This binary hosts the bundled ones.
package main

import (
	"github.com/roomtide/roomtide/cmd/cli"
	"github.com/roomtide/roomtide/games/dots"
	"github.com/roomtide/roomtide/games/sea"
	"github.com/roomtide/roomtide/games/serpent"
	"github.com/roomtide/roomtide/games/shooter"
)

func main() { cli.Main(dots.Game, shooter.Game, serpent.Game, sea.Game) }
