package gametest

import (
	"errors"
	"reflect"
	"slices"

	"github.com/roomtide/roomtide/internal/engine/state"
	"github.com/roomtide/roomtide/internal/wire/codec"
)

// Request sends a game.Request, and steps the room until the client has its answer. The name is
// that of its field in the world. A refusal is an error whose text is the reason. The test fails
// if no answer comes in 30 s of the room's time.
func Request[A, W, I any](c *Client[W, I], name string, request any) (A, error) {
	tb, types := c.room.tb, c.room.types
	tb.Helper()
	c.Command(name, request)
	kind := slices.IndexFunc(types.Events, func(m *state.MessageType) bool { return m.Name == name })
	if kind < 0 {
		tb.Fatalf("gametest: %s is a command, which has no answer", name)
	}
	reply, number := reflect.New(types.Events[kind].Type), c.commands
	field := reply.Elem().FieldByName
	if got := field("Answer").Type(); got != reflect.TypeFor[A]() {
		tb.Fatalf("gametest: the request %s is answered with %s, not %s", name, state.Spell(got), state.Spell(reflect.TypeFor[A]()))
	}
	answers := func(e codec.Event) bool {
		return e.Type == kind && types.Wire.Events[kind].Field("request").Int(e.Record) == int64(number)
	}
	for range 30 * c.room.game.Info().TickRate {
		c.room.Step(1)
		i := slices.IndexFunc(c.events, answers)
		if i < 0 {
			continue
		}
		types.Events[kind].Load(reply.UnsafePointer(), c.events[i].Record)
		answer := field("Answer").Interface().(A)
		if field("Refused").Bool() {
			return answer, errors.New(field("Reason").String())
		}
		return answer, nil
	}
	tb.Fatalf("gametest: the request %s was neither answered nor refused", name)
	panic("unreachable")
}
