package gametest

import (
	"context"

	"github.com/roomtide/roomtide/internal/engine/room"
	"github.com/roomtide/roomtide/roomd/game"
)

// Fake stands in for the backend of a call. From now on, answer gets each open
// request just before a tick, and the rules get its outcome in that tick. A call
// without a fake stays open, like one to a slow backend: a test never runs the real one.
func Fake[W, I, Q, A any](r *Room[W, I], call *game.Call[Q, A], answer func(request Q) (A, error)) {
	r.fakes[call.Name()] = room.HandleJSON(func(_ context.Context, _ string, request Q) (A, error) { return answer(request) })
}

// answerCalls also serves the calls of a room's last tick, whose answers nobody hears.
func (r *Room[W, I]) answerCalls() {
	for _, call := range r.core.Calls() {
		if fake := r.fakes[call.Name]; fake != nil && !r.faked[call.Number] {
			r.faked[call.Number] = true
			answer, err := fake(context.Background(), "", call.Request)
			r.core.Answer(call.Number, answer, err)
		}
	}
}
