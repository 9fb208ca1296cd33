package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

// requestPatience is how long a Request waits if its context has no deadline.
const requestPatience = 30 * time.Second

// ErrUnanswered says that a request, or a spectator's command, may or may not take effect, and that its answer will not be heard.
var ErrUnanswered = errors.New("the request was not answered")

// Request sends a request, as Send does a command, and returns the game's answer. One that is not
// a struct has the name "answer". A refusal is a *proto.Error whose message is the game's reason.
//
// The error wraps ErrUnanswered if the room closes, the seat or the timeline changes, or ctx ends,
// which without a deadline it does after 30 s. Do not call Request from a callback.
func (r *Room) Request(ctx context.Context, name string, fill func(Fields)) (Fields, error) {
	if _, limited := ctx.Deadline(); !limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, requestPatience)
		defer cancel()
	}
	asked := &request{outcome: make(chan outcome, 1)}
	if err := r.queue(name, fill, asked); err != nil {
		return Fields{}, err
	}
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.requests = slices.DeleteFunc(r.requests, func(other *request) bool { return other == asked })
	}()
	var cause error
	select {
	case o := <-asked.outcome:
		return o.answer, o.err
	case <-ctx.Done():
		cause = ctx.Err()
	case <-r.done:
		cause = ErrClosed
	}
	if len(asked.outcome) > 0 { // the answer came with the room's end
		o := <-asked.outcome
		return o.answer, o.err
	}
	return Fields{}, fmt.Errorf("%w: %w", ErrUnanswered, cause)
}

// request waits for its outcome.
type request struct {
	number  uint32 // of its command
	outcome chan outcome
}

type outcome struct {
	answer Fields
	err    error
}

// requests are those that have no outcome yet.
type requests []*request

func (rs *requests) settle(chosen func(*request) bool, o outcome) {
	*rs = slices.DeleteFunc(*rs, func(r *request) bool {
		if !chosen(r) {
			return false
		}
		r.outcome <- o
		return true
	})
}

// answer takes the event that answers a request.
func (rs *requests) answer(layout *codec.Layout, record codec.Record) {
	reply := bind(layout, slices.Clone(record))
	o := outcome{answer: reply}
	if reply.Int("refused") != 0 {
		o = outcome{err: &proto.Error{Code: proto.CodeRefused, Message: reply.Text("reason")}}
	} else if f := layout.Field("answer"); f != nil && f.Kind == codec.KindStruct {
		o.answer = bind(&codec.Layout{Fields: f.Fields}, slices.Clone(record))
	}
	rs.settle(func(r *request) bool { return int64(r.number) == reply.Int("request") }, o)
}

// restart follows a welcome after which answers may be missing. The requests up to the number
// taken are given up, and the others are numbered anew after last, as their commands are.
func (rs *requests) restart(taken, last uint32) {
	rs.settle(func(r *request) bool { return r.number <= taken }, outcome{err: fmt.Errorf("%w: the seat changed, or events were lost", ErrUnanswered)})
	for _, r := range *rs {
		r.number += last - taken
	}
}
