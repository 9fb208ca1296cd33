package gametest

import (
	"encoding/json"

	"github.com/roomtide/roomtide/roomd/game"
)

// Fake stands in for the backend of a call. From now on, answer gets each open
// request just before a tick, and the rules get its outcome in that tick. A call
// without a fake stays open, like one to a slow backend: a test never runs the real one.
func Fake[W, I, Q, A any](r *Room[W, I], call *game.Call[Q, A], answer func(request Q) (A, error)) {
	if r.fakes == nil {
		r.fakes = map[string]func([]byte) ([]byte, error){}
	}
	r.fakes[call.Name()] = func(text []byte) ([]byte, error) {
		var request Q
		r.check(json.Unmarshal(text, &request))
		value, err := answer(request)
		if err != nil {
			return nil, err
		}
		return json.Marshal(value)
	}
}

// answerCalls also serves the calls of a room's last tick, whose answers nobody hears.
func (r *Room[W, I]) answerCalls() {
	for _, call := range r.core.Calls() {
		if fake := r.fakes[call.Name]; fake != nil && !r.faked[call.Number] {
			r.faked[call.Number] = true
			answer, err := fake(call.Request)
			r.core.Answer(call.Number, answer, err)
		}
	}
}
