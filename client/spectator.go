package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/internal/wire/codec"
	"github.com/roomtide/roomtide/proto"
)

const (
	// receiptPatience is how long a spectator's command waits for its receipt, and maxUnreceipted how many may wait.
	receiptPatience = 5 * time.Second
	maxUnreceipted  = 64
)

// spectator is what a viewer without a seat has asked for. The Room's mutex guards it.
type spectator struct {
	commands    uint32 // sent so far
	unreceipted []sentCommand

	wanted   proto.PlayerID // whom to follow, also on a new socket
	followed chan error     // answers the Follow that waits, if one does
}

type sentCommand struct {
	number uint32
	name   string
	at     time.Time
}

// speak sends a spectator's command, once. It needs the lock.
func (r *Room) speak(command string, fill func(Fields)) error {
	s, schema := &r.spectator, r.outbox.schema
	kind := commandKind(schema, command)
	switch {
	case kind < 0 || !schema.Commands[kind].Spectators:
		return fmt.Errorf("a spectator cannot send %q: %s has not opened such a command to spectators", command, r.welcome.Game)
	case r.link == nil:
		return errors.New("a spectator cannot send a command without a connection")
	case len(s.unreceipted) >= maxUnreceipted:
		return fmt.Errorf("%d commands are waiting for the room", maxUnreceipted)
	}
	record := schema.Commands[kind].NewRecord()
	if fill != nil {
		fill(bind(&schema.Commands[kind], record))
	}
	s.commands++
	sent := sentCommand{wire.SpectatorCommandBase + s.commands, command, time.Now()}
	s.unreceipted = append(s.unreceipted, sent)
	r.link.send(schema.AppendCommand(nil, codec.Command{Number: sent.number, Type: kind, Record: record}))
	return nil
}

// settleCommands forgets some of the spectator's commands, and reports them as undelivered unless why is nil.
func (r *Room) settleCommands(chosen func(sentCommand) bool, why error) {
	var names []string
	r.mu.Lock()
	r.spectator.unreceipted = slices.DeleteFunc(r.spectator.unreceipted, func(c sentCommand) bool {
		if chosen(c) {
			names = append(names, c.name)
			return true
		}
		return false
	})
	r.mu.Unlock()
	for _, name := range names {
		if why != nil && r.config.OnUndelivered != nil {
			r.config.OnUndelivered(name, why)
		}
	}
}

func (r *Room) handleReceipt(receipt *wire.Receipt) {
	var why error
	if receipt.Error != nil {
		why = receipt.Error
	}
	r.settleCommands(func(c sentCommand) bool { return c.number == receipt.Command }, why)
}

// giveUpOnOldCommands stands in for a timer: it is called for every ping.
func (r *Room) giveUpOnOldCommands() {
	r.settleCommands(func(c sentCommand) bool { return time.Since(c.at) > receiptPatience }, ErrUnanswered)
}

// giveUpOnCommands is for the end of a socket, after which no receipt can come.
func (r *Room) giveUpOnCommands() {
	r.settleCommands(func(sentCommand) bool { return true }, ErrUnanswered)
}

// Follow has a spectator shown what is around a player, or with zero the common view again. It
// returns once Welcome's Following says so, and the choice then outlasts a reconnection and a move.
// A refusal is a *proto.Error. When the player leaves, a welcome without Following comes. Do not
// call Follow from a callback.
func (r *Room) Follow(ctx context.Context, player proto.PlayerID) error {
	answer := make(chan error, 1)
	r.mu.Lock()
	switch s := &r.spectator; {
	case r.welcome.CanFollow:
		s.answerFollow(errors.New("a later Follow has taken this one's place"))
		s.wanted, s.followed = player, answer
		s.askToFollow(r.link)
	case player == 0:
		answer <- nil
	default:
		answer <- wire.Errorf(proto.CodeRefused, "this viewer cannot follow players here")
	}
	r.mu.Unlock()
	select {
	case err := <-answer:
		return err
	case <-ctx.Done():
		return ctx.Err()
	case <-r.done:
		return ErrClosed
	}
}

func (s *spectator) askToFollow(l *link) {
	if l != nil {
		l.sendText(fmt.Appendf(nil, `{"follow":%d}`, s.wanted))
	}
}

func (s *spectator) answerFollow(err error) {
	if s.followed != nil {
		s.followed <- err
		s.followed = nil
	}
}

func (s *spectator) welcome(l *link, w *proto.Welcome, newSocket bool) {
	switch {
	case w.Following == s.wanted:
		s.answerFollow(nil)
	case !w.CanFollow:
		s.wanted = 0
		s.answerFollow(wire.Errorf(proto.CodeRefused, "this viewer cannot follow players here"))
	case newSocket:
		s.askToFollow(l)
	}
}

func (r *Room) handleNotFollowing(news *wire.NotFollowing) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := &r.spectator; news.Player == s.wanted && news.Error != nil {
		s.wanted = 0
		s.answerFollow(news.Error)
	}
}
