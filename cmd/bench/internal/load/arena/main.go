// Arena is the Roomtide server that `make bench` measures. Its rooms do the same
// work as those in cmd/bench/colyseus/server.js.
package main

import (
	"encoding/json"
	"log"
	"math"
	"os"

	"github.com/roomtide/roomtide/cmd/cli"
	"github.com/roomtide/roomtide/roomd/game"
)

// body's fields are whole numbers of 16 bits, which the wire treats as motion.
type body struct {
	X, Y, Z    float64 `net:"min=0,max=65535,step=1"`
	Yaw, Pitch float64 `net:"angle"`
	VX, VY     uint16
}

const turn = 2 * math.Pi / 65536

type input struct{ VX, VY, Yaw, Pitch uint16 }

// arena moves all five fields of each player's body on every tick.
type arena struct {
	Bodies game.Table[body] `net:"cap=10"`
}

func (w *arena) Join(_ *game.Room, p game.Player) { w.Bodies.Add(p, body{VX: 1, VY: 1}) }

func (w *arena) Apply(_ *game.Room, c game.Cmd[input]) {
	if b, in := w.Bodies.Of(c.Player), c.Input; !c.Filler {
		b.VX, b.VY, b.Yaw, b.Pitch = in.VX, in.VY, float64(in.Yaw)*turn, float64(in.Pitch)*turn
	}
}

func (w *arena) Step(*game.Room) {
	for _, b := range w.Bodies.All() {
		b.X, b.Y, b.Z = float64(uint16(b.X)+b.VX), float64(uint16(b.Y)+b.VY), float64(uint16(b.Z)+7)
	}
}

// motion is a recorded match: for each tick and body, the five fields.
var motion [][][5]uint16

// playback plays the recording from the point that its player's first input names.
type playback struct {
	Bodies  game.Table[body] `net:"cap=64"`
	IDs     []game.ID
	At      int
	Started bool
}

func (w *playback) Apply(_ *game.Room, c game.Cmd[input]) {
	if !w.Started && !c.Filler {
		w.At, w.Started = int(c.Input.VX)*len(motion)/65536, true
	}
}

func (w *playback) Step(*game.Room) {
	if !w.Started {
		return
	}
	for i, f := range motion[w.At%len(motion)] {
		if i == len(w.IDs) {
			w.IDs = append(w.IDs, w.Bodies.Add(game.Nobody, body{}))
		}
		*w.Bodies.Get(w.IDs[i]) = body{X: float64(f[0]), Y: float64(f[1]), Z: float64(f[2]), Yaw: float64(f[3]) * turn, Pitch: float64(f[4]) * turn}
	}
	w.At++
}

func main() {
	if file := os.Getenv("BENCH_MOTION"); file != "" {
		text, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(text, &motion)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	cli.Main(append(weights,
		game.Define[arena, input](game.Config{Name: "arena", TickRate: 30, Seats: 10}),
		game.Define[playback, input](game.Config{Name: "playback", TickRate: 30, Seats: 1}),
	)...)
}
