package game

import (
	"iter"

	"github.com/roomtide/roomtide/internal/engine/state"
)

// Event is a kind of reliable message from the room, declared as a field of the
// world and named after it. T is a struct. Each viewer gets its events once and in
// order, after the snapshot of their tick. A dropped player gets them on its return,
// unless over 4,096 were waiting. A crash may lose those that were on their way.
type Event[T any] struct {
	out   state.EventSender
	value T
}

// Send sends the event to one player. It does nothing if p has no seat.
func (e *Event[T]) Send(p Player, event T) { e.send(state.Audience{Player: p}, event) }

// Broadcast sends the event to every player and to the spectators.
func (e *Event[T]) Broadcast(event T) { e.send(state.Audience{Players: true, Spectators: true}, event) }

// SendSpectators sends the event to the spectators alone.
func (e *Event[T]) SendSpectators(event T) { e.send(state.Audience{Spectators: true}, event) }

func (e *Event[T]) send(to state.Audience, event T) {
	e.value = event
	e.out.Send(to, state.Pointer(&e.value))
}

// Command is a kind of reliable message from players, such as a chat line or a
// card played, declared as a field of the world and named after it. T is a struct.
// Its fields arrive within the ranges of their tags; whether the move is legal is
// for the rules to check.
//
// With the tag net:"spectators", spectators may send it too. Such a sender's Player has IsSpectator,
// and stands for the spectator only in that tick, to [Room.Name], [Room.Session], [Room.Subject],
// [Room.Claims] and [Room.Kick]. It has no seat: give it no row, and send it no event. A spectator's
// command comes at most once, and before the players' commands of its tick.
type Command[T any] struct {
	in    state.CommandBuffer
	value T
}

// All yields the commands of this tick with their senders; call it in Step. A
// player's commands, of all kinds together, come once and in order: one in each tick,
// or up to Config.CommandsPerTick of one kind. One that its tick does not read is gone.
func (c *Command[T]) All() iter.Seq2[Player, T] {
	return func(yield func(Player, T) bool) {
		for i := range c.in.Len() {
			from := c.in.Read(i, state.Pointer(&c.value))
			if !yield(from.Player, c.value) {
				return
			}
		}
	}
}
