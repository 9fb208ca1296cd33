// Package homestead is the game of docs/inventory.md and docs/tilemaps.md: settlers dig
// a large map for wood and stone, and trade at a shop. The netcode tests play it.
package homestead

import (
	"embed"

	"github.com/roomtide/roomtide/roomd/game"
)

//go:embed web
var web embed.FS

// Game lets a tick take a whole drag of the pointer.
var Game = game.Define[World, Input](game.Config{Name: "homestead", TickRate: 30, Seats: 8, CommandsPerTick: 64, Web: web})

// Input walks.
type Input struct {
	Move game.Vec `net:"length=1,step=0.01"`
}

// Settler is a player's row.
type Settler struct {
	Body Body      `net:"send"`
	Hand Stack     `net:"send"`
	Bag  [20]Stack `net:"owner"`
	Gold int64     `net:"owner"`
}

// Body is where a settler stands.
type Body struct {
	X, Y float64 `net:"min=0,max=32768,step=0.125,predict"`
}

// World is one valley.
type World struct {
	Ground   game.Grid[Ground]   `net:"size=1024x1024,cell=32,enum=grass|tree|rock"`
	Settlers game.Table[Settler] `net:"cap=8,pos=Body.X:Body.Y"`
	News     []Line              `net:"cap=10"`
	Dig      game.Command[Cell]
	Hold     game.Command[Slot]
	Sell     game.Request[Order, Receipt]
}

// Join puts a settler in the clearing.
func (w *World) Join(_ *game.Room, p game.Player) {
	w.Settlers.Add(p, Settler{Body: Body{X: 512.5 * tile, Y: 512.5 * tile}})
}

// Step reads the commands.
func (w *World) Step(r *game.Room) {
	w.dig()
	w.hold()
	w.sell(r)
}
