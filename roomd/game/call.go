package game

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"

	"github.com/roomtide/roomtide/internal/engine/room"
)

// Call is a way for the rules to reach the game's own backend without waiting for
// it: they start it with a Q, and get an A in a later tick. Both travel as JSON of
// up to 64 KiB. Declare it as a package variable, and list it in Config.Calls.
type Call[Q, A any] struct {
	name string
	run  func(context.Context, string, Q) (A, error)
}

// AnyCall is a *[Call] of any types.
type AnyCall interface{ handler() (string, room.Handler) }

// NewCall declares a call. The name identifies it in saved rooms and in logs.
//
// run may do I/O. It runs on a goroutine of its own, so it must not touch a world,
// and has 10 seconds. If the room moves or crashes before it has the answer, the
// next worker runs the call again with the same key, by which a backend can tell a
// repeat. A replay never runs it: the answers are in the journal.
func NewCall[Q, A any](name string, run func(ctx context.Context, key string, request Q) (A, error)) *Call[Q, A] {
	return &Call[Q, A]{name, run}
}

// Name is the name that the call was declared with.
func (c *Call[Q, A]) Name() string { return c.name }

// Start makes the call once the current tick is over, even if that ends the room.
// The player, who may be [Nobody], comes back with the answer. Start reports false,
// and warns, if the request is too large or 2,048 calls are open.
func (c *Call[Q, A]) Start(r *Room, p Player, request Q) bool {
	text, err := json.Marshal(request)
	if err != nil {
		panic(fmt.Sprintf("game: the request of the call %q cannot be JSON: %v", c.name, err))
	}
	return r.host.Call(c.name, p, text)
}

// Answer is the outcome of one [Call.Start].
type Answer[Q, A any] struct {
	// Player may have left since.
	Player  Player
	Request Q
	Value   A
	// Err has the text, but not the type, of the call's error, panic or timeout.
	Err error
}

// Answers yields the answers of this tick, oldest call first; call it in Step.
// Each call that started is answered once, unless the room ends first.
func (c *Call[Q, A]) Answers(r *Room) iter.Seq[Answer[Q, A]] {
	return func(yield func(Answer[Q, A]) bool) {
		for _, call := range r.host.Calls() {
			if call.Answered && call.Name == c.name && !yield(decodeAnswer[Q, A](call)) {
				return
			}
		}
	}
}

func decodeAnswer[Q, A any](call room.Call) (a Answer[Q, A]) {
	a.Player, a.Err = call.Player, json.Unmarshal(call.Request, &a.Request)
	if call.Failure != "" {
		a.Err = errors.New(call.Failure)
	} else if a.Err == nil {
		a.Err = json.Unmarshal(call.Answer, &a.Value)
	}
	return a
}

func (c *Call[Q, A]) handler() (string, room.Handler) { return c.name, room.HandleJSON(c.run) }

// handlersOf panics, as Define does.
func handlersOf(c Config) map[string]room.Handler {
	handlers := map[string]room.Handler{}
	for _, call := range c.Calls {
		name, handler := call.handler()
		if name == "" || handlers[name] != nil {
			panic(fmt.Errorf("game %q: each of Config.Calls needs a name of its own, and %q is not one", c.Name, name))
		}
		handlers[name] = handler
	}
	return handlers
}
