// Command serve is the Roomtide binary with only the chat game.
package main

import (
	"github.com/roomtide/roomtide/cmd/cli"
	"github.com/roomtide/roomtide/internal/test/chat"
)

func main() { cli.Main(chat.Game) }
