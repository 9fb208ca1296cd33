package testgame

import (
	"os"
	"time"

	"github.com/roomtide/roomtide/roomd/game"
)

// Do is the recorder's one command.
type Do struct {
	Op int `net:"min=0,max=15"`
	N  int `net:"min=0,max=1000000000"`
}

// The values of Do.Op.
const (
	// OpEcho broadcasts an Echo with N.
	OpEcho = iota
	// OpEnd ends the room with a Result.
	OpEnd
	// OpKick kicks player N for KickReason.
	OpKick
	// OpPanic panics.
	OpPanic
	// OpHang never returns from the tick.
	OpHang
	// OpStall makes this tick last N ms.
	OpStall
	// OpWork makes every tick last N ms.
	OpWork
	// OpGrow adds N rows of padding.
	OpGrow
	// OpCrash exits the process N ticks later, and that of every worker that restores the room.
	OpCrash
	// OpInterval sends a snapshot on every Nth tick.
	OpInterval
)

// KickReason is what a kicked player is told.
const KickReason = "another player asked for it"

// Result is what OpEnd ends a room with.
type Result struct {
	Room    string `json:"room"`
	N       int    `json:"n"`
	History uint32 `json:"history"`
}

// Padding is a row that cannot be compressed much.
type Padding struct {
	Text string `net:"len=200"`
}

// PaddingBytes is the length of a Padding's text.
const PaddingBytes = 200

// PaddingText returns the text of the nth row of padding, counting from 0.
func PaddingText(n int) string {
	text, state := make([]byte, PaddingBytes), uint32(n)
	for i := range text {
		state = state*1664525 + 1013904223
		text[i] = '0' + byte(state>>26)
	}
	return string(text)
}

func (w *World) obey(r *game.Room, p game.Player, do Do) {
	switch do.Op {
	case OpEcho:
		w.Echo.Broadcast(Echo{p, do.N})
	case OpEnd:
		r.End(Result{r.ID(), do.N, w.History})
	case OpKick:
		r.Kick(game.Player(do.N), KickReason)
	case OpPanic:
		panic("the recorder was told to panic")
	case OpHang:
		time.Sleep(24 * time.Hour)
	case OpStall:
		time.Sleep(time.Duration(do.N) * time.Millisecond)
	case OpWork:
		w.Work = time.Duration(do.N) * time.Millisecond
	case OpGrow:
		for range min(do.N, w.Padding.Cap()-w.Padding.Len()) {
			w.Padding.Add(game.Nobody, Padding{PaddingText(w.Padding.Len())})
		}
	case OpCrash:
		w.CrashAt = r.Tick() + game.Tick(do.N)
	case OpInterval:
		r.SetSendInterval(do.N)
	}
}

// misbehave does what earlier commands have left to do on every tick.
func (w *World) misbehave(r *game.Room) {
	time.Sleep(w.Work)
	if w.CrashAt != 0 && r.Tick() >= w.CrashAt {
		os.Exit(70)
	}
}
