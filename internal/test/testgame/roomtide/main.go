// Command roomtide is the Roomtide binary with the game that tests play.
package main

import (
	"github.com/roomtide/roomtide/cmd/cli"
	"github.com/roomtide/roomtide/games/dots"
	"github.com/roomtide/roomtide/games/shooter"
	"github.com/roomtide/roomtide/internal/test/testgame"
)

func main() { cli.Main(recorder, vault, testgame.Teams, dots.Game, shooter.Game) }
