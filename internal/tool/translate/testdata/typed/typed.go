// Package typed has rules that are right, and that TypeScript's narrowing would reject if they were translated word for word.
package typed

import "github.com/roomtide/roomtide/roomd/game"

type world struct {
	Heroes game.Table[hero] `net:"cap=1"`
}

type input struct{ Jump bool }

type state uint8

const (
	idle state = iota
	airborne
)

type hero struct {
	State    state `net:"enum=idle|airborne,predict"`
	Grounded bool  `net:"predict"`
	Coyote   int32 `net:"predict"`
}

func (h *hero) Predict(in input, _ game.Step) {
	h.tests(in)
	h.flags(in)
	h.loops()
}

func (h *hero) jump() { h.State, h.Coyote, h.Grounded = airborne, 1, true }

type body struct{ x int32 }

type ball struct{ *body }

func (b *ball) fill() { b.body = &body{2} }

func (h *hero) tests(in input) {
	if h.State == idle {
		if h.jump(); h.State == airborne {
			h.Grounded = in.Jump
		}
	}
	if h.Coyote == 0 {
		switch h.jump(); h.Coyote {
		case 1:
			h.State = idle
		}
	}
	var b ball
	if b.body == nil {
		b.fill()
		h.Coyote = b.x
	}
}

func (h *hero) flags(in input) {
	h.Grounded = false
	if h.jump(); h.Grounded == true {
		h.Coyote++
	}
	if in.Jump {
		held := in.Jump
		if h.Grounded = false; h.Grounded != held {
			held = false
		}
		h.Grounded = held
	}
}

func push(sliding bool) int32 {
	if sliding {
		return -1
	}
	return 1
}

func (h *hero) loops() {
	sliding := false
	for range 3 {
		force := push(sliding) * 2
		sliding = force > 0
	}
	for ; h.Coyote > 9; h.Coyote /= 2 {
	}
}
