package gametest

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/roomd/game"
)

// Listing returns the JSON that the rules have published, or nil.
func (r *Room[W, I]) Listing() json.RawMessage { return r.core.Listing() }

// Sleep has every client leave, and the room sleep for d, or until its alarm or the end of Config.Keep if
// that comes sooner. It returns how long it slept. The room is then awake, or has expired.
func (r *Room[W, I]) Sleep(d time.Duration) time.Duration {
	r.tb.Helper()
	keep := r.game.Life().Keep
	if keep == 0 {
		r.tb.Fatal("gametest: only a game with Config.Keep sleeps")
	}
	for _, c := range r.clients {
		c.Leave()
	}
	alarm := r.core.Alarm()
	if d = min(d, keep); alarm > 0 {
		d = min(d, (alarm + time.Millisecond - 1).Truncate(time.Millisecond))
	}
	r.Move()
	r.twinned(func() { r.core.Wake(r.core.Slept() + d) })
	if d == keep && (alarm == 0 || alarm > keep) {
		r.Close(game.Expired)
	}
	return d
}

// Close ends the room as the fleet would for that reason, and serves the calls that its rules then start.
func (r *Room[W, I]) Close(why game.Reason) {
	r.tb.Helper()
	r.twinned(func() { r.core.Shut(engine.Reason(why)) })
	r.emit()
	r.answerCalls()
}

// Message sends a game.Message as the backend does, and runs the tick that reads it. The name is that of its
// field in the world. The body becomes JSON, so give an enum's name in a map. An error is the room's refusal.
func (r *Room[W, I]) Message(name string, body any) error {
	r.tb.Helper()
	r.messages++
	if refusal := r.core.Post(engine.Message{Name: name, Key: fmt.Sprint(r.messages), Body: r.encode(body)}); refusal != nil {
		return errors.New(refusal.Message)
	}
	r.Step(1)
	return nil
}
