package game

import (
	"iter"

	"github.com/roomtide/roomtide/internal/engine/state"
)

// Request is a [Command] that gets an answer, such as a purchase and its receipt. It is
// declared as a field of the world and named after it. Q is a struct, and A is a struct,
// an integer or a bool. The answer is as reliable as an [Event].
type Request[Q, A any] struct {
	in    state.CommandBuffer
	value Q
	out   state.EventSender
	reply reply[A]
}

// reply is the event that answers a request.
type reply[A any] struct {
	Request ID // the command's number
	Refused bool
	Reason  string `net:"len=256"`
	Answer  A
}

// Asker names one request. It can be kept in the state, or sent through a [Call], to
// answer in a later tick.
type Asker struct {
	Player Player
	// Number tells the player's requests apart.
	Number uint32
}

// All yields the requests of this tick, as [Command.All] does. Give each an Answer or
// Refuse it, now or later: its sender waits until it gives up, by default for 30 s.
func (r *Request[Q, A]) All() iter.Seq2[Asker, Q] {
	return func(yield func(Asker, Q) bool) {
		for i := range r.in.Len() {
			from := r.in.Read(i, state.Pointer(&r.value))
			if !yield(Asker(from), r.value) {
				return
			}
		}
	}
}

// Answer answers a request. The answer arrives after the snapshot of this tick, so the sender
// then has what the request changed. It does nothing if the player has left, and a client
// ignores a second answer.
func (r *Request[Q, A]) Answer(to Asker, answer A) { r.send(to, reply[A]{Answer: answer}) }

// Refuse fails a request. Its sender gets an error whose text is the reason, cut to 256 bytes.
func (r *Request[Q, A]) Refuse(to Asker, reason string) {
	r.send(to, reply[A]{Refused: true, Reason: reason})
}

func (r *Request[Q, A]) send(to Asker, with reply[A]) {
	r.reply, r.reply.Request = with, ID(to.Number)
	r.out.Send(state.Audience{Player: to.Player}, state.Pointer(&r.reply))
}
