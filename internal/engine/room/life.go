package room

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"github.com/roomtide/roomtide/internal/engine"
	"github.com/roomtide/roomtide/internal/engine/save"
)

// maxListingBytes keeps a page of rooms, and a sleeping room's record, small.
const maxListingBytes = 512

// life implements engine.Lasting.
type life struct {
	sim *simulation

	// A checkpoint holds these, with the setup's key and payload and the inbox.
	slept   time.Duration
	alarm   time.Duration // an age
	listing json.RawMessage

	closing, closed bool // the rules' Close is running, or has begun
}

// Listing implements engine.Lasting.
func (l *life) Listing() json.RawMessage { return l.listing }

// Slept implements engine.Lasting.
func (l *life) Slept() time.Duration { return l.slept }

// Alarm implements engine.Lasting.
func (l *life) Alarm() time.Duration { return max(l.alarm-Host{l.sim}.Age(), 0) }

// Wake implements engine.Lasting.
func (l *life) Wake(slept time.Duration) {
	s := l.sim
	if slept = slept.Truncate(time.Millisecond); slept <= l.slept || s.ended {
		return
	}
	s.journal.entry(entryWake).Uint(uint64(slept.Milliseconds()))
	lately := slept - l.slept
	if l.slept = slept; s.rules.Wake != nil {
		s.rules.Wake(lately)
		s.afterRules()
	}
}

// Shut implements engine.Lasting.
func (l *life) Shut(why engine.Reason) {
	if s := l.sim; !l.closed {
		s.journal.entry(entryShut).String(string(why))
		s.ended, s.snapshotDue = true, true
		l.close(why)
	}
}

func (l *life) close(why engine.Reason) {
	if l.closed = true; l.sim.rules.Close != nil {
		l.closing = true
		l.sim.rules.Close(why)
		l.closing = false
		l.sim.afterRules()
	}
}

func (l *life) save(w *save.Writer) {
	w.String(l.sim.setup.Key)
	w.Bytes(l.sim.setup.Payload)
	w.Int(int64(l.slept))
	w.Int(int64(l.alarm))
	w.Bytes(l.listing)
	l.sim.inbox.save(w)
}

// restore accepts a checkpoint that ends before this section.
func (l *life) restore(in *save.Reader) {
	if l.closed = l.sim.ended; len(in.Buf) == 0 {
		return
	}
	l.sim.setup.Key, l.sim.setup.Payload = in.String(), cloneOrNil(in.Bytes())
	l.slept, l.alarm = time.Duration(in.Int()), time.Duration(in.Int())
	if l.listing = cloneOrNil(in.Bytes()); l.listing != nil && !json.Valid(l.listing) {
		in.Fail("the listing is damaged")
	}
	l.sim.inbox.restore(in)
}

// Time returns the length of the room's ticks.
func (h Host) Time() time.Duration {
	return time.Duration(h.tick) * time.Second / time.Duration(h.TickRate())
}

// Age returns the length of the room's ticks and of its sleep.
func (h Host) Age() time.Duration { return h.Time() + h.life.slept }

// SetAlarm sets the age at which the room must be awake.
func (h Host) SetAlarm(age time.Duration) { h.life.alarm = max(age, 0) }

// SetListing publishes a value. One that is too long may hold players' text, so it is no reason to fail the room.
func (h Host) SetListing(value any) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	switch listing := bytes.TrimSpace(text.Bytes()); {
	case err != nil:
		panic(fmt.Sprintf("game: the value given to SetListing cannot be JSON: %v", err))
	case string(listing) == "null":
		h.life.listing = nil
	case listing[0] != '{':
		panic("game: SetListing takes a struct or a map, or nil")
	case len(listing) > maxListingBytes:
		h.warn("SetListing", "a listing of %d bytes is over the limit of %d, so the last one stands", len(listing), maxListingBytes)
	default:
		h.life.listing = listing
	}
}
