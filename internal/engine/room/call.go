package room

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/roomtide/roomtide/internal/engine/save"
	"github.com/roomtide/roomtide/proto"
)

// The limits of a room's calls to its backend.
const (
	maxCalls        = 2048
	maxCallsBytes   = 4 << 20 // of the requests that wait
	maxCallBytes    = 64 << 10
	maxFailureRunes = 1000
)

// Handler does a call's I/O, off the room's goroutine. It takes and returns JSON.
type Handler func(ctx context.Context, key string, request []byte) ([]byte, error)

// HandleJSON returns the Handler that runs a typed function.
func HandleJSON[Q, A any](run func(context.Context, string, Q) (A, error)) Handler {
	return func(ctx context.Context, key string, text []byte) ([]byte, error) {
		var request Q
		if err := json.Unmarshal(text, &request); err != nil {
			return nil, fmt.Errorf("read the request: %w", err)
		}
		answer, err := run(ctx, key, request)
		if err != nil {
			return nil, err
		}
		return json.Marshal(answer)
	}
}

// Call is a request from the rules to the game's backend. The room only keeps it:
// whoever drives the room runs the handler, and gives the outcome to Answer.
// Its slices never change.
type Call struct {
	Number  uint32
	Name    string
	Player  proto.PlayerID
	Request []byte

	Answered bool
	Answer   []byte
	Failure  string // empty on success
}

// calls is a room's calls from their start to the end of the tick that saw their answers.
type calls struct {
	last uint32
	open []Call // by number
}

// Handler returns the handler of a name, or nil.
func (g *Game) Handler(name string) Handler { return g.spec.Handlers[name] }

// Calls returns the open calls, oldest first. They are valid until the room next changes.
func (s *simulation) Calls() []Call { return s.calls.open }

// Call opens a call, unless a limit forbids it.
func (h Host) Call(name string, p proto.PlayerID, request []byte) bool {
	c := &h.calls
	if h.game.Handler(name) == nil {
		panic(fmt.Sprintf("game: the call %q is not in Config.Calls", name))
	}
	size := len(request)
	for i := range c.open {
		size += len(c.open[i].Request)
	}
	if len(request) > maxCallBytes || len(c.open) >= maxCalls || size > maxCallsBytes {
		if h.world.Warnings.First(c) {
			h.world.Warnings.Add(fmt.Sprintf("the call %q of %d bytes did not start: a request may take %d bytes, and a room may have %d calls or %d bytes open, and has %d calls",
				name, len(request), maxCallBytes, maxCalls, maxCallsBytes, len(c.open)))
		}
		return false
	}
	c.last++
	c.open = append(c.open, Call{Number: c.last, Name: name, Player: p, Request: request})
	return true
}

// Answer gives the next tick a call's outcome. A second one is ignored.
func (s *simulation) Answer(number uint32, answer []byte, err error) {
	if err == nil && len(answer) > maxCallBytes {
		err = fmt.Errorf("the answer takes %d bytes, over the limit of %d", len(answer), maxCallBytes)
	}
	if err != nil {
		s.answer(number, nil, cmp.Or(fmt.Sprintf("%.*s", maxFailureRunes, err), "the call failed"))
	} else {
		s.answer(number, answer, "")
	}
}

func (s *simulation) answer(number uint32, answer []byte, failure string) {
	i := slices.IndexFunc(s.calls.open, func(c Call) bool { return c.Number == number && !c.Answered })
	if i < 0 || s.ended {
		return
	}
	c := &s.calls.open[i]
	c.Answered = true
	c.Answer = cloneOrNil(answer)
	c.Failure = failure
	w := s.journal.entry(entryAnswer)
	w.Uint(uint64(number))
	w.Bytes(answer)
	w.String(failure)
}

func (c *calls) forgetAnswered() {
	c.open = slices.DeleteFunc(c.open, func(c Call) bool { return c.Answered })
}

func (c *calls) save(w *save.Writer) {
	w.Uint(uint64(c.last))
	w.Len(len(c.open))
	for _, call := range c.open {
		w.Uint(uint64(call.Number))
		w.String(call.Name)
		w.Uint(uint64(call.Player))
		w.Bytes(call.Request)
		w.Bool(call.Answered)
		w.Bytes(call.Answer)
		w.String(call.Failure)
	}
}

// restore accepts a checkpoint that ends before this section.
func (c *calls) restore(in *save.Reader) {
	if len(in.Buf) == 0 {
		return
	}
	c.last = in.Uint32()
	for range in.UpTo(maxCalls) {
		c.open = append(c.open, Call{
			Number: in.Uint32(), Name: in.String(), Player: proto.PlayerID(in.Uint32()), Request: cloneOrNil(in.Bytes()),
			Answered: in.Bool(), Answer: cloneOrNil(in.Bytes()), Failure: in.String(),
		})
	}
}
