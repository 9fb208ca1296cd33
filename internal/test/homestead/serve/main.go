// Serve hosts the homestead for the netcode tests.
package main

import (
	"github.com/roomtide/roomtide/internal/test/homestead"
	"github.com/roomtide/roomtide/internal/test/netcode"
)

func main() { netcode.Serve(homestead.Game) }
