package explore

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/roomtide/roomtide/client"
	"github.com/roomtide/roomtide/proto"
)

// longestPause is the most that a planned move may put between two snapshots.
const longestPause = 150 * time.Millisecond

// orderNumber identifies one of a player's commands.
type orderNumber struct{ client, number int }

func (n orderNumber) before(other orderNumber) bool {
	return n.client < other.client || n.client == other.client && n.number < other.number
}

// observer checks what one player is sent, over all its clients and sockets. It is safe for concurrent use.
type observer struct {
	name string
	run  *run

	mu      sync.Mutex
	welcome proto.Welcome
	// first is the room of its first welcome.
	first string
	// onSocket is false from the end of a socket until the next welcome.
	onSocket bool
	// ticks has the last tick of each timeline that it has seen, and left those that it has seen replaced.
	ticks map[string]proto.Tick
	left  map[string]bool
	// heard is when the last snapshot came, and streaming whether another is due on the same stream.
	heard     time.Duration
	streaming bool
	// pulse is the last event, or zero where the next may be any.
	pulse   int
	pulseAt time.Duration
	// goodbyes counts the answers to verbGoodbye.
	goodbyes int
	own      trader
	applied  orderNumber
	// joined is the first tick that it saw in its seat, and renumbered whether a new timeline gave it that seat.
	joined     proto.Tick
	renumbered bool
	// released is set once the player has offered to give its seat up, and leaving once its client is to go, whatever seat it gets.
	released, leaving bool
	// steppingOut lasts while a request to watch awaits its answer. A new timeline may give the player another seat meanwhile.
	steppingOut bool
	// kickedFrom is the welcome to the seat that it was last kicked from.
	kickedFrom proto.Welcome
	// tickets counts those that it asked for and has not seen end.
	tickets int
	// travelledAt is when it last asked for a transfer, with travelOrder.
	travelledAt time.Duration
	travelOrder orderNumber
	// startedAt is when its latest client was made.
	startedAt time.Duration
	// stayedAt is when its row last showed no transfer under way.
	stayedAt time.Duration
}

// watch adds the observer's callbacks to the settings of a new client.
func (o *observer) watch(c client.Config) client.Config {
	defer o.lock()()
	o.onSocket, o.streaming, o.pulse, o.startedAt = false, false, 0, o.now()
	o.leaving = false
	if !c.Resume {
		o.welcome.Player, o.released = 0, true
	}
	c.OnWelcome, c.OnSnapshot, c.OnEvent, c.OnStatus = o.onWelcome, o.onSnapshot, o.onEvent, o.onStatus
	c.OnDecodeError = func(err error) {
		defer o.lock()()
		o.report(exactView, "%v", err)
	}
	return c
}

func (o *observer) lock() (unlock func()) {
	o.mu.Lock()
	return o.mu.Unlock
}

func (o *observer) now() time.Duration { return o.run.fleet.Net.Elapsed() }

func (o *observer) report(broken invariant, format string, args ...any) {
	o.run.report(o.violation(broken, format, args...))
}

func (o *observer) violation(broken invariant, format string, args ...any) Violation {
	return Violation{
		Invariant: broken, Room: o.welcome.Room, Player: o.name, Since: o.heard, Detail: fmt.Sprintf(format, args...),
		NewSocket: !o.streaming, Travelled: o.travelledAt != 0 && o.now()-o.travelledAt < time.Second,
	}
}

func (o *observer) release()          { defer o.lock()(); o.released = true }
func (o *observer) leave()            { defer o.lock()(); o.released, o.leaving = true, true }
func (o *observer) countTicket(n int) { defer o.lock()(); o.tickets += n }

func (o *observer) stepOut() (answered func()) {
	defer o.lock()()
	o.released, o.steppingOut = true, true
	return func() { defer o.lock()(); o.steppingOut = false }
}

func (o *observer) travelling(order orderNumber) {
	defer o.lock()()
	o.travelledAt, o.travelOrder = o.now(), order
}

func (o *observer) onWelcome(w proto.Welcome) {
	defer o.lock()()
	before := o.welcome
	o.first = cmp.Or(o.first, w.Room)
	sameSeat := w.Room == before.Room && w.Player == before.Player
	if !sameSeat || w.Timeline != before.Timeline {
		o.run.fleet.Log.Note(o.name, "is %s %d of %s, in timeline %s", w.Role, w.Player, w.Room, w.Timeline)
	}
	if w.Room == before.Room && w.Timeline != before.Timeline {
		o.left[before.Timeline] = true
	}
	if !sameSeat {
		o.renumbered = w.Room == before.Room && w.Timeline != before.Timeline
	}
	if w.Room == before.Room && !sameSeat && before.Player != 0 && !o.released && o.travelledAt == 0 {
		v := o.violation(seatKept, "was player %d and is now %s %d", before.Player, w.Role, w.Player)
		if o.renumbered {
			v.Joined = int(o.joined)
		}
		o.run.report(v)
	}
	if o.welcome = w; o.left[w.Timeline] {
		o.report(timelinesAdvance, "went back to timeline %s", w.Timeline)
	}
	if k := o.kickedFrom; k.Player != 0 && w.Player == k.Player && w.Timeline == k.Timeline {
		o.report(staysKicked, "is player %d again", w.Player)
	}
	// A spectator is not owed the events that passed while it had no stream, or while its gateway got none for seconds.
	missedSome := w.Role == proto.RoleSpectator && (!o.onSocket || o.now()-o.pulseAt > 3*time.Second)
	if !sameSeat || w.Timeline != before.Timeline || missedSome {
		o.pulse = 0
	}
	if !sameSeat {
		o.own, o.streaming, o.released = trader{}, false, o.leaving || o.steppingOut || o.released && w.Role == proto.RoleSpectator
		o.joined = 0
	}
	o.onSocket = true
}

