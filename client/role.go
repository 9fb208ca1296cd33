package client

import (
	"context"
	"errors"
	"fmt"

	"github.com/roomtide/roomtide/proto"
)

var errInterrupted = errors.New("the connection was lost before the role changed")

// roleRequest is a Become that waits for its answer.
type roleRequest struct {
	role   proto.Role
	answer chan error
	sent   bool
}

// Become takes a free seat in the room that is being watched, or gives the seat up
// and watches, on the same connection. A refusal is a *proto.Error, and changes
// nothing. Do not call it from a callback.
func (r *Room) Become(ctx context.Context, role proto.Role) error {
	request := &roleRequest{role: role, answer: make(chan error, 1)}
	r.mu.Lock()
	switch {
	case role != proto.RolePlayer && role != proto.RoleSpectator:
		request.answer <- fmt.Errorf("%q is not a role", role)
	case r.link == nil || r.leaving:
		request.answer <- errInterrupted
	case r.becoming != nil:
		request.answer <- errors.New("a change of role is under way")
	case r.welcome.Role == role:
		request.answer <- nil
	default:
		r.becoming = request
		r.followCommands(r.link)
	}
	r.mu.Unlock()
	select {
	case err := <-request.answer:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// followCommands sends a leave or a change of role that waits, once every command has gone ahead of it. It needs the lock.
func (r *Room) followCommands(l *link) {
	switch {
	case r.outbox.inFlight < len(r.outbox.commands):
	case r.leaving:
		l.leave()
	case r.becoming != nil && !r.becoming.sent:
		r.becoming.sent = true
		l.sendText(fmt.Appendf(nil, `{"become":%q}`, r.becoming.role))
	}
}

// answerBecome needs the lock.
func (r *Room) answerBecome(err error) {
	if r.becoming != nil {
		r.becoming.answer <- err
		r.becoming = nil
	}
}

// watching needs the lock, or the reading goroutine.
func (r *Room) watching() bool {
	if r.welcome.Room == "" {
		return r.config.Spectate
	}
	return r.welcome.Role == proto.RoleSpectator
}
