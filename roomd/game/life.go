package game

import (
	"iter"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/state"
)

// Reason is why a room ends. A world's Close method gets it, once, with the players still seated.
// Close may start a [Call], which completes though nobody hears its answer, and give [Room.End] a result.
type Reason string

// The reasons.
const (
	// Finished is after the rules called End.
	Finished = Reason(engine.Finished)
	// Emptied is when nobody is left, in a game without Config.Keep.
	Emptied = Reason(engine.Emptied)
	// Expired is when the room has slept for Config.Keep.
	Expired = Reason(engine.Expired)
	// Stopped is when an operator or the backend ends the room.
	Stopped = Reason(engine.Stopped)
	// Failed is after a panic in the rules, which may have left the world half changed.
	Failed = Reason(engine.Broken)
)

// Sleep is what a world's Wake method hears, before the first join or tick after a sleep.
type Sleep struct {
	// Duration is how long the room slept. No tick ran in that time.
	Duration time.Duration
}

// Key is the name by which the game's clients or its backend find this room, or "".
func (r *Room) Key() string { return r.host.Setup().Key }

// Age is [Room.Time] and all the time that the room has slept. Keep a deadline as an age if it may pass during a sleep.
func (r *Room) Age() time.Duration { return r.host.Age() }

// SetAlarm has the room awake when its Age reaches age, in place of any earlier alarm. Step must
// still compare Age with its deadline, as it would in a room that never slept. Zero is no alarm.
func (r *Room) SetAlarm(age time.Duration) { r.host.SetAlarm(age) }

// SetListing publishes a struct or a map, of at most 512 bytes as JSON, in the lists of rooms that
// anyone can read and filter. The lobby shows its "name" as the room's title. A list follows
// within about a second. Each call encodes the value, so make it when that has changed. Nil takes the listing away.
func (r *Room) SetListing(listing any) { r.host.SetListing(listing) }

// Message is a kind of message from the game's backend, such as a purchase, declared as a field of
// the world and named after it. T is a struct. It arrives as JSON with fields named as in the
// generated types. Its fields need no tags, and a value outside a tag's min, max, len, cap or enum is refused.
type Message[T any] struct {
	in state.BackendBuffer
	_  [0]T
}

// All yields the messages of this tick; call it in Step. Each comes once, in the order that the
// room got them, and wakes a sleeping room. One that its tick does not read is gone.
func (m *Message[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, value := range m.in.Values() {
			if !yield(*value.(*T)) {
				return
			}
		}
	}
}