func (o *observer) onSnapshot(s *client.Snapshot) {
	defer o.lock()()
	w, values := o.welcome, s.Values()
	if last, seen := o.ticks[w.Timeline]; seen && (s.Tick < last || s.Tick == last && !s.Keyframe) {
		o.report(ticksAdvance, "tick %d followed tick %d in timeline %s", s.Tick, last, w.Timeline)
	}
	if pause := o.now() - o.heard; o.streaming && pause > longestPause {
		o.report(pauseBounded, "waited %v for tick %d", pause, s.Tick)
	}
	o.joined = cmp.Or(o.joined, s.Tick)
	o.ticks[w.Timeline], o.heard, o.streaming = s.Tick, o.now(), true
	if !o.run.rooms.saw(w, s.Tick, uint32(values.Int("history")), o.heard) {
		o.report(oneHistory, "another viewer saw another tick %d in timeline %s", s.Tick, w.Timeline)
	}
	public := digest(0, int(s.Tick))
	var names []string
	for row, f := range s.Rows("traders") {
		public = digest(public, int(row.Owner), int(f.Int("client")), int(f.Int("number")))
		if slices.Contains(names, f.Text("name")) || len(names) == w.Seats {
			o.report(oneSeat, "%s sits beside %q in %d seats", f.Text("name"), names, w.Seats)
		}
		names = append(names, f.Text("name"))
		if row.Owner == w.Player {
			o.readOwn(f, s)
		} else if f.Int("purse") != 0 {
			o.report(exactView, "sees the purse of %s", f.Text("name"))
		}
	}
	if public != uint32(values.Int("public")) && values.Int("over") == 0 {
		o.report(exactView, "the traders of tick %d are not the room's", s.Tick)
	}
	for row := range s.Rows("coins") {
		if row.Owner != w.Player {
			o.report(exactView, "sees a coin of player %d", row.Owner)
		}
	}
}

func (o *observer) readOwn(f client.Fields, s *client.Snapshot) {
	var purse uint32
	for _, c := range s.Rows("coins") {
		purse = digest(purse, int(c.Int("serial")))
		o.run.bank.sighted(int(c.Int("serial")), o.welcome.Room, o.name)
	}
	if f.Text("name") != o.name || purse != uint32(f.Int("purse")) {
		o.report(exactView, "its row or its coins at tick %d are not the room's", s.Tick)
	}
	if f.Int("transferring") == 0 {
		o.stayedAt = o.now()
	}
	own := trader{Repeated: int(f.Int("repeated")), Skipped: int(f.Int("skipped")), Strayed: int(f.Int("strayed"))}
	if own.Repeated > o.own.Repeated || own.Strayed > o.own.Strayed && !o.renumbered {
		o.report(commandsOnce, "%d commands ran twice, and %d in the wrong seat", own.Repeated, own.Strayed)
	}
	if own.Skipped > o.own.Skipped {
		o.report(commandsKept, "a command before number %d never ran", f.Int("number"))
	}
	o.own, o.applied = own, orderNumber{int(f.Int("client")), int(f.Int("number"))}
}

func (o *observer) onEvent(e client.Event) {
	defer o.lock()()
	if e.Name == "goodbye" {
		o.goodbyes++
		return
	}
	n := int(e.Int("n"))
	if o.pulse != 0 && n != o.pulse+1 {
		o.report(eventsOnce, "event %d followed event %d", n, o.pulse)
	}
	o.pulse, o.pulseAt = n, o.now()
}

func (o *observer) onStatus(s client.Status) {
	defer o.lock()()
	if s.State == client.Reconnecting || s.State == client.Closed {
		o.onSocket, o.streaming = false, false
	}
	reason, told := errors.AsType[*proto.Error](s.Err)
	if s.State != client.Closed || !told {
		return
	}
	o.run.fleet.Log.Note(o.name, "is closed: %v", reason)
	switch {
	case reason.Result != nil:
		o.run.rooms.told(reason.Result)
	case reason.Code == proto.CodeRoomFailed:
		v := o.violation(roomSurvives, "%v", reason)
		// A slow gateway can show rows from before the order for seconds after it.
		v.Travelled = o.travelledAt != 0 && (o.travelledAt > o.stayedAt-time.Second || o.applied.before(o.travelOrder))
		if o.released && o.heard < o.startedAt {
			v.Room = "" // one that never welcomed it
		}
		o.run.report(v)
	case reason.Code == proto.CodeKicked && o.released:
		o.kickedFrom = o.welcome
	case o.welcome.Player == 0 || o.released:
	case (reason.Code == proto.CodeSeatLost || reason.Code == proto.CodeRoomEnded) && o.tickets > 0:
		// A ticket that the player stopped waiting for has been matched.
	default:
		v := o.violation(seatKept, "%v", reason)
		v.Since = o.stayedAt // the grace period of a seat in the next room runs during the transfer
		o.run.report(v)
	}
}

// live reports whether the viewer has a stream now, on which a command at or after the given one has run.
func (o *observer) live(after orderNumber) bool {
	defer o.lock()()
	return o.streaming && o.now()-o.heard < longestPause && (after.before(o.applied) || o.welcome.Role == proto.RoleSpectator)
}

func (o *observer) goodbyesHeard() int {
	defer o.lock()()
	return o.goodbyes
}

func (o *observer) room() string {
	defer o.lock()()
	return o.welcome.Room
}

func (o *observer) firstRoom() string {
	defer o.lock()()
	return o.first
}

func (o *observer) hasTravelled() bool {
	defer o.lock()()
	return o.travelledAt != 0
}
